// Many tracks at once, whatever their times.
#pragma once

#include <vector>

#include "core/geometry/volume.hpp"

namespace vs {

/// The way that a track took, through some of its points.
struct TrackPath {
    int id = 0;
    std::vector<glm::dvec3> points;
};

/// About how many tracks pass through each voxel.
struct Density {
    Grid grid;
    std::vector<float> values;  ///< With x running fastest, and z slowest.
    float most = 0;

    [[nodiscard]] std::size_t index_of(glm::ivec3 voxel) const {
        return (static_cast<std::size_t>(voxel.z) * grid.size.y + voxel.y) * grid.size.x + voxel.x;
    }
};

}  // namespace vs
