#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

namespace vs {

inline constexpr std::size_t max_zones = 64, max_zone_corners = 1000;

/// A part of the world whose visitors are counted: a sphere, or an upright prism.
struct Zone {
    std::string name;
    glm::dvec3 centre{0};
    double radius_m = 0;
    std::vector<glm::dvec2> polygon;  ///< The corners of a prism, as x and y. Empty for a sphere.
    double bottom_m = 0, top_m = 0;   ///< The prism's z.

    [[nodiscard]] bool is_sphere() const { return polygon.empty(); }
    /// To its surface; negative inside.
    [[nodiscard]] double distance_m(glm::dvec3 place) const;
    bool operator==(const Zone&) const = default;
};

/// A track has crossed a zone's surface, has begun inside it, or has ended there.
struct ZoneEvent {
    enum class Kind : std::uint8_t { enter, leave };

    double time_s = 0;
    int id = 0;
    std::string zone;
    Kind kind = Kind::enter;
    bool is_lost = false;  ///< It leaves because it was last seen inside, at that time.

    [[nodiscard]] const char* kind_name() const { return kind == Kind::enter ? "enter" : "leave"; }
    bool operator==(const ZoneEvent&) const = default;
};

}  // namespace vs
