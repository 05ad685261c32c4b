// Small rotations as vectors in the world: an axis, times an angle in radians.
#pragma once

#include "core/geometry/camera.hpp"

namespace vs {

glm::dmat3 rotation_by(glm::dvec3 turn);
/// The camera turns where it stands.
void turn_by(Pose& pose, glm::dvec3 turn);
glm::dvec3 turn_between(const Pose& before, const Pose& after);
/// The RMS distance by which turns with these second moments move a camera's picture.
double slip_px(const Camera& camera, const glm::dmat3& moments);
double slip_px(const Camera& camera, glm::dvec3 turn);

}  // namespace vs
