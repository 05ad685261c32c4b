#include "calibrate/fit/twins.hpp"

#include <algorithm>

#include <glm/geometric.hpp>

namespace vs::refine {
namespace {

/// Less would tell no distance, even if they were two cameras.
constexpr double same_px = 0.5;
/// What gets less far may be flicker, or a clock that two cameras print in the same corner.
constexpr double least_way_px = 30;
constexpr int most_asked = 4;

bool has_copy(const Film& film, const TrailPoint& from, const TrailPoint& middle, const TrailPoint& to) {
    for (const Trail& trail : film.trails) {
        for (const TrailPoint& spot : trail) {
            if (glm::distance(spot.pixel, middle.pixel) > same_px) continue;
            const auto is_copied = [&](const TrailPoint& own) {
                const double time_s = spot.time_s + own.time_s - middle.time_s;
                const auto copy = std::ranges::lower_bound(trail, time_s - film.period_s / 2, {}, &TrailPoint::time_s);
                return copy != trail.end() && glm::distance(copy->pixel, own.pixel) <= same_px;
            };
            if (is_copied(from) && is_copied(to)) return true;
        }
    }
    return false;
}

}  // namespace

bool are_twins(const Film& one, const Film& other) {
    int asked = 0;
    int copied = 0;
    for (const Trail& trail : one.trails) {
        const TrailPoint& from = trail[trail.size() / 4];
        const TrailPoint& to = trail[3 * trail.size() / 4];
        if (glm::distance(from.pixel, to.pixel) < least_way_px) continue;
        copied += has_copy(other, from, trail[trail.size() / 2], to) ? 1 : 0;
        if (++asked == most_asked) break;
    }
    return copied > 0 && 2 * copied >= asked;
}

}  // namespace vs::refine
