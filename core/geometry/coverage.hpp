// Where the cameras look together.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/geometry/camera.hpp"
#include "core/geometry/volume.hpp"

namespace vs {

/// A box around the space that the cameras share, about 160 voxels a side. Without cameras, one over a field.
Grid grid_for(std::span<const Camera> cameras);
/// The same around the points ahead of the cameras that pass a test. Nothing if none does.
std::optional<Grid> grid_where(std::span<const Camera> cameras, const std::function<bool(glm::dvec3)>& passes);

/// Shares of the volume, from a lattice of samples.
struct Coverage {
    std::vector<double> by_camera;
    double by_two = 0;
    double by_three = 0;
};

Coverage measure_coverage(std::span<const Camera> cameras, const Grid& grid);

}  // namespace vs
