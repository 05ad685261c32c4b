// How every tracker applies the limits that a scene gives.
#pragma once

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "core/geometry/volume.hpp"

namespace vs {

/// Sizes and speeds are estimates, so a target that is just at a limit must get through.
inline constexpr double limit_leeway = 1.15;

inline bool is_outside(const Grid& grid, glm::dvec3 position) {
    constexpr double margin_voxels = 2;
    const glm::dvec3 at = grid.to_grid(position);
    return glm::distance(at, glm::clamp(at, glm::dvec3(0), glm::dvec3(grid.size))) > margin_voxels;
}

}  // namespace vs
