#include "calibrate/fit/resection.hpp"

#include <algorithm>
#include <random>

#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

#include "calibrate/fit/lens_search.hpp"

namespace vs::refine {
namespace {

/// Axes with the first along `a`, and `b` in the plane of the first two.
glm::dmat3 axes_of(glm::dvec3 a, glm::dvec3 b) {
    const glm::dvec3 first = glm::normalize(a);
    const glm::dvec3 third = glm::normalize(glm::cross(a, b));
    return {first, glm::cross(third, first), third};
}

/// The poses that put three points on three rays, which are in the camera's axes. For each distance of the first
/// point, the two others each have two places on their rays; this scans for where those are rightly far apart.
std::vector<Pose> poses_through(const std::array<glm::dvec3, 3>& rays, const std::array<glm::dvec3, 3>& points) {
    constexpr int steps = 100;
    const glm::dvec2 sides(glm::distance(points[0], points[1]), glm::distance(points[0], points[2]));
    const glm::dvec2 cosines(glm::dot(rays[0], rays[1]), glm::dot(rays[0], rays[2]));
    const glm::dvec2 sines = glm::sqrt(glm::max(1.0 - cosines * cosines, 1e-18));
    const double furthest = std::min(sides.x / sines.x, sides.y / sines.y);
    std::vector<Pose> poses;
    for (const glm::dvec2 signs : {glm::dvec2(1, 1), glm::dvec2(1, -1), glm::dvec2(-1, 1), glm::dvec2(-1, -1)}) {
        const auto place = [&](double t) {
            const double first = furthest * t * (2 - t);  // finer near the furthest, where the places move fastest
            const glm::dvec2 others =
                first * cosines + signs * glm::sqrt(glm::max(sides * sides - square(first * sines), 0.0));
            return std::array{first * rays[0], others.x * rays[1], others.y * rays[2]};
        };
        const auto too_far = [&](double t) {
            const std::array placed = place(t);
            return glm::distance(placed[1], placed[2]) > glm::distance(points[1], points[2]);
        };
        for (int step = 0; step < steps; ++step) {
            std::array<double, 2> ends{static_cast<double>(step) / steps, static_cast<double>(step + 1) / steps};
            const bool at_start = too_far(ends[0]);
            if (at_start == too_far(ends[1])) continue;
            for (int halving = 0; halving < 24; ++halving) {
                const double middle = (ends[0] + ends[1]) / 2;
                ends[too_far(middle) == at_start ? 0 : 1] = middle;
            }
            const std::array placed = place(ends[0]);
            const glm::dmat3 rotation = axes_of(placed[1] - placed[0], placed[2] - placed[0]) *
                                        glm::transpose(axes_of(points[1] - points[0], points[2] - points[0]));
            poses.push_back({points[0] - placed[0] * rotation, rotation});
        }
    }
    return poses;
}

/// The pose that suits most of the pins best, among the given one and those that suit a few exactly.
Guess guess_with_lens(const Station& given, Pins pins, bool move) {
    constexpr int draws = 100;
    constexpr std::size_t most_judges = 200;
    std::mt19937 random(1);
    std::vector<Pin> judges(pins.begin(), pins.end());
    std::shuffle(judges.begin(), judges.end(), random);
    judges.resize(std::min(judges.size(), most_judges));
    // Counted from 0: those that any guess fits exactly, and over half of the rest.
    const std::size_t majority = (judges.size() + (move ? 3 : 1)) / 2;

    Guess best{given};
    const auto consider = [&](const Pose& pose) {
        if (!std::isfinite(glm::determinant(pose.camera_from_world))) return;
        Station trial = given;
        trial.camera.pose = pose;
        std::vector<double> misses = misses_px(trial, judges);
        std::sort(misses.begin(), misses.end());
        if (misses[majority] < best.miss_px) best = {trial, misses[majority]};
    };
    consider(given.camera.pose);
    const Camera unturned{{}, given.camera.lens};
    const glm::dvec3 eye = given.camera.pose.position;
    for (int draw = 0; draw < draws; ++draw) {
        std::shuffle(judges.begin(), judges.end(), random);
        std::array<glm::dvec3, 3> rays{};
        std::array<glm::dvec3, 3> points{};
        for (std::size_t index = 0; index < std::min(rays.size(), judges.size()); ++index) {
            rays[index] = unturned.ray(judges[index].pixel).value_or(glm::dvec3(0, 0, 1));
            points[index] = judges[index].position;
        }
        if (move) {
            for (const Pose& pose : poses_through(rays, points)) consider(pose);
        } else {
            consider({eye, axes_of(rays[0], rays[1]) * glm::transpose(axes_of(points[0] - eye, points[1] - eye))});
        }
    }
    return best;
}

}  // namespace

std::vector<double> misses_px(const Station& station, Pins pins) {
    std::vector<double> misses;
    for (const Pin& pin : pins) {
        const std::optional<glm::dvec3> ray = station.camera.ray(pin.pixel);
        const glm::dvec3 towards = pin.position - station.camera.pose.position;
        const double angle =
            ray ? std::atan2(glm::length(glm::cross(*ray, towards)), glm::dot(*ray, towards)) : INFINITY;
        misses.push_back(angle * station.focal_px());
    }
    return misses;
}

Guess guess_pose(const Station& given, Pins pins, bool move) {
    Guess best{given};
    for (const Station& trial : given.lacks_lens && !given.zoom_error ? trial_lenses(given) : std::vector{given}) {
        if (const Guess guess = guess_with_lens(trial, pins, move); guess.miss_px < best.miss_px) best = guess;
    }
    return best;
}

}  // namespace vs::refine
