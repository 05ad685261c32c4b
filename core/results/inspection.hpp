// A close look at the cameras: what a view asks to see of them, and what it gets with the next showing.
#pragma once

#include <optional>
#include <vector>

#include "core/base/camera_set.hpp"
#include "core/results/histogram.hpp"
#include "core/results/spot_fate.hpp"
#include "core/window_layout.hpp"

namespace vs {

/// From a place in a pane to one in a picture. In both, pixel `i` reaches from `i` to `i + 1`. The two steps are along
/// the picture's axes, and equally long.
struct PictureMap {
    glm::vec2 origin{0}, across{1, 0}, down{0, 1};

    /// The products are exact, so every device gets the same.
    [[nodiscard]] VS_HD glm::dvec2 to_picture(double x, double y) const {
        return {origin.x + x * across.x + y * down.x, origin.y + x * across.y + y * down.y};
    }
    [[nodiscard]] glm::vec2 to_pane(glm::vec2 place) const {
        const glm::vec2 way = (place - origin) / square(step());
        return {way.x * across.x + way.y * across.y, way.x * down.x + way.y * down.y};
    }
    /// The picture's pixels for each of the pane's.
    [[nodiscard]] VS_HD float step() const { return fabsf(across.x + across.y); }
    bool operator==(const PictureMap&) const = default;
};

/// A part of one camera's picture, with a texel for each pixel of the screen.
struct Pane {
    std::size_t camera = 0;
    Signal signal = Signal::frame;
    bool stretch = false;           ///< Its colours span the values that are in it.
    std::uint32_t motion_rgb = 0;   ///< The colour in which motion lies over a frame; 0 for none.
    glm::ivec2 corner{0}, size{0};  ///< In the image that all panes share.
    PictureMap map;
    bool operator==(const Pane&) const = default;
};

struct CameraPixel {
    std::size_t camera = 0;
    glm::ivec2 pixel{0};
    bool operator==(const CameraPixel&) const = default;
};

struct InspectionRequest {
    glm::ivec2 canvas{0};  ///< The size of the panes' image.
    std::vector<Pane> panes;
    CameraSet tallies, spots;
    std::optional<CameraPixel> probe;
    bool operator==(const InspectionRequest&) const = default;
};

/// What is known of one pixel; NaN where its camera or the motion model has no such value. All but the depths are in
/// levels, the scale from 0 to 255 that thresholds are given in.
struct PixelReading {
    float level = NAN;
    float background = NAN;  ///< The frame before, or the contrast that has been learnt.
    float change = NAN, noise = NAN;
    float limit = NAN;   ///< A change passes if its size is above this.
    float sigmas = NAN;  ///< The noise margin below which it would pass an automatic threshold.
    float raw_depth_m = NAN, depth_m = NAN;
    int code = 0;    ///< The level as the video has it.
    int motion = 0;  ///< 0 unless it has passed.
    bool is_masked = false;
};

/// A picture's pixels, in the bins of a Histogram. Most are counted by a sample.
struct ChangeTally {
    enum Row : std::uint8_t { change, sigmas, limit, rows };
    // NOLINTNEXTLINE(modernize-avoid-c-arrays): a kernel indexes it
    std::uint32_t counts[rows][Histogram::bins]{};
};

struct Inspection {
    struct Painted {
        Pane pane;
        bool has_values = false;  ///< Otherwise its camera lacks that signal, and nothing was painted.
        float low = 0, high = 1;  ///< The values at the ends of its colours.
    };
    struct Changes {
        ChangeTally tally;
        float usual_limit = 0;    ///< The median over the pixels.
        float used_levels = 255;  ///< The part of the scale that its frames use.
    };

    std::size_t image = 0;  ///< Which of the shared images' extras has the panes.
    glm::ivec2 canvas{0};
    std::vector<Painted> panes;
    // One for each camera. They are empty where they were not asked for, or the camera has no motion.
    std::vector<std::optional<Changes>> changes;
    std::vector<CameraSpots> spots;
    std::optional<CameraPixel> probe;  ///< Where `reading` is from; nothing if there is none.
    PixelReading reading;
};

}  // namespace vs
