#include "calibrate/plan/mistakes.hpp"

#include <array>

#include <glm/matrix.hpp>
#include <glm/trigonometric.hpp>

namespace vs {
namespace {

/// The picture's x is turned over too, or the result would be no rotation.
Pose mirrored(const Pose& pose, const glm::dmat3& mirror) {
    return {mirror * pose.position,
            glm::transpose(glm::dmat3(-(mirror * pose.axis(0)), mirror * pose.axis(1), mirror * pose.axis(2)))};
}

Pose with_aim(const Pose& pose, Aim (*change)(Aim)) {
    return {pose.position, rotation_of(change(aim_of(pose.camera_from_world)))};
}

Pose scaled(const Pose& pose, double factor) {
    return {pose.position * factor, pose.camera_from_world};
}

Pose from_radians(const Pose& pose) {
    Aim aim = aim_of(pose.camera_from_world);
    if (aim.heading > 180) aim.heading -= 360;
    if (std::abs(aim.heading) > 6.3 || std::abs(aim.tilt) > 1.6) return pose;
    return {pose.position, rotation_of({glm::degrees(aim.heading), glm::degrees(aim.tilt), glm::degrees(aim.roll)})};
}

constexpr auto mistakes = std::to_array<PoseMistake>({
    {"the rotation is inverted: transpose it, as it must take the world to the camera",
     [](const Pose& pose) {
         return Pose{pose.position, glm::transpose(pose.camera_from_world)};
     },
     1},
    {"the pose is inverted: it must take the camera to the world",
     [](const Pose& pose) {
         return Pose{pose.to_camera({0, 0, 0}), glm::transpose(pose.camera_from_world)};
     },
     0.9},
    {"the pose is inverted: the position is the t of x = R X + t, and must be -R^T t",
     [](const Pose& pose) {
         return Pose{-(pose.position * pose.camera_from_world), pose.camera_from_world};
     },
     0.9},
    {"the camera has OpenGL's axes, inverted in y and z: negate the rotation's second and third rows",
     [](const Pose& pose) {
         return Pose{pose.position, glm::transpose(glm::dmat3(pose.axis(0), -pose.axis(1), -pose.axis(2)))};
     },
     0.8},
    {"the position is in millimetres, not metres", [](const Pose& pose) { return scaled(pose, 0.001); }, 1},
    {"the position is in centimetres, not metres", [](const Pose& pose) { return scaled(pose, 0.01); }, 0.6},
    {"the position is in feet, not metres", [](const Pose& pose) { return scaled(pose, 0.3048); }, 0.3},
    {"the position is in kilometres, not metres", [](const Pose& pose) { return scaled(pose, 1000); }, 0.3},
    {"heading and tilt are in radians, not degrees", from_radians, 0.8},
    {"the tilt is inverted: it is up from the horizon",
     [](const Pose& pose) { return with_aim(pose, [](Aim aim) {
                                return Aim{aim.heading, -aim.tilt, aim.roll};
                            }); },
     0.7},
    {"the heading is mirrored: it turns clockwise from north, which is y",
     [](const Pose& pose) { return with_aim(pose, [](Aim aim) {
                                return Aim{-aim.heading, aim.tilt, aim.roll};
                            }); },
     0.6},
    {"the heading is mirrored: it turns clockwise from north, not anticlockwise from east",
     [](const Pose& pose) { return with_aim(pose, [](Aim aim) {
                                return Aim{90 - aim.heading, aim.tilt, aim.roll};
                            }); },
     0.5},
    {"the heading is inverted: it is the way to the camera, not from it",
     [](const Pose& pose) {
         return with_aim(pose, [](Aim aim) { return Aim{aim.heading + 180, aim.tilt, aim.roll}; });
     },
     0.55},
    {"the world is mirrored: z must point up",
     [](const Pose& pose) { return mirrored(pose, glm::dmat3(1, 0, 0, 0, 1, 0, 0, 0, -1)); }, 0.4},
});

}  // namespace

std::span<const PoseMistake> pose_mistakes() {
    return mistakes;
}

}  // namespace vs
