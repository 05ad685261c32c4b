// The part of depth cameras, clouds and terrain in the 3D view.
#pragma once

#include "render/passes/layer_request.hpp"
#include "render/view/scenery.hpp"
#include "render/view/view_options.hpp"

namespace vs {

struct Moment;

/// As 0xRRGGBB. A depth camera's is its camera's.
std::uint32_t sensor_rgb(const Moment& now, std::size_t sensor);
LayerRequest layer_request(const Moment& now, const FusionSettings& fusion, const Layers& layers, bool over_picture);
void sketch_crop_box(Sketch& sketch, const ViewSizes& sizes, const Box& crop);
/// Adds what the view should keep in sight.
void outline_points_and_terrain(const Moment& now, const ViewSizes& sizes, std::vector<glm::dvec3>& points);

}  // namespace vs
