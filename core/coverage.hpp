// Where the cameras look together.
#pragma once

#include <span>
#include <vector>

#include "core/camera.hpp"
#include "core/volume.hpp"

namespace vs {

/// A box around the space that the cameras share, about 160 voxels a side.
Grid grid_for(std::span<const Camera> cameras);

/// Shares of the volume, from a lattice of samples.
struct Coverage {
    std::vector<double> by_camera;
    double by_two = 0;
    double by_three = 0;
};

Coverage measure_coverage(std::span<const Camera> cameras, const Grid& grid);

}  // namespace vs
