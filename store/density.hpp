#pragma once

#include <span>

#include "core/results/overview.hpp"

namespace vs {

/// Through at most `most_points` of them, which is at least two, with the first and the last among them.
std::vector<glm::dvec3> thinned(std::span<const glm::dvec3> points, std::size_t most_points);

/// In a box around the paths that has `side` voxels along its longest edge. It counts the way flown and not the time,
/// so one animal that hovers does not outshine a corridor. A straight path through the middles of voxels gives them 1.
Density density_of(std::span<const TrackPath> paths, int side);

}  // namespace vs
