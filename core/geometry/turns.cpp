#include "core/geometry/turns.hpp"

#include <glm/gtc/quaternion.hpp>

namespace vs {

glm::dmat3 rotation_by(glm::dvec3 turn) {
    const double angle = glm::length(turn);
    return angle > 0 ? glm::mat3_cast(glm::angleAxis(angle, turn / angle)) : glm::dmat3(1);
}

void turn_by(Pose& pose, glm::dvec3 turn) {
    pose.camera_from_world *= rotation_by(-turn);
}

glm::dvec3 turn_between(const Pose& before, const Pose& after) {
    glm::dquat turn = glm::quat_cast(glm::transpose(after.camera_from_world) * before.camera_from_world);
    if (turn.w < 0) turn = -turn;
    const glm::dvec3 axis(turn.x, turn.y, turn.z);
    const double sine = glm::length(axis);
    return sine > 1e-12 ? axis * (2 * std::atan2(sine, turn.w) / sine) : glm::dvec3(0);
}

double slip_px(const Camera& camera, const glm::dmat3& moments) {
    const auto about = [&](int axis) { return glm::dot(camera.pose.axis(axis), moments * camera.pose.axis(axis)); };
    const glm::dvec2 size = camera.lens.size;
    return std::sqrt(square<double>(camera.lens.focal.x) * (about(0) + about(1)) +
                     glm::dot(size, size) / 12 * about(2));
}

double slip_px(const Camera& camera, glm::dvec3 turn) {
    return slip_px(camera, glm::outerProduct(turn, turn));
}

}  // namespace vs
