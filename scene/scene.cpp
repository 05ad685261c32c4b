#include "scene/scene.hpp"

#include <algorithm>

#include <glm/common.hpp>
#include <glm/matrix.hpp>

#include "core/base/error.hpp"
#include "core/settings.hpp"
#include "scene/saved_view.hpp"

namespace vs {

Scene::Scene() = default;
Scene::Scene(const Scene& other) = default;
Scene::Scene(Scene&& other) noexcept = default;
Scene& Scene::operator=(const Scene& other) = default;
Scene& Scene::operator=(Scene&& other) noexcept = default;
Scene::~Scene() = default;

std::string Scene::title() const {
    if (!file.empty()) return file.string();
    return !text.empty() ? "demo" : (is_only_volume() ? volume_source : "new scene");
}

Grid& Scene::grid() {
    return settings->grid;
}

const Grid& Scene::grid() const {
    return settings->grid;
}

std::string Scene::place(unsigned line) const {
    return line == 0 ? title() : fmt::format("{}:{}", title(), line);
}

std::string Scene::place(const SceneCamera& camera) const {
    return fmt::format("{}: camera \"{}\"", place(camera.line), camera.name);
}

std::string Scene::place(const SceneCloud& cloud) const {
    return fmt::format("{}: cloud \"{}\"", place(cloud.line), cloud.name);
}

std::size_t Scene::camera_named(std::string_view name) const {
    std::string names;
    for (std::size_t index = 0; index < cameras.size(); ++index) {
        if (cameras[index].name == name) return index;
        names += (index == 0 ? "" : ", ") + cameras[index].name;
    }
    throw Error("{}: there is no camera \"{}\"; the scene has {}", title(), name, cameras.empty() ? "none" : names);
}

Path Scene::resolve(const std::string& written) const {
    std::error_code ignored;
    if (Path literal = file.parent_path() / written; exists(literal, ignored)) return literal;
    std::string slashed = written;
    std::replace(slashed.begin(), slashed.end(), '\\', '/');
    return file.parent_path() / slashed;
}

void Scene::complete_volume(const Grid& space) {
    const auto [center, size, voxel] = volume_is_open;
    Grid& grid = settings->grid;
    // Within what a scene file may say, so that it can be saved.
    if (center) grid.center = glm::clamp(space.center, -1e8, 1e8);
    if (voxel) {
        const glm::dvec3 needed = space.extent() / glm::dvec3(grid.size);
        grid.voxel = std::clamp(size ? space.voxel : std::max({needed.x, needed.y, needed.z}), 1e-6, 1e6);
    }
    if (size) grid.size = glm::clamp(glm::round(space.extent() / grid.voxel), 1.0, 1024.0);
}

Aim Scene::aim_of(const SceneCamera& camera) const {
    const glm::dmat3& rotation = camera.pose.camera_from_world;
    return vs::aim_of(camera.by_location && site ? rotation * site->world_from_local(camera.pose.position) : rotation);
}

glm::dmat3 Scene::rotation_of(const SceneCamera& camera, const Aim& aim) const {
    if (!camera.by_location || !site) return vs::rotation_of(aim);
    return vs::rotation_of(aim) * glm::transpose(site->world_from_local(camera.pose.position));
}

void Scene::set_site(const std::optional<GeoSite>& to) {
    if (to == site) return;
    for (SceneCamera& camera : cameras) {
        camera.by_location = camera.by_location && to;
        if (!camera.by_location || !site || !to) continue;
        Pose& pose = camera.pose;
        const glm::dmat3 camera_from_local = pose.camera_from_world * site->world_from_local(pose.position);
        pose.position = to->to_world(site->to_geodetic(pose.position));
        pose.camera_from_world = camera_from_local * glm::transpose(to->world_from_local(pose.position));
    }
    site = to;
}

Scene read_scene(const Path& path, std::span<const std::string> overrides, IfEmpty if_empty) {
    std::string text = read_file(path, max_scene_bytes);
    try {
        return parse_scene(std::move(text), path, overrides, if_empty);
    } catch (const Error&) {
        constexpr std::array foreign{".json", ".yaml", ".yml", ".xml"};
        if (std::ranges::count(foreign, path.extension()) == 0) throw;
        throw Error("{}: not a scene file; `voxelscope import` makes one from a calibration or a job", path.string());
    }
}

}  // namespace vs
