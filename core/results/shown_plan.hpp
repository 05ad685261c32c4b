// What the planner expects of a rig, as a view draws it.
#pragma once

#include <cmath>
#include <vector>

#include "core/base/camera_set.hpp"
#include "core/geometry/volume.hpp"

namespace vs {

struct Prospect {
    int cameras = 0;
    CameraSet seen_by;
    /// The RMS distance of one frame's fix from the truth. Infinite where the rays do not fix a point.
    double error_m = INFINITY;
    /// The target's width in the weakest of the best cameras that must agree.
    double target_px = 0;
};

struct PlanSample {
    glm::dvec3 point;
    Prospect prospect;
};

/// A slice through the volume, and samples from all over it.
struct ShownPlan {
    Grid grid{.size = glm::ivec3(0)};
    int axis = 2;   ///< The slice is at right angles to this one.
    int layer = 0;  ///< Of voxels along that axis.
    /// Along the slice's two axes, which are those after `axis`. A cell is a voxel, or a square of them.
    glm::ivec2 cells{0};
    std::vector<Prospect> slice;  ///< Row by row.
    std::vector<PlanSample> samples;
    double target_m = 0;  ///< The width that `target_px` is for.

    [[nodiscard]] const Prospect& cell(int x, int y) const { return row_of(slice.data(), cells.x, y)[x]; }
    /// `at` is in cells.
    [[nodiscard]] glm::dvec3 slice_point(glm::dvec2 at) const {
        glm::dvec3 voxel(grid.size);
        voxel[axis] = layer + 0.5;
        voxel[(axis + 1) % 3] *= at.x / cells.x;
        voxel[(axis + 2) % 3] *= at.y / cells.y;
        return grid.to_world(voxel);
    }
};

}  // namespace vs
