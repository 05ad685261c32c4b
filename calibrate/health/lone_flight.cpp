#include "calibrate/health/lone_flight.hpp"

#include <algorithm>
#include <cmath>

#include <glm/common.hpp>

#include "track/triangulation.hpp"

namespace vs {
namespace {

constexpr double shortest_s = 1.5;

/// Null if it saw nothing, or so much that chance would explain a match.
const Trail* longest_trail(const Witness& witness) {
    constexpr int most_trails = 4;
    const Trail* longest = nullptr;
    int count = 0;
    for (const Trail& trail : witness.film.trails) {
        if (trail.front().time_s < witness.since_s) continue;
        ++count;
        if (longest == nullptr || trail.size() > longest->size()) longest = &trail;
    }
    return count <= most_trails ? longest : nullptr;
}

/// `time_s` must lie within the trail.
std::optional<Sighting> sighting_at(const Camera& camera, const Trail& trail, double time_s) {
    const auto after = std::ranges::lower_bound(trail.begin() + 1, trail.end() - 1, time_s, {}, &TrailPoint::time_s);
    const TrailPoint& before = *std::prev(after);
    const double share = (time_s - before.time_s) / (after->time_s - before.time_s);
    const std::optional<glm::dvec3> ray = camera.ray(glm::mix(before.pixel, after->pixel, share));
    if (!ray) return std::nullopt;
    return Sighting{camera.pose.position, *ray, 1.0 / camera.lens.focal.x};
}

/// Empty unless their rays meet for all of their common time.
std::vector<FlightPoint> common_flight(const Witness& a, const Witness& b, double tolerated_px) {
    const Trail* of_a = longest_trail(a);
    const Trail* of_b = longest_trail(b);
    if (of_a == nullptr || of_b == nullptr) return {};
    const double start_s = std::max(of_a->front().time_s, of_b->front().time_s);
    const double length_s = std::min(of_a->back().time_s, of_b->back().time_s) - start_s;
    if (length_s < shortest_s) return {};
    std::vector<FlightPoint> points;
    for (int step = 0; step * flight_step_s <= length_s; ++step) {
        const double time_s = start_s + step * flight_step_s;
        const std::optional<Sighting> first = sighting_at(a.placed, *of_a, time_s);
        const std::optional<Sighting> second = sighting_at(b.placed, *of_b, time_s);
        if (!first || !second) return {};
        const std::array sightings{*first, *second};
        const glm::dvec3 at = triangulate(sightings, (first->eye + second->eye) / 2.0).position;
        const auto misses = [&](const Sighting& one) { return miss_of(one, at) > tolerated_px * one.sigma; };
        if (std::ranges::any_of(sightings, misses)) return {};
        points.push_back({0, time_s, at});
    }
    return points;
}

}  // namespace

std::optional<LoneFlight> find_lone_flight(std::span<const Witness> witnesses, double tolerated_px) {
    std::optional<LoneFlight> found;
    for (std::size_t a = 0; a < witnesses.size(); ++a) {
        for (std::size_t b = a + 1; b < witnesses.size(); ++b) {
            std::vector<FlightPoint> points = common_flight(witnesses[a], witnesses[b], tolerated_px);
            if (points.empty()) continue;
            if (found) return std::nullopt;
            found = LoneFlight{{witnesses[a].camera, witnesses[b].camera}, std::move(points)};
        }
    }
    return found;
}

}  // namespace vs
