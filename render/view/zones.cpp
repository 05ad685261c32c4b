#include "render/view/zones.hpp"

#include <algorithm>
#include <numbers>

#include <glm/geometric.hpp>

namespace vs {
namespace {

/// `one` and `other` are radii at right angles.
void sketch_circle(Sketch& sketch, glm::dvec3 centre, glm::dvec3 one, glm::dvec3 other, Pen pen) {
    constexpr int sides = 64;
    const auto at = [&](int corner) {
        const double angle = 2 * std::numbers::pi * corner / sides;
        return centre + one * std::cos(angle) + other * std::sin(angle);
    };
    for (int corner = 0; corner < sides; ++corner) sketch.line(at(corner), at(corner + 1), pen);
}

void sketch_sphere(Sketch& sketch, const Zone& zone, Pen edge, Pen faint) {
    const glm::dmat3 radii(zone.radius_m);
    for (int axis = 0; axis < 3; ++axis) sketch_circle(sketch, zone.centre, radii[axis], radii[(axis + 1) % 3], faint);
    // The outline that the eye sees, which lies nearer than the centre.
    const glm::dvec3 to_eye = sketch.viewpoint().pose.position - zone.centre;
    const double nearer = square(zone.radius_m) / glm::dot(to_eye, to_eye);
    if (!(nearer < 1)) return;
    const double radius_m = zone.radius_m * std::sqrt(1 - nearer);
    const glm::dvec3 along = glm::normalize(to_eye);
    const glm::dvec3 across = glm::normalize(glm::cross(along, glm::dmat3(1)[std::abs(along.z) < 0.9 ? 2 : 0]));
    sketch_circle(sketch, zone.centre + nearer * to_eye, radius_m * across, radius_m * glm::cross(along, across), edge);
}

}  // namespace

void sketch_zone(Sketch& sketch, const Zone& zone, bool is_lit) {
    const Pen edge{rgba(zone_rgb, is_lit ? 1 : 0.6), is_lit ? 2 : 1.3F};
    const Pen faint{rgba(zone_rgb, is_lit ? 0.55 : 0.28), 1};
    glm::dvec3 top = zone.centre + glm::dvec3(0, 0, zone.radius_m);
    if (zone.is_sphere()) {
        sketch_sphere(sketch, zone, edge, faint);
    } else {
        top = {zone.polygon.front(), zone.top_m};
        glm::dvec2 from = zone.polygon.back();
        for (const glm::dvec2 to : zone.polygon) {
            for (const double z : {zone.bottom_m, zone.top_m}) sketch.line({from, z}, {to, z}, edge);
            sketch.line({to, zone.bottom_m}, {to, zone.top_m}, faint);
            from = to;
        }
    }
    sketch.tag(top, zone.name, rgba(zone_rgb), -14);
}

}  // namespace vs
