// The points and the terrain that a view shows.
#pragma once

#include <memory>

#include "core/clouds/options.hpp"

namespace vs {

struct Terrain;

struct PointsRequest {
    struct Source {
        std::uint32_t end = 0;  ///< Its points follow those of the source before it.
        PointColours colours = PointColours::height;
        std::uint32_t rgba = 0;
        bool operator==(const Source&) const = default;
    };

    std::vector<Source> sources;
    glm::dvec3 origin{0};          ///< What the points count from.
    double low_m = 0, high_m = 1;  ///< The heights at the ends of the colour map.
    int size_px = 1;

    [[nodiscard]] std::uint32_t count() const { return sources.empty() ? 0 : sources.back().end; }
    bool operator==(const PointsRequest&) const = default;
};

struct LayerRequest {
    PointsRequest points;                    ///< They are in the first of the shared images' extras.
    std::shared_ptr<const Terrain> terrain;  ///< Null for none.
    bool is_draped = false;
    float opacity = 1;
    bool operator==(const LayerRequest&) const = default;
};

}  // namespace vs
