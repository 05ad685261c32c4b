// The range of values that a view shows when the scene leaves it automatic.
#pragma once

#include "core/results/histogram.hpp"
#include "core/results/shown_scene.hpp"

namespace vs {

/// The value that all but the brightest few of the lit voxels are below, or that of the targets if it is less.
/// 0 if none is lit.
double bright_end(const Histogram& histogram);
/// With numbers for `low`, `high` and `level`. `brightest` is a bright_end().
ViewSettings with_range(ViewSettings view, double brightest);
/// With the range for a Density whose busiest voxel has `most`.
ViewSettings density_style(ViewSettings view, double most);

}  // namespace vs
