#pragma once

#include "core/base/camera_set.hpp"
#include "core/results/moment.hpp"
#include "scene/scene.hpp"

namespace vs {

/// The cameras that a run of this scene may move, one bit each: those that are fixed, and give plain pictures or
/// points.
CameraSet followed_cameras(const Scene& scene);

/// Gives a scene the aims and clocks that a moment of it had found, without their sway. Returns whether any differs.
bool keep_followed_rig(Scene& scene, const Moment& moment);

}  // namespace vs
