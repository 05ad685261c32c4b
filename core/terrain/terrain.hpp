// The ground of a scene, and what it hides from each camera.
#pragma once

#include "core/geometry/camera.hpp"
#include "core/geometry/geodesy.hpp"
#include "core/pictures/picture.hpp"
#include "core/terrain/ground_map.hpp"

namespace vs {

class Backend;

struct Terrain {
    glm::dvec3 origin{0};
    glm::ivec2 size{0};
    std::vector<glm::vec3> points;  ///< In the world, less `origin`, row by row. NaN for no-data.
    glm::dvec3 low{0}, high{0};     ///< Around the points, in the world.
    double cell_m = 1;
    /// The corner pixels of both lie on the corner points. `drape` may be empty.
    Picture relief, drape;

    /// Of the ground below or above a point; nothing off the terrain.
    [[nodiscard]] std::optional<double> height_at(glm::dvec3 world) const;
};

/// Terrain from a raster file.
struct PlacedTerrain : Terrain {
    std::optional<GeoSite>
        site;  ///< The scene's, or else the raster's centre. None for a raster that is not on the Earth.
    glm::ivec2 raster_size{0};
    int step = 1;  ///< The raster's cells from one point to the next.
};

/// Lit from the north-west, and tinted by height.
Picture shade_relief(const Terrain& terrain);

/// The depth map of the ground for one camera, on the host.
class GroundSight {
public:
    GroundSight(Backend& backend, const Terrain& terrain, const Camera& camera);

    /// Whether it was drawn for this pose and lens.
    [[nodiscard]] bool is_for(const Camera& camera) const;
    [[nodiscard]] const std::vector<float>& nearness() const { return nearness_; }
    /// `sent` holds nearness() in the backend's memory. Both it and this must outlive the map.
    [[nodiscard]] GroundMap map(const float* sent) const { return {nearness_.data(), sent, size_, scale_}; }
    /// Whether the point is in the picture and more than `margin_m` behind the ground.
    [[nodiscard]] bool hides(glm::dvec3 world, double margin_m) const;
    /// The share of the picture that shows ground.
    [[nodiscard]] double share() const { return share_; }

private:
    Camera camera_;
    glm::ivec2 size_{0};
    float scale_ = 1;
    std::vector<float> nearness_;
    double share_ = 0;
};

}  // namespace vs
