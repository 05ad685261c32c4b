// The panels for depth cameras, clouds and terrain.
#pragma once

#include "app/window/panels/panels.hpp"
#include "core/base/files.hpp"

namespace vs {
struct Scene;
}  // namespace vs

namespace vs::panels {

/// Whether the scene has any of the three, without which their tab is hidden.
bool has_sensors_tab(const Scene& scene);
/// The inspector's tab, which holds the three panels.
void sensors(Workspace& work);
void depth(Workspace& work);
void clouds(Workspace& work);
void terrain(Workspace& work);
/// The clouds, among the sources.
void cloud_list(const PlayerState& latest);

// Each asks for a file, and adds it to the scene.
void ask_for_depth(Workspace& work);
void ask_for_cloud(Workspace& work);
void ask_for_terrain(Workspace& work);
void add_cloud(Workspace& work, const Path& file);

/// A colour bar from `start`, with the metres at its ends, and room for it in the layout.
void metres_bar(ColourMap map, ImVec2 start, float width, double left_m, double right_m);

}  // namespace vs::panels
