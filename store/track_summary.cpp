#include "store/track_summary.hpp"

#include <algorithm>

#include <glm/geometric.hpp>

namespace vs {
namespace {

/// A track can be unseen for this long and go on under its id. The frames are for footage that has few of them.
constexpr double longest_unseen_s = 10, most_unseen_frames = 15;

}  // namespace

void TrackSummary::add(const TrackPoint& point, glm::dvec3 before) {
    const double height_m = point.position.z;
    if (points == 0) {
        *this = {.id = point.id, .start_s = point.time_s, .height_min_m = height_m, .height_max_m = height_m};
        before = point.position;
    }
    const auto count = static_cast<double>(++points);
    end_s = point.time_s;
    length_m += glm::distance(before, point.position);
    speed += (glm::length(point.velocity) - speed) / count;
    height_min_m = std::min(height_min_m, height_m);
    height_max_m = std::max(height_max_m, height_m);
    span_m = point.span_m;
    wingbeat_hz = point.wingbeat_hz;
    error_m += (point.error_m - error_m) / count;
}

double ended_before_s(double time_s, double period_s) {
    return time_s - longest_unseen_s - most_unseen_frames * period_s;
}

void TrackSummariser::add(const TrackPoint& point) {
    auto& [track, position] = open_[point.id];
    track.add(point, position);
    position = point.position;
}

std::vector<TrackSummary> TrackSummariser::take_ended(double time_s, double period_s) {
    std::vector<TrackSummary> ended;
    for (auto entry = open_.begin(); entry != open_.end();) {
        const bool has_ended = entry->second.summary.end_s < ended_before_s(time_s, period_s);
        if (has_ended) ended.push_back(entry->second.summary);
        entry = has_ended ? open_.erase(entry) : std::next(entry);
    }
    return ended;
}

}  // namespace vs
