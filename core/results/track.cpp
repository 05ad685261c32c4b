#include "core/results/track.hpp"

#include <algorithm>

#include <glm/geometric.hpp>

namespace vs {
namespace {

constexpr double linger_s = 0.2;

}  // namespace

TrackRecord::TrackRecord(int id, std::span<const TrackPoint> points)
    : id_(id), block_(std::make_shared<std::vector<TrackPoint>>(std::max<std::size_t>(points.size(), 32))) {
    for (const TrackPoint& point : points) append(point);
}

void TrackRecord::append(const TrackPoint& point) {
    if (count_ == block_->size()) {
        auto larger = std::make_shared<std::vector<TrackPoint>>(count_ + count_ / 2);
        std::ranges::copy(*block_, larger->begin());
        block_ = std::move(larger);
    }
    (*block_)[count_] = point;
    (*block_)[count_++].id = id_;
    const auto blend = [&](double& mean, double value) { mean += (value - mean) / static_cast<double>(count_); };
    blend(means_.height_m, point.position.z);
    blend(means_.speed, glm::length(point.velocity));
    blend(means_.cameras, point.cameras.count());
    blend(means_.error_m, point.error_m);
}

std::span<const TrackPoint> TrackRecord::between(double from_s, double to_s) const {
    const std::span<const TrackPoint> all = points();
    // A view mostly asks for all of them, and in a crowd each step of a search misses the cache.
    const auto first = from_s <= start_s()
                           ? all.begin()
                           : std::ranges::lower_bound(all, from_s - same_moment_s, {}, &TrackPoint::time_s);
    return {first, to_s >= end_s()
                       ? all.end()
                       : std::ranges::upper_bound(first, all.end(), to_s + same_moment_s, {}, &TrackPoint::time_s)};
}

std::optional<TrackPoint> TrackRecord::at(double time_s) const {
    const std::span<const TrackPoint> before = between(-INFINITY, time_s);
    if (before.empty() || time_s > end_s() + linger_s) return std::nullopt;
    TrackPoint point = before.back();
    if (time_s - point.time_s > same_moment_s) point.cameras = {};
    point.position += point.velocity * (time_s - point.time_s);
    point.time_s = time_s;
    return point;
}

}  // namespace vs
