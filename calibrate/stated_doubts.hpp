#pragma once

#include "core/geometry/rig_state.hpp"
#include "scene/scene.hpp"

namespace vs {

/// Gives the rig the doubts that the scene's `position_error`, `aim_error` and `shape_error` mean.
void state_doubts(const Scene& scene, RigState& rig);

}  // namespace vs
