#pragma once

#include <string>
#include <vector>

#include "app/window/workspace.hpp"

namespace vs {

/// Tells by their contents what was dropped on the window: a scene, a calibration, landmarks, or cameras' sources.
void take_dropped(Workspace& work, const std::vector<std::string>& paths);

}  // namespace vs
