// The panels for depth cameras, clouds and terrain, and their part in the 3D view.
#pragma once

#include "app/window/panels/panels.hpp"
#include "core/results/layers.hpp"

namespace vs::panels {

/// Whether the scene has any of the three.
bool has_world(const Scene& scene);
/// The inspector's tab, which holds the three panels.
void world(Workspace& work);
void depth(Workspace& work);
void clouds(Workspace& work);
void terrain(Workspace& work);
/// The clouds, among the sources.
void cloud_list(const Workspace& work);

// Each asks for a file, and adds it to the scene.
void ask_for_depth(Workspace& work);
void ask_for_cloud(Workspace& work);
void ask_for_terrain(Workspace& work);
void add_cloud(Workspace& work, const Path& file);

LayerRequest layer_request(const Workspace& work);
/// The crop box.
void sketch_world(const Workspace& work, Sketch& sketch, const Site& site);
/// Adds what the view should keep in sight.
void outline_world(const Workspace& work, const Site& site, std::vector<glm::dvec3>& points);
/// A colour bar from `start`, with the metres at its ends, and room for it in the layout.
void metres_bar(ColourMap map, ImVec2 start, float width, double left_m, double right_m);
/// As 0xRRGGBB. A depth camera's is its camera's.
std::uint32_t sensor_rgb(const Moment& now, std::size_t sensor);

}  // namespace vs::panels
