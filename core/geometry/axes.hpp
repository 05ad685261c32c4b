#pragma once

#include <optional>
#include <span>

#include "core/geometry/camera.hpp"

namespace vs {

/// The point nearest to all optical axes, which may be behind the cameras. Nothing if the axes are about parallel.
std::optional<glm::dvec3> where_axes_meet(std::span<const Pose> poses);

}  // namespace vs
