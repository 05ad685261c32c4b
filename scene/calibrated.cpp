#include "scene/calibrated.hpp"

#include "core/base/error.hpp"
#include "core/geometry/coverage.hpp"

namespace vs {

std::string_view calibration_advice(const SceneCamera& camera) {
    if (!camera.has_position)
        return "it is not placed; let `voxelscope refine` find its pose from flights or landmarks, or give its "
               "`position` and its aim";
    if (!camera.has_aim)
        return "it has no aim; let `voxelscope refine` find it from flights or landmarks, or give `rotation`, or "
               "`heading` and `tilt`, or `look_at`";
    if (!camera.calibration.is_known())
        return "its lens is unknown; give its horizontal field of view as `fov`, give its `intrinsics`, or let "
               "`voxelscope refine` find it from flights or landmarks";
    return "";
}

void require_calibrated(const Scene& scene, const SceneCamera& camera) {
    if (!is_calibrated(camera)) throw Error("{}: {}", scene.place(camera), calibration_advice(camera));
}

void require_calibrated(const Scene& scene) {
    const SceneCamera* first = nullptr;
    std::string others;
    for (const SceneCamera& camera : scene.cameras) {
        if (is_calibrated(camera) || !camera.is_enabled) continue;
        if (first == nullptr) {
            first = &camera;
        } else if (calibration_advice(camera) == calibration_advice(*first)) {
            others += fmt::format("{} \"{}\"", others.empty() ? ". The same goes for" : ",", camera.name);
        }
    }
    if (first != nullptr) throw Error("{}: {}{}", scene.place(*first), calibration_advice(*first), others);
}

std::vector<Camera> placed_cameras(const Scene& scene) {
    std::vector<Camera> cameras;
    for (const SceneCamera& camera : scene.cameras) {
        if (camera.is_enabled && is_placed(camera))
            cameras.push_back({camera.pose, make_lens(camera.calibration, nominal_size(camera.calibration))});
    }
    return cameras;
}

void fit_volume_to_cameras(Scene& scene) {
    if (scene.volume_is_open == std::array{false, false, false}) return;
    const std::vector<Camera> cameras = placed_cameras(scene);
    scene.complete_volume(cameras.empty() ? Grid{{0, 0, 48}, {160, 160, 96}, 1} : grid_for(cameras));
}

}  // namespace vs
