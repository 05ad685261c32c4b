#pragma once

#include <array>
#include <optional>

#include "core/window_layout.hpp"
#include "render/view/viewpoint.hpp"

namespace vs {

/// What the user has done on the wall of pictures. Unlike the layout, it goes when the cameras do.
struct WallState {
    struct Picture {
        PictureZoom zoom;
        int turns = 0;                 ///< Clockwise quarters, on top of those that make it upright.
        std::optional<Signal> signal;  ///< In place of the layout's.
    };
    /// A place in one picture, whose line the others show.
    struct Pick {
        std::size_t camera = 0;
        glm::vec2 pixel{0};
        double time_s = 0;
    };

    std::array<Picture, max_cameras> pictures;
    std::optional<Pick> pick;
};

}  // namespace vs
