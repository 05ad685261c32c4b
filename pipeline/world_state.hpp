#pragma once

#include "io/terrain.hpp"

namespace vs {

/// What goes with one moment's points and depth images. The points are the first of the shared images' extras.
struct WorldState {
    struct Sensor {
        std::string name;
        std::uint32_t given = 0;  ///< Its points or pixels.
        std::uint32_t end = 0;    ///< Of its fused points, which follow those of the sensor before it.
        bool has_colour = false, has_intensity = false;
    };
    /// Its colour is extra `1 + 2 * n` for the nth depth camera, and its depth the next.
    struct DepthView {
        std::size_t camera = 0;
        glm::ivec2 size{1};
        float near_m = 0, far_m = 1;  ///< At the ends of the colour map.
    };

    std::vector<Sensor> sensors;  ///< The depth cameras, and then the clouds.
    std::vector<DepthView> depths;
    glm::dvec3 origin{0};       ///< What the points count from.
    std::optional<Box> extent;  ///< Around all but the outermost few points.
    std::shared_ptr<const PlacedTerrain> terrain;
    /// With terrain, one for each camera; null for one that is under the ground.
    std::vector<std::shared_ptr<const GroundSight>> sights;
};

inline constexpr ColourMap depth_colours = ColourMap::ember;

}  // namespace vs
