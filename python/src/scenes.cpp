#include "python/src/scenes.hpp"

#include <span>

#include "core/base/error.hpp"
#include "engine/sources/overwriting.hpp"
#include "io/export/save_scene.hpp"
#include "io/terrain/terrain.hpp"

namespace vs::python {
namespace {

template <int from_length, int to_length, class Map>
Array map_rows(const Array& rows, const Map& map) {
    using From = glm::vec<from_length, double>;
    using To = glm::vec<to_length, double>;
    if (rows.gpu != host || rows.type != Scalar::f64 || !rows.is_packed() || rows.shape.at(1) != from_length)
        throw std::logic_error("these are no rows of doubles");
    std::vector<To> mapped;
    mapped.reserve(static_cast<std::size_t>(rows.shape[0]));
    for (const From& row :
         std::span(reinterpret_cast<const From*>(rows.data), static_cast<std::size_t>(rows.shape[0]))) {
        bool is_finite = true;
        for (int index = 0; index < from_length; ++index) is_finite = is_finite && std::abs(row[index]) < 1e30;
        const auto result = is_finite ? map(row) : std::nullopt;
        mapped.push_back(result ? To(*result) : To(NAN));
    }
    return Array::of(std::move(mapped), Scalar::f64, {rows.shape[0], to_length});
}

}  // namespace

Scene without_sources(Scene scene) {
    if (scene.cameras.empty()) throw Error("{}: the scene has no camera", scene.title());
    for (SceneCamera& camera : scene.cameras) {
        camera.source.clear();
        camera.depth = {};
        camera.poses.clear();
        camera.timestamps.clear();
    }
    scene.clouds.clear();
    return scene;
}

void save(const Scene& scene, const Path& file, const Warn& tell) {
    check_scene_output(scene, file);
    save_scene_as(scene, file, tell);
}

std::vector<Camera> nominal_cameras(const Scene& scene) {
    std::vector<Camera> cameras;
    for (const SceneCamera& camera : scene.cameras)
        cameras.push_back({camera.pose, make_lens(camera.calibration, nominal_size(camera.calibration))});
    return cameras;
}

Array project_points(const Camera& camera, const Array& points) {
    return map_rows<3, 2>(points, [&](glm::dvec3 point) { return camera.project(point); });
}

Array rays_through(const Camera& camera, const Array& pixels) {
    return map_rows<2, 3>(pixels, [&](glm::dvec2 pixel) { return camera.ray(pixel); });
}

Array to_geodetic(const Scene& scene, const Array& points) {
    if (!scene.site) throw Error("{}: the scene has no [site], so it has no place on the Earth", scene.title());
    return map_rows<3, 3>(points, [&](glm::dvec3 point) {
        const Geodetic place = scene.site->to_geodetic(point);
        return std::optional(glm::dvec3(place.latitude, place.longitude, place.height));
    });
}

Array terrain_points(const Scene& scene) {
    if (scene.terrain.source.empty()) throw Error("{}: the scene has no [terrain]", scene.title());
    const std::shared_ptr<const PlacedTerrain> terrain = load_terrain(scene);
    std::vector<glm::dvec3> points;
    points.reserve(terrain->points.size());
    for (const glm::vec3& point : terrain->points) points.push_back(terrain->origin + glm::dvec3(point));
    return Array::of(std::move(points), Scalar::f64, {terrain->size.y, terrain->size.x, 3});
}

void append(Cloud& cloud, const Cloud& more) {
    if (more.count > max_cloud_points - cloud.count)
        throw Error("the frames have more than {} points together; take fewer, or use `voxelscope fuse`",
                    max_cloud_points);
    cloud.bytes += more.bytes;
    cloud.count += more.count;
}

}  // namespace vs::python
