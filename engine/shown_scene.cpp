#include "engine/shown_scene.hpp"

#include <algorithm>

#include <glm/matrix.hpp>

#include "core/results/moment.hpp"
#include "core/settings.hpp"
#include "engine/stages/shown_volume.hpp"
#include "scene/scene.hpp"

namespace vs {
namespace {

bool has_picture(const Moment& now, std::size_t camera) {
    return has_source(now.scene->cameras[camera]) || now.states[camera].used > 0;
}

const char* quantity_of(const Scene& scene, const ViewSettings& view) {
    if (scene.is_only_volume()) return "Value in the file";
    if (std::ranges::all_of(scene.cameras, has_depth)) return "Points in a voxel";
    const ProjectionMode mode = scene.settings->projection.mode;
    if (mode == ProjectionMode::consensus) return "Motion that cameras agree on";
    if (mode == ProjectionMode::faint) return "Faint evidence";
    return view.colour_by == ColourBy::camera ? "Rays by camera; white: several" : "Motion summed along rays";
}

/// The poses of RGB-D recordings often count from the first picture, whose y is down. So if depth cameras hold their
/// pictures upright along another axis than z, that is up. One that hangs from a ceiling says nothing of it.
glm::dmat3 level_from_world(const Moment& now) {
    glm::dvec3 up(0);
    for (std::size_t index = 0; index < now.rig.cameras.size(); ++index) {
        const Pose& pose = now.rig.cameras[index].pose;
        if (now.scene->site || !has_depth(now.scene->cameras[index]) || pose.axis(2).z < -0.7) return glm::dmat3(1);
        up -= pose.axis(1) / static_cast<double>(now.rig.cameras.size());
    }
    const int axis = std::abs(up.x) > std::abs(up.y) ? 0 : 1;
    if (std::abs(up[axis]) < 0.7 || up.z > 0.35) return glm::dmat3(1);
    const glm::dmat3 axes(1);
    const glm::dvec3 first = axes[(axis + 1) % 3];
    const glm::dvec3 second = axes[(axis + 2) % 3];
    return glm::transpose(up[axis] > 0 ? glm::dmat3(first, second, axes[axis])
                                       : glm::dmat3(second, first, -axes[axis]));
}

}  // namespace

ShownScene shown_scene(const Moment& now, const Scene& edited) {
    ShownScene shown{.grid = now.scene->grid(),
                     .cameras = placed_cameras(now, edited),
                     .zones = edited.zones,
                     .style = edited.settings->view,
                     .fusion = edited.fusion,
                     .has_sources = has_sources(now),
                     .volume_source = edited.volume_source,
                     .level_from_world = level_from_world(now)};
    // As the volume was painted.
    shown.style.colour_by = is_tinted(*now.scene->settings) ? ColourBy::camera : ColourBy::value;
    shown.quantity = quantity_of(*now.scene, shown.style);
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
