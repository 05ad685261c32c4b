#pragma once

#include "io/scene.hpp"
#include "io/source.hpp"

namespace vs {

/// Opens a camera's source, and checks its pictures against the calibration. Errors and warnings name the camera.
std::unique_ptr<Source> open_source(const Scene& scene, const SceneCamera& camera, const Warn& warn);

}  // namespace vs
