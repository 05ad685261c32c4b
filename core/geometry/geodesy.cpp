#include "core/geometry/geodesy.hpp"

#include <vector>

#include <GeographicLib/LocalCartesian.hpp>

namespace vs {
namespace {

GeographicLib::LocalCartesian frame_at(const Geodetic& origin) {
    return {origin.latitude, origin.longitude, origin.height};
}

}  // namespace

glm::dvec3 GeoSite::to_world(const Geodetic& place) const {
    glm::dvec3 world;
    frame_at(origin).Forward(place.latitude, place.longitude, place.height, world.x, world.y, world.z);
    return world;
}

Geodetic GeoSite::to_geodetic(glm::dvec3 world) const {
    Geodetic place;
    frame_at(origin).Reverse(world.x, world.y, world.z, place.latitude, place.longitude, place.height);
    return place;
}

glm::dmat3 GeoSite::world_from_local(glm::dvec3 world) const {
    Geodetic place;
    std::vector<double> rows(9);
    frame_at(origin).Reverse(world.x, world.y, world.z, place.latitude, place.longitude, place.height, rows);
    return {rows[0], rows[3], rows[6], rows[1], rows[4], rows[7], rows[2], rows[5], rows[8]};
}

}  // namespace vs
