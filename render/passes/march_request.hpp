#pragma once

#include <glm/vec4.hpp>

#include "core/results/shown_scene.hpp"

namespace vs {

/// The colour of changed pixels on a camera's picture, as 0xRRGGBB.
inline constexpr std::uint32_t motion_rgb = 0xFF4D6D;

struct MarchRequest {
    Grid grid;
    ViewSettings view;  ///< With `low` and `high` as numbers.
    std::size_t backdrop_camera = 0;
    glm::vec4 backdrop{0};  ///< Where that camera's picture lies in the view: corner and size. Size 0 for none.
    bool show_motion = false;
    int block_px = 1;  ///< Above 1, a quick draft: squares of this side share a ray.
    bool operator==(const MarchRequest&) const = default;
};

}  // namespace vs
