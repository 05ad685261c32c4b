#include "engine/shown_scene.hpp"

#include <algorithm>
#include <cmath>

#include <glm/geometric.hpp>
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
    glm::dvec3 right(0);
    for (std::size_t index = 0; index < now.rig.cameras.size(); ++index) {
        const Pose& pose = now.rig.cameras[index].pose;
        if (now.scene->site || !has_depth(now.scene->cameras[index]) || pose.axis(2).z < -0.7) return glm::dmat3(1);
        up -= pose.axis(1) / static_cast<double>(now.rig.cameras.size());
        right = pose.axis(0);
    }
    const int axis = std::abs(up.x) > std::abs(up.y) ? 0 : 1;
    if (std::abs(up[axis]) < 0.7 || up.z > 0.35) return glm::dmat3(1);
    const glm::dmat3 axes(1);
    glm::dvec3 top = std::copysign(1.0, up[axis]) * axes[axis];
    // That first picture often looks down, so a camera that has turned since seems rolled. The rows of both are level.
    if (axis == 1 && now.rig.cameras.size() == 1 && std::abs(right.y) > 0.1) {
        const glm::dvec3 across = glm::normalize(glm::cross(axes[0], right));
        if (std::abs(across.y) > 0.7) top = std::copysign(1.0, across.y * top.y) * across;
    }
    return glm::transpose(glm::dmat3(axes[1 - axis], glm::cross(top, axes[1 - axis]), top));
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
