#include "calibrate/fit/rig.hpp"

#include <algorithm>

#include "core/geometry/projection.hpp"
#include "core/geometry/turns.hpp"

namespace vs::refine {

Correction Bearing::slopes(glm::dvec3 axis) const {
    const glm::dvec3 turn = glm::cross(direction, axis);
    return {turn.x, turn.y, turn.z, -glm::dot(rate, axis), glm::dot(zoom, axis)};
}

double Station::corner_px() const {
    return 0.5 * glm::length(glm::dvec2(camera.lens.size));
}

void Station::apply(const Adjustment& change) {
    const auto triple = [&](std::size_t first) {
        return glm::dvec3(change[first], change[first + 1], change[first + 2]);
    };
    turn_by(camera.pose, triple(part::turn));
    camera.pose.position += triple(part::place);
    delay_s += change[part::delay];
    drift += change[part::drift];
    readout_s += change[part::readout];
    const double factor = std::exp(change[part::zoom]);
    zoom *= factor;
    camera.lens.focal *= factor;
    camera.lens.skew *= static_cast<float>(factor);
    bend(camera.lens, triple(part::bend));
}

void Station::correct(const Correction& correction) {
    Adjustment change{};
    std::ranges::copy(correction, change.begin());
    apply(change);
}

Adjustment Station::change_from(const Station& before) const {
    const glm::dvec3 turn = turn_from(before);
    const glm::dvec3 moved = camera.pose.position - before.camera.pose.position;
    const glm::vec3 bent = camera.lens.radial - before.camera.lens.radial;
    return {turn.x, turn.y, turn.z, delay_s - before.delay_s, std::log(zoom / before.zoom), moved.x, moved.y, moved.z,
            bent.x, bent.y, bent.z, drift - before.drift,     readout_s - before.readout_s};
}

std::optional<Bearing> Station::bearing(const TrailPoint& spot) const {
    constexpr float step_px = 2;
    const glm::vec2 pixel = spot.pixel;
    const auto direction = camera.ray(pixel);
    const auto right = camera.ray(pixel + glm::vec2(step_px, 0));
    const auto below = camera.ray(pixel + glm::vec2(0, step_px));
    if (!direction || !right || !below) return std::nullopt;
    const auto moved = [&](glm::dvec2 by) {
        return ((*right - *direction) * by.x + (*below - *direction) * by.y) / double{step_px};
    };
    return Bearing{time_of(spot), *direction, moved(spot.velocity), moved(camera.lens.centre - pixel), spot.sigma_px};
}

glm::dvec3 Station::turn_from(const Station& before) const {
    return turn_between(before.camera.pose, camera.pose);
}

Course::Course(const Station& station, const Trail& trail, double period_s) : period_s_(period_s) {
    for (const TrailPoint& spot : trail) {
        if (const std::optional<Bearing> bearing = station.bearing(spot)) bearings_.push_back(*bearing);
    }
}

Bearing Course::at(double time_s) const {
    const auto next =
        std::ranges::upper_bound(bearings_.begin() + 1, bearings_.end() - 1, time_s, {}, &Bearing::time_s);
    const Bearing& a = next[-1];
    const Bearing& b = *next;
    const double span_s = b.time_s - a.time_s;
    const double t = (time_s - a.time_s) / span_s;
    const glm::dvec3 bow = (a.rate - b.rate) * (0.5 * span_s * t * (1 - t));
    const double frames = span_s / period_s_;
    return {time_s,
            glm::normalize(glm::mix(a.direction, b.direction, t) + bow),
            glm::mix(a.rate, b.rate, t),
            glm::mix(a.zoom, b.zoom, t),
            glm::mix(a.sigma_px, b.sigma_px, t) * std::max(1.0, frames / 5),
            frames > 2.5};
}

Courses courses_of(const Rig& rig, std::span<const Film> films) {
    Courses courses(rig.size());
    for (std::size_t camera = 0; camera < rig.size(); ++camera) {
        for (const Trail& trail : films[camera].trails)
            courses[camera].emplace_back(rig[camera], trail, films[camera].period_s);
    }
    return courses;
}

std::span<const TrailPoint> spots_between(const Station& station, const Trail& trail, double from_s, double to_s) {
    const auto first_at = [&](double time_s) {
        return std::ranges::lower_bound(trail, time_s, {},
                                        [&](const TrailPoint& spot) { return station.time_of(spot); });
    };
    return {first_at(from_s), first_at(std::max(from_s, to_s))};
}

double quantile_of(std::vector<double> values, double share) {
    if (values.empty()) return 0;
    const auto place = values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size()));
    std::nth_element(values.begin(), place, values.end());
    return *place;
}

double median_of(std::vector<double> values) {
    return quantile_of(std::move(values), 0.5);
}

}  // namespace vs::refine
