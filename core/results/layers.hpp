// What a moment shows besides its volume.
#pragma once

#include <memory>

#include "core/clouds/options.hpp"
#include "core/settings_fwd.hpp"
#include "core/terrain/terrain.hpp"

namespace vs {

/// The width of the image that holds the points, row after row.
inline constexpr int point_image_width = 2048;
inline constexpr ColourMap depth_colours = ColourMap::ember;

/// The points of the depth cameras and clouds. They are the first of the shared images' extras.
struct ShownPoints {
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
};

struct ShownTerrain {
    std::shared_ptr<const PlacedTerrain> ground;  ///< Null for none.
    /// With ground, one for each camera; null for one that is under it.
    std::vector<std::shared_ptr<const GroundSight>> sights;
};

}  // namespace vs
