#include "track/depth_detector.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>
#include <tuple>
#include <utility>

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "core/settings.hpp"

namespace vs {
namespace {

/// Fewer are a sensor's flicker.
constexpr int least_pixels = 4;
constexpr std::size_t most_things = 256;

glm::vec3 place_of(const ViewPoint& point) {
    return {point.x, point.y, point.z};
}

}  // namespace

std::uint32_t DepthDetector::root_of(std::uint32_t point) {
    while (parents_[point] != point) point = parents_[point] = parents_[parents_[point]];
    return point;
}

/// Each set's root is its first point.
void DepthDetector::link(std::span<const ViewPoint> points, glm::vec3 eye, const Lens& lens) {
    const auto width = static_cast<std::uint32_t>(lens.size.x);
    const float steepest = 0.03F + 4 / lens.focal.x;  // the step in range between neighbours, as a share of it
    parents_.resize(points.size());
    std::iota(parents_.begin(), parents_.end(), 0U);
    ranges_.clear();
    for (std::uint32_t point = 0, above = 0; point < points.size(); ++point) {
        const std::uint32_t pixel = points[point].extra;
        ranges_.push_back(glm::distance(place_of(points[point]), eye));
        const auto join_with = [&](std::uint32_t other) {
            const bool touches = magnitude(static_cast<int>(points[other].extra % width - pixel % width)) <= 1;
            if (!touches || std::abs(ranges_[other] - ranges_[point]) > steepest * ranges_[point]) return;
            const std::uint32_t a = root_of(point);
            const std::uint32_t b = root_of(other);
            parents_[std::max(a, b)] = std::min(a, b);
        };
        if (point > 0 && points[point - 1].extra + 1 == pixel) join_with(point - 1);
        while (points[above].extra + width + 1 < pixel) ++above;
        for (std::uint32_t other = above; other < point && points[other].extra + width <= pixel + 1; ++other)
            join_with(other);
    }
}

void DepthDetector::add(std::span<const ViewPoint> points, glm::dvec3 origin, const Camera& camera, std::size_t index,
                        double lag_s) {
    const glm::vec3 eye = camera.pose.position - origin;
    const glm::vec3 forward = camera.pose.axis(2);
    link(points, eye, camera.lens);
    sums_.clear();
    for (std::uint32_t point = 0; point < points.size(); ++point) {
        // A parent comes before its child, so by now it holds the number of their set.
        const bool is_root = parents_[point] == point;
        parents_[point] = is_root ? static_cast<std::uint32_t>(sums_.size()) : parents_[parents_[point]];
        Sums& sums = is_root ? sums_.emplace_back() : sums_[parents_[point]];
        const glm::vec3 place = place_of(points[point]) - eye;
        const double range = ranges_[point];
        const double depth = glm::dot(place, forward);
        // What a pixel covers across its ray, times the square of the focal length.
        const double area = is_fisheye(camera.lens) ? range * camera.depth(camera.pose.position + glm::dvec3(place))
                                                    : depth * depth * depth / range;
        ++sums.pixels;
        sums.place += place;
        sums.low = glm::min(sums.low, place);
        sums.high = glm::max(sums.high, place);
        sums.range += range;
        sums.range_squared += range * range;
        sums.area += area / camera.lens.focal.x / camera.lens.focal.y;
    }
    for (const Sums& sums : sums_) {
        if (sums.pixels < least_pixels) continue;
        const double count = sums.pixels;
        const double range = sums.range / count;
        const double radius = std::sqrt(sums.area / std::numbers::pi);
        const double spread = std::sqrt(std::max(sums.range_squared / count - range * range, 0.0));
        // Only the near side is seen. On a ball, that lies 2 / 3 of the radius before the centre on average, and its
        // ranges spread by 1 / sqrt(18) of it. A flat thing has no spread, and nothing behind it.
        const double behind = std::min(2 * radius / 3, std::sqrt(8.0) * spread);
        const glm::vec3 extent = sums.high - sums.low;
        things_.push_back({camera.pose.position + sums.place / count + behind * glm::normalize(sums.place), radius,
                           std::max({extent.x, extent.y, extent.z}),
                           0.15 * radius + 0.5 * range / camera.lens.focal.x + 0.002 * range, lag_s, sums.pixels,
                           CameraSet::only(index)});
    }
}

/// Joins the pieces of one thing, and what several cameras see of it. Two that one camera sees apart stay apart.
void DepthDetector::merge_things(double slack_m) {
    std::ranges::sort(things_, [](const Thing& a, const Thing& b) {
        return std::tie(b.pixels, a.centre.x) < std::tie(a.pixels, b.centre.x);
    });
    things_.resize(std::min(things_.size(), most_things));
    for (auto thing = things_.begin(); thing != things_.end(); ++thing) {
        for (auto other = thing + 1; other != things_.end() && thing->pixels > 0; ++other) {
            const bool is_other_view = (thing->cameras & other->cameras).none();
            const double reach = thing->radius_m + other->radius_m + (is_other_view ? slack_m : 0);
            if (other->pixels == 0 || glm::distance(thing->centre, other->centre) > reach) continue;
            thing->pixels += other->pixels;
            const double share = static_cast<double>(std::exchange(other->pixels, 0)) / thing->pixels;
            thing->centre = glm::mix(thing->centre, other->centre, share);
            thing->lag_s = glm::mix(thing->lag_s, other->lag_s, share);
            thing->width_m = std::max(thing->width_m, other->width_m);
            thing->cameras |= other->cameras;
        }
    }
    std::erase_if(things_, [](const Thing& thing) { return thing.pixels == 0; });
}

std::span<const Detection> DepthDetector::detect(const Settings& settings) {
    merge_things(settings.grid.voxel);
    detections_.clear();
    for (const Thing& thing : things_) {
        detections_.push_back({.position = thing.centre,
                               .cameras = thing.cameras,
                               .score = static_cast<float>(thing.pixels),
                               .covariance = glm::dmat3(square(thing.sigma_m)),
                               .lag_s = thing.lag_s,
                               .width_m = thing.width_m});
    }
    std::ranges::sort(detections_, [](const Detection& a, const Detection& b) {
        return std::tie(b.score, a.position.x) < std::tie(a.score, b.position.x);
    });
    return detections_;
}

void DepthDetector::join(std::span<const Detection> ranged, const Settings& settings,
                         std::vector<Detection>& detections) {
    const auto plain = std::ssize(detections);
    for (const Detection& thing : ranged) {
        const double reach = thing.width_m / 2 + settings.grid.voxel + 3 * std::sqrt(thing.covariance[0][0]);
        const auto end = detections.begin() + plain;
        const auto same = std::find_if(detections.begin(), end, [&](const Detection& other) {
            return glm::distance(other.position, thing.position) < reach;
        });
        if (same != end)
            same->cameras |= thing.cameras;
        else
            detections.push_back(thing);
    }
}

}  // namespace vs
