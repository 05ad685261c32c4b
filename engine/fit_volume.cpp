#include "engine/fit_volume.hpp"

#include <algorithm>

#include <glm/common.hpp>

#include "core/geometry/coverage.hpp"
#include "engine/layers/points.hpp"
#include "engine/sources/rich_source.hpp"
#include "engine/stages/depth_search.hpp"

namespace vs {
namespace {

/// Round figures, about 160 voxels a side, with a margin.
Grid grid_around(const Box& box) {
    const glm::dvec3 sides = box.high - box.low;
    const glm::dvec3 extent = sides + 0.1 * std::max({sides.x, sides.y, sides.z, 0.01});
    const double exact = std::max(std::cbrt(extent.x * extent.y * extent.z) / 160, 1e-6);
    const double digit = std::pow(10.0, 1 - std::floor(std::log10(exact)));
    const double voxel = std::min(std::round(exact * digit) / digit, 1e6);
    return {glm::round(0.5 * (box.low + box.high) * digit) / digit,
            glm::clamp(glm::ceil(extent / voxel / 8.0) * 8.0, 8.0, 1024.0), voxel};
}

}  // namespace

void fit_volume(Scene& scene, Backend& backend, Sensors& sensors) {
    if (std::ranges::count(scene.volume_is_open, true) == 0) return;
    if (scene.clouds.empty() && std::ranges::none_of(scene.cameras, is_rich)) return;

    RigState rig(scene.cameras.size());
    std::vector<Camera> plain;
    std::vector<glm::dvec3> eyes;
    for (std::size_t index = 0; index < scene.cameras.size(); ++index) {
        const SceneCamera& camera = scene.cameras[index];
        if (!camera.is_enabled) continue;
        // Playing opens it again, and reports what there is to say.
        const std::unique_ptr<Source> source = is_rich(camera) ? open_rich_source(scene, camera, {}) : nullptr;
        const auto first = std::static_pointer_cast<const RichFrame>(source ? source->next() : nullptr);
        const Pose pose = first && first->pose ? *first->pose : camera.pose;
        if (has_depth(camera)) {
            sensors[index].load(scene, {first, source->info()}, rig);
            eyes.push_back(pose.position);
        } else if (is_placed(camera)) {
            plain.push_back({pose, make_lens(camera.calibration, nominal_size(camera.calibration))});
        }
    }
    sensors.jump();
    Evidence evidence;
    sensors.gather(scene, Pass::preview, evidence);
    measure_depths(backend, evidence);
    PointLayer points(backend);
    points.follow(scene, rig, evidence);
    std::optional<Box> extent = points.take_stock(scene.grid().center);
    // From nearby, as floats that count from a map's origin are half a metre apart.
    if (extent) extent = points.take_stock(extent->low);

    // Only what plain cameras share can be tracked by them. What moves before a depth camera is between it and its
    // points.
    if (plain.size() >= 2 || (!extent && !plain.empty())) {
        scene.complete_volume(grid_for(plain));
    } else if (extent || !eyes.empty()) {
        Box box = extent ? *extent : Box{eyes[0] - 8.0, eyes[0] + 8.0};
        for (const glm::dvec3& eye : eyes) box = {glm::min(box.low, eye), glm::max(box.high, eye)};
        scene.complete_volume(grid_around(box));
    }
    scene.volume_is_open = {};
}

}  // namespace vs
