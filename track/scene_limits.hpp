// How every tracker applies the limits that a scene gives.
#pragma once

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "core/geometry/volume.hpp"
#include "core/results/losses.hpp"

namespace vs {

/// Sizes and speeds are estimates, so a target that is just at a limit must get through.
inline constexpr double limit_leeway = 1.15;

inline bool is_outside(const Grid& grid, glm::dvec3 position) {
    constexpr double margin_voxels = 2;
    const glm::dvec3 at = grid.to_grid(position);
    return glm::distance(at, glm::clamp(at, glm::dvec3(0), glm::dvec3(grid.size))) > margin_voxels;
}

/// Counts a target under its present reason alone, or not at all if that is null. `counted` is its reason so far.
inline void recount(Dropped& dropped, std::uint64_t Dropped::*& counted, std::uint64_t Dropped::*reason) {
    if (counted != nullptr) --(dropped.*counted);
    if (reason != nullptr) ++(dropped.*reason);
    counted = reason;
}

}  // namespace vs
