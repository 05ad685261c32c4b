#pragma once

#include <glm/vec4.hpp>

#include "core/results/shown_scene.hpp"

namespace vs {

/// The colour of changed pixels on a camera's picture, as 0xRRGGBB.
inline constexpr std::uint32_t motion_rgb = 0xFF4D6D;

struct MarchRequest {
    Grid grid;
    ViewSettings view;  ///< With `low`, `high` and `level` as numbers.
    std::size_t backdrop_camera = 0;
    glm::vec4 backdrop{0};  ///< Where that camera's picture lies in the view: corner and size. Size 0 for none.
    bool show_motion = false;
    int block_px = 1;  ///< Above 1, a quick draft: squares of this side share a ray.
    bool shows_volume = true;
    bool operator==(const MarchRequest&) const = default;
};

/// The box that clipping leaves of a volume, in grid coordinates. A slice is flat, and goes through voxels' centres.
struct ShownPart {
    glm::dvec3 low, high;
};
ShownPart shown_part(const ViewSettings& view, glm::ivec3 size);

/// The opacity curve. `level` runs from 0 at the view's `low` to 1 at its `high`.
double opacity_at(const ViewSettings& view, double level);

/// A voxel's centre in the world, and its value.
struct VoxelReading {
    glm::dvec3 position{0};
    float value = 0;
};

}  // namespace vs
