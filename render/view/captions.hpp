// The text over the 3D view.
#pragma once

#include "render/passes/march_request.hpp"
#include "render/text/drawing.hpp"

namespace vs {

/// Those of a view with this corner that fit between `low` and `high`.
void draw_labels(const Sketch& sketch, ImVec2 corner, ImVec2 low, ImVec2 high);
/// The time and the scale of the colours, at the foot of a view from `low` to `high`.
void draw_legend(std::string time, const ShownScene& scene, const MarchRequest& march, ImVec2 low, ImVec2 high);
void draw_density_legend(const MarchRequest& march, ImVec2 low, ImVec2 high);
/// Marks the voxel, and gives its value above the legend.
void draw_reading(const VoxelReading& reading, const Sketch& sketch, ImVec2 corner, ImVec2 extent);

}  // namespace vs
