// The part of the timeline above its buttons: a ruler, the activity, the tracks, and each camera's clips.
#pragma once

#include "app/window/panels/panels.hpp"

namespace vs::panels {

/// With room for the names of a few cameras, and a line for each of many.
float usual_lanes_height(Workspace& work);
float least_lanes_height(Workspace& work);
void timeline_lanes(Workspace& work, ImVec2 low, ImVec2 high);
/// The kind of time, the range and the zoom. It stands on the last item, and opens if that was `pressed`.
void timeline_menu(Workspace& work, bool pressed);

}  // namespace vs::panels
