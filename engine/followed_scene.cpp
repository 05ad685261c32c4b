#include "engine/followed_scene.hpp"

#include <glm/geometric.hpp>

#include "core/geometry/turns.hpp"
#include "scene/calibrated.hpp"

namespace vs {

CameraSet followed_cameras(const Scene& scene) {
    CameraSet cameras;
    for (std::size_t index = 0; index < scene.cameras.size() && scene.rig.is_followed; ++index) {
        const SceneCamera& camera = scene.cameras[index];
        if (takes_part(camera) && !has_depth(camera) && camera.poses.empty()) cameras.set(index);
    }
    return cameras;
}

bool keep_followed_rig(Scene& scene, const Moment& moment) {
    if (scene.cameras.size() != moment.rig.cameras.size()) return false;
    const CameraSet followed = followed_cameras(*moment.scene);
    bool differs = false;
    for (std::size_t index = 0; index < scene.cameras.size(); ++index) {
        if (!followed[index]) continue;
        const SceneCamera& given = moment.scene->cameras[index];
        Pose pose = moment.rig.cameras[index].pose;
        turn_by(pose, -moment.rig.sways[index]);
        const double offset_s = moment.rig.clocks[index].offset_s;
        const bool has_turned = glm::length(turn_between(given.pose, pose)) > 1e-9;
        const bool has_slipped =
            offset_s != (given.time_offset_s != 0 ? given.time_offset_s : moment.states[index].source.late_s);
        if (has_turned) scene.cameras[index].pose = pose;
        if (has_slipped) scene.cameras[index].time_offset_s = offset_s;
        differs = differs || has_turned || has_slipped;
    }
    return differs;
}

}  // namespace vs
