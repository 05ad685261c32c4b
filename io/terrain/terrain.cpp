#include "io/terrain/terrain.hpp"

#include <algorithm>

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "core/base/error.hpp"
#include "io/terrain/drape.hpp"

namespace vs {
namespace {

/// About `side` cells around `middle`, moved to lie within the raster, and thinned out to `most` or fewer.
RasterWindow window_around(glm::dvec2 middle, double side, glm::ivec2 size, int most) {
    const glm::ivec2 cells = glm::min(glm::dvec2(size), std::ceil(side));
    const glm::ivec2 first =
        glm::clamp(glm::round(middle - 0.5 * glm::dvec2(cells - 1)), glm::dvec2(0), glm::dvec2(size - cells));
    const int step = std::min(divide_up(std::max(cells.x, cells.y), most), std::min(cells.x, cells.y) - 1);
    return {first, glm::min((cells - 1) / step + 1, most), step};
}

/// With the height of the nearest cell that has one.
GeoSite site_at_centre(const RasterFile& file) {
    const glm::dvec2 centre = 0.5 * glm::dvec2(file.size() - 1);
    std::array place{centre};
    file.to_map(place);
    if (std::isnan(place[0].x)) throw Error("{}: its centre has no place on the Earth", file.path().string());
    for (const double side : {64.0, 1e9}) {
        const RasterWindow window = window_around(centre, side, file.size(), max_terrain_side);
        const std::vector<float> heights = file.read(0, window);
        double least = INFINITY;
        double height = 0;
        for (int index = 0; index < window.count.x * window.count.y; ++index) {
            const glm::dvec2 cell =
                window.first + glm::ivec2(index % window.count.x, index / window.count.x) * window.step;
            const float value = heights[static_cast<std::size_t>(index)];
            if (std::isnan(value) || glm::distance(cell, centre) >= least) continue;
            least = glm::distance(cell, centre);
            height = value;
        }
        if (std::isfinite(least)) return {{place[0].y, place[0].x, height}};
    }
    throw Error("{}: all its cells are no-data", file.path().string());
}

/// Twice the stretch of the raster that the volume and the cameras cover, and more while the limit allows.
RasterWindow window_for(const Scene& scene, const RasterFile& file, const std::optional<GeoSite>& site) {
    const Grid& grid = scene.grid();
    std::vector<glm::dvec3> points;
    points.reserve(4 + scene.cameras.size());
    for (int corner = 0; corner < 4; ++corner)
        points.push_back(grid.corner() + grid.extent() * glm::dvec3(corner % 2, corner >> 1, 0));
    for (const SceneCamera& camera : scene.cameras) points.push_back(camera.pose.position);
    std::vector<glm::dvec2> places;
    for (const glm::dvec3& point : points) {
        const Geodetic place = site ? site->to_geodetic(point) : Geodetic{point.y, point.x};
        places.emplace_back(place.longitude, place.latitude);
    }
    file.from_map(places);
    glm::dvec2 low(INFINITY);
    glm::dvec2 high(-INFINITY);
    for (const glm::dvec2 place : places) {
        if (!std::isfinite(place.x + place.y)) continue;
        low = glm::min(low, place);
        high = glm::max(high, place);
    }
    if (!std::isfinite(low.x)) low = high = 0.5 * glm::dvec2(file.size());
    const double side = std::max({2 * (high.x - low.x), 2 * (high.y - low.y), double{max_terrain_side}});
    return window_around(0.5 * (low + high), side, file.size(), max_terrain_side);
}

void place_points(const SurfaceModel& model, PlacedTerrain& terrain) {
    const auto in_world = [&](glm::dvec2 at, double height) {
        const glm::dvec2 place = model.map_place(at);
        return terrain.site ? terrain.site->to_world({place.y, place.x, height}) : glm::dvec3(place, height);
    };
    terrain.size = model.size();
    const glm::dvec2 middle = 0.5 * glm::dvec2(model.size() - 1);
    terrain.origin = in_world(middle, terrain.site ? terrain.site->origin.height : 0);
    terrain.cell_m = glm::distance(in_world(middle + glm::dvec2(0, 1), 0), in_world(middle, 0));
    terrain.low = glm::dvec3(INFINITY);
    terrain.high = -terrain.low;
    terrain.points.reserve(RasterWindow{.count = model.size()}.cells());
    for (int y = 0; y < model.size().y; ++y) {
        for (int x = 0; x < model.size().x; ++x) {
            const glm::dvec3 point = in_world({x, y}, model.height(x, y)) - terrain.origin;
            const bool is_valid = std::isfinite(point.x + point.y + point.z);
            terrain.points.push_back(is_valid ? glm::vec3(point) : glm::vec3(NAN));
            if (!is_valid) continue;
            terrain.low = glm::min(terrain.low, terrain.origin + point);
            terrain.high = glm::max(terrain.high, terrain.origin + point);
        }
    }
}

std::shared_ptr<const PlacedTerrain> load(const Scene& scene) {
    const RasterFile file(scene.resolve(scene.terrain.source));
    if (file.size().x < 2 || file.size().y < 2) throw Error("{}: it has fewer than 2 x 2 cells", file.path().string());
    auto terrain = std::make_shared<PlacedTerrain>();
    if (file.is_on_earth()) terrain->site = scene.site ? *scene.site : site_at_centre(file);
    const RasterWindow window = window_for(scene, file, terrain->site);
    terrain->raster_size = file.size();
    terrain->step = window.step;
    const SurfaceModel model(file, window);
    place_points(model, *terrain);
    if (!std::isfinite(terrain->low.x))
        throw Error("{}: its cells near the scene are all no-data", file.path().string());
    terrain->relief = shade_relief(*terrain);
    if (const std::string& image = scene.terrain.image; !image.empty())
        terrain->drape = drape(model, file.is_on_earth(), RasterFile(scene.resolve(image)), terrain->relief);
    return terrain;
}

}  // namespace

std::shared_ptr<const PlacedTerrain> load_terrain(const Scene& scene) {
    return with_context(scene.place(scene.terrain.line) + ": terrain", [&] { return load(scene); });
}

}  // namespace vs
