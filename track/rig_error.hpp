#pragma once

#include "core/base/camera_set.hpp"
#include "core/geometry/rig_state.hpp"

namespace vs {

/// The RMS error that the rig's doubts give a position which these cameras have placed, one bit each.
double rig_error_m(const RigState& rig, glm::dvec3 position, CameraSet cameras);

}  // namespace vs
