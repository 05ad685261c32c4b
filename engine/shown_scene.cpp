#include "engine/shown_scene.hpp"

#include "core/results/moment.hpp"
#include "core/settings.hpp"
#include "scene/scene.hpp"

namespace vs {
namespace {

bool has_picture(const Moment& now, std::size_t camera) {
    return has_source(now.scene->cameras[camera]) || now.states[camera].used > 0;
}

}  // namespace

ShownScene shown_scene(const Moment& now, const Scene& edited) {
    ShownScene shown{.grid = now.scene->grid(),
                     .cameras = placed_cameras(now, edited),
                     .zones = edited.zones,
                     .style = edited.settings->view,
                     .fusion = edited.fusion,
                     .has_sources = has_sources(now),
                     .volume_source = edited.volume_source};
    for (const SceneCamera& camera : edited.cameras)
        shown.sources.push_back({camera.name, has_picture(now, shown.sources.size()), camera.mask_picture,
                                 camera.calibration.is_known(), is_placed(camera)});
    return shown;
}

std::vector<Camera> placed_cameras(const Moment& now, const Scene& edited) {
    std::vector<Camera> cameras = now.rig.cameras;
    for (std::size_t index = 0; index < cameras.size(); ++index) {
        if (edited.cameras[index].poses.empty()) cameras[index].pose = edited.cameras[index].pose;
    }
    return cameras;
}

bool has_sources(const Moment& now) {
    for (std::size_t camera = 0; camera < now.states.size(); ++camera) {
        if (has_picture(now, camera)) return true;
    }
    return !now.scene->clouds.empty();
}

}  // namespace vs
