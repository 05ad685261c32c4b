#pragma once

#include "core/world/terrain.hpp"
#include "io/scene.hpp"

namespace vs {

/// The most points along a side of the terrain that is kept. Of a larger raster, that is the part around the volume
/// and the cameras, thinned out if even that is larger.
inline constexpr int max_terrain_side = 1024;

struct PlacedTerrain : Terrain {
    std::optional<GeoSite>
        site;  ///< The scene's, or else the raster's centre. None for a raster that is not on the Earth.
    glm::ivec2 raster_size{0};
    int step = 1;  ///< The raster's cells from one point to the next.
};

/// Reads the scene's [terrain], which must have a source. Throws an Error with the place in the scene file.
std::shared_ptr<const PlacedTerrain> load_terrain(const Scene& scene);

}  // namespace vs
