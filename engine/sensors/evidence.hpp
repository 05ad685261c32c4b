#pragma once

#include "core/pictures/frame.hpp"
#include "core/stages/depth.hpp"
#include "core/terrain/ground_map.hpp"
#include "engine/stages/fuser.hpp"

namespace vs {

struct MaskPicture;

/// Whether a moment enters the backgrounds and the tracks. One that was only previewed can be computed again with
/// other settings, exactly as if they had been in force when it arrived.
enum class Pass : std::uint8_t { preview, commit };

/// What the sensors offer at one moment. It is gathered first, so that each kernel runs once for all of them.
struct Evidence {
    struct Picture {
        FramePtr frame;    ///< Null means that it has none; the same frame again, that it has no newer one.
        double lag_s = 0;  ///< How long after the moment it was taken.
        std::shared_ptr<const MaskPicture> mask;
        bool follows_gap = false;  ///< Its background no longer holds.
        bool is_searched = true;   ///< False if it is only shown, as the camera's depth speaks for it.
        GroundMap ground;
        std::optional<double> threshold{}, sigmas{};  ///< The camera's own.
    };
    /// A depth frame, and the work that turns it into points.
    struct Depth {
        std::size_t camera = 0;
        bool present = false;
        Camera placed;  ///< With the lens for the depth's size.
        double lag_s = 0;
        RgbdJob filtering;
        SurveyJob survey;
        PlacedCloud moving;
    };

    std::vector<Picture> pictures;  ///< One for each camera.
    std::vector<Depth> depths;      ///< One for each depth camera.
    /// The points of each depth camera, and then of each cloud. One without a frame has none.
    std::vector<PlacedCloud> clouds;
    DepthFilter depth_filter;
    bool points_move = false;  ///< The same scene may give other points at the next moment.
};

}  // namespace vs
