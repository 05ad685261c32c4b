#include "store/track_summary.hpp"

#include <algorithm>

#include <glm/geometric.hpp>

namespace vs {
namespace {

/// A track can be unseen for this long and go on under its id. The frames are for footage that has few of them.
constexpr double longest_unseen_s = 10, most_unseen_frames = 15;

}  // namespace

void TrackSummariser::add(const TrackPoint& point) {
    auto& [track, position] = open_[point.id];
    const double height_m = point.position.z;
    if (track.points == 0) {
        track = {.id = point.id, .start_s = point.time_s, .height_min_m = height_m, .height_max_m = height_m};
        position = point.position;
    }
    const auto count = static_cast<double>(++track.points);
    track.end_s = point.time_s;
    track.length_m += glm::distance(position, point.position);
    track.speed += (glm::length(point.velocity) - track.speed) / count;
    track.height_min_m = std::min(track.height_min_m, height_m);
    track.height_max_m = std::max(track.height_max_m, height_m);
    track.span_m = point.span_m;
    track.wingbeat_hz = point.wingbeat_hz;
    track.error_m += (point.error_m - track.error_m) / count;
    position = point.position;
}

std::vector<TrackSummary> TrackSummariser::take_ended(double time_s, double period_s) {
    const double ended_before_s = time_s - longest_unseen_s - most_unseen_frames * period_s;
    std::vector<TrackSummary> ended;
    for (auto entry = open_.begin(); entry != open_.end();) {
        const bool has_ended = entry->second.summary.end_s < ended_before_s;
        if (has_ended) ended.push_back(entry->second.summary);
        entry = has_ended ? open_.erase(entry) : std::next(entry);
    }
    return ended;
}

}  // namespace vs
