#include "calibrate/fit/rig.hpp"

#include <algorithm>

#include <glm/gtc/quaternion.hpp>

namespace vs::refine {

Correction Bearing::slopes(glm::dvec3 axis) const {
    const glm::dvec3 turn = glm::cross(direction, axis);
    return {turn.x, turn.y, turn.z, -glm::dot(rate, axis), glm::dot(zoom, axis)};
}

void Station::apply(const Correction& correction) {
    const glm::dvec3 turn(correction[0], correction[1], correction[2]);
    if (const double angle = glm::length(turn); angle > 0)
        camera.pose.camera_from_world *= glm::mat3_cast(glm::angleAxis(-angle, turn / angle));
    delay_s += correction[delay_index];
    const double factor = std::exp(correction[zoom_index]);
    zoom *= factor;
    camera.lens.focal *= factor;
    camera.lens.skew *= static_cast<float>(factor);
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
    return Bearing{spot.time_s + delay_s, *direction,         moved(spot.velocity), moved(camera.lens.centre - pixel),
                   spot.sigma_px,         spot.velocity_sigma};
}

glm::dvec3 Station::turn_from(const Station& before) const {
    glm::dquat turn =
        glm::quat_cast(glm::transpose(camera.pose.camera_from_world) * before.camera.pose.camera_from_world);
    if (turn.w < 0) turn = -turn;
    const glm::dvec3 axis(turn.x, turn.y, turn.z);
    const double sine = glm::length(axis);
    return sine > 1e-12 ? axis * (2 * std::atan2(sine, turn.w) / sine) : glm::dvec3(0);
}

double Station::slip_px(const glm::dmat3& moments) const {
    const auto about = [&](int axis) { return glm::dot(camera.pose.axis(axis), moments * camera.pose.axis(axis)); };
    const glm::dvec2 size = camera.lens.size;
    return std::sqrt(square(focal_px()) * (about(0) + about(1)) + glm::dot(size, size) / 12 * about(2));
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
            glm::mix(a.rate_sigma_px, b.rate_sigma_px, t),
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

double median_of(std::vector<double> values) {
    if (values.empty()) return 0;
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::nth_element(values.begin(), middle, values.end());
    return *middle;
}

}  // namespace vs::refine
