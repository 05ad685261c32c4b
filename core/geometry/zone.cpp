#include "core/geometry/zone.hpp"

#include <algorithm>
#include <cmath>

#include <glm/geometric.hpp>

namespace vs {
namespace {

/// Negative inside, by the even-odd rule.
double distance_to_outline(const std::vector<glm::dvec2>& corners, glm::dvec2 place) {
    double least2 = INFINITY;
    bool is_inside = false;
    glm::dvec2 from = corners.back();
    for (const glm::dvec2 to : corners) {
        const glm::dvec2 side = to - from;
        const double length2 = glm::dot(side, side);
        const double along = length2 > 0 ? std::clamp(glm::dot(place - from, side) / length2, 0.0, 1.0) : 0;
        const glm::dvec2 away = place - from - along * side;
        least2 = std::min(least2, glm::dot(away, away));
        if ((from.y > place.y) != (to.y > place.y) && place.x < from.x + side.x * (place.y - from.y) / side.y)
            is_inside = !is_inside;
        from = to;
    }
    return is_inside ? -std::sqrt(least2) : std::sqrt(least2);
}

}  // namespace

double Zone::distance_m(glm::dvec3 place) const {
    if (is_sphere()) return glm::distance(place, centre) - radius_m;
    const double beside = distance_to_outline(polygon, {place.x, place.y});
    const double beyond = std::max(bottom_m - place.z, place.z - top_m);
    return beside > 0 && beyond > 0 ? std::hypot(beside, beyond) : std::max(beside, beyond);
}

}  // namespace vs
