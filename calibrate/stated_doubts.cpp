#include "calibrate/stated_doubts.hpp"

#include <algorithm>

#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

namespace vs {

void state_doubts(const Scene& scene, RigState& rig) {
    const auto counts = [](const SceneCamera& camera) { return camera.is_enabled && is_placed(camera); };
    const auto count = static_cast<double>(std::max<std::ptrdiff_t>(std::ranges::count_if(scene.cameras, counts), 1));
    SharedDoubt shared;
    double position2 = 0;
    for (std::size_t index = 0; index < scene.cameras.size(); ++index) {
        const SceneCamera& camera = scene.cameras[index];
        const double own_position2 = square(camera.position_error_m.value_or(0));
        const double own_turn2 = square(glm::radians(camera.aim_error_deg.value_or(0)));
        const std::optional<double> shape_deg = scene.rig.shape_error_deg;
        rig.doubts[index] = {.turn = glm::dmat3(shape_deg ? square(glm::radians(*shape_deg)) : own_turn2),
                             .position = glm::dmat3(shape_deg ? 0 : own_position2)};
        if (!counts(camera)) continue;
        shared.centre += camera.pose.position / count;
        shared.turn += own_turn2 / count;
        position2 += own_position2 / count;
    }
    double radius2 = 0;
    for (const SceneCamera& camera : scene.cameras)
        radius2 += counts(camera) ? square(glm::distance(camera.pose.position, shared.centre)) / count : 0;
    // A camera's error is the shift, and what the turn and the scale do at its distance from the centre. Errors of
    // single positions leave the scale as unsure as moves a camera by the shift along one axis.
    shared.shift = std::max(3 * position2 - 2 * shared.turn * radius2, position2) / 4;
    shared.scale = radius2 > 0 ? shared.shift / radius2 : 0;
    rig.shared_doubt = scene.rig.shape_error_deg ? shared : SharedDoubt();
}

}  // namespace vs
