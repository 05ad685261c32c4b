// Places on the Earth, and how a scene's world lies among them.
#pragma once

#include <glm/mat3x3.hpp>
#include <glm/vec3.hpp>

namespace vs {

/// On WGS84, in degrees. The height is in metres above the ellipsoid, not above the sea.
struct Geodetic {
    double latitude = 0, longitude = 0, height = 0;
    bool operator==(const Geodetic&) const = default;
};

/// Anchors the world: at `origin`, which is (0, 0, 0), x points east, y north and z up.
struct GeoSite {
    Geodetic origin;

    [[nodiscard]] glm::dvec3 to_world(const Geodetic& place) const;
    [[nodiscard]] Geodetic to_geodetic(glm::dvec3 world) const;
    /// Its columns are east, north and up at a point. They turn from the world's axes by 0.009 degrees a kilometre.
    [[nodiscard]] glm::dmat3 world_from_local(glm::dvec3 world) const;
    bool operator==(const GeoSite&) const = default;
};

}  // namespace vs
