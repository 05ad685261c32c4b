// Between the views that a scene keeps and what the window shows.
#pragma once

#include <string>
#include <vector>

#include "app/window/workspace.hpp"
#include "scene/saved_view.hpp"

namespace vs {

struct Scene;

/// Orthographic views along the axes, which every scene has: "top", "front" and "side".
std::vector<SavedView> axis_views();
/// One of the scene's own, or else that through a camera, or else one along an axis. Throws an Error that lists them.
SavedView view_named(const Scene& scene, const std::string& name);

/// The viewpoint alone. Throws an Error, and changes nothing, if it is through a camera that the scene lacks.
void look_as(Workspace& work, const SavedView& view);
/// The layers and the layout too.
void show_view(Workspace& work, const SavedView& view);
/// What the window shows now.
SavedView present_view(Workspace& work, std::string name);

}  // namespace vs
