#include "store/track_match.hpp"

#include <algorithm>
#include <cstring>

#include <glm/common.hpp>
#include <glm/geometric.hpp>

namespace vs {

double mismatch(std::span<const TrackPoint> track, const TrackPoint& point) {
    // A corrected clock or aim moves a track by about what it flies in this time.
    constexpr double slip_s = 0.1;
    const auto after = std::ranges::lower_bound(track, point.time_s - same_moment_s, {}, &TrackPoint::time_s);
    if (after == track.end() || point.time_s < track.front().time_s - same_moment_s) return INFINITY;
    const TrackPoint& before = after == track.begin() ? *after : after[-1];
    const double share =
        after->time_s > before.time_s ? (point.time_s - before.time_s) / (after->time_s - before.time_s) : 0;
    const double slack_m = 3.0 * (after->error_m + point.error_m) + slip_s * glm::length(after->velocity) + 1e-6;
    return glm::distance(glm::mix(before.position, after->position, share), point.position) / slack_m;
}

TrackOutline::TrackOutline(std::span<const TrackPoint> points) {
    const std::size_t count = std::min<std::size_t>(points.size(), 16);
    for (std::size_t index = 0; index < count; ++index) {
        const TrackPoint& point = points[index * (points.size() - 1) / std::max<std::size_t>(count - 1, 1)];
        marks_.push_back({point.time_s, point.position.x, point.position.y, point.position.z, point.error_m});
    }
}

TrackOutline::TrackOutline(std::span<const std::byte> bytes) : marks_(bytes.size() / sizeof(Mark)) {
    if (!marks_.empty()) std::memcpy(marks_.data(), bytes.data(), marks_.size() * sizeof(Mark));
}

std::vector<TrackOutline::Match> TrackOutline::find_in(TrackStore& store, double longest_s) const {
    struct Candidate {
        Match match;
        std::size_t shared = 0;  ///< The marks within its life.
    };
    std::vector<Candidate> candidates;
    // For each mark, how near the nearest candidate is, and which that is.
    std::vector<std::pair<double, std::size_t>> nearest(marks_.size(), {1, SIZE_MAX});
    sql::Rows rows =
        store.database().query("SELECT id FROM track WHERE end BETWEEN ?1 AND ?2 + ?3 AND start <= ?2 ORDER BY start",
                               start_s() - same_moment_s, end_s() + same_moment_s, longest_s);
    while (rows.next()) {
        const std::vector<TrackPoint> points = store.points(rows.number());
        if (points.empty()) continue;
        const double life_s = points.back().time_s - points.front().time_s;
        Candidate candidate{{points[0].id, 0, (end_s() - start_s() + same_moment_s) / (life_s + same_moment_s)}};
        for (std::size_t index = 0; index < marks_.size(); ++index) {
            const Mark& mark = marks_[index];
            const double miss = mismatch(points, {.time_s = mark.time_s,
                                                  .position = {mark.x, mark.y, mark.z},
                                                  .error_m = static_cast<float>(mark.error_m)});
            candidate.shared += std::isfinite(miss) ? 1 : 0;
            nearest[index] = std::min(nearest[index], {miss, candidates.size()});
        }
        candidates.push_back(candidate);
    }
    for (const auto& [miss, index] : nearest) {
        if (index != SIZE_MAX) ++candidates[index].match.points;
    }
    std::vector<Match> matches;
    for (const auto& [match, shared] : candidates) {
        if (2 * match.points > shared && match.points >= std::min<std::size_t>(marks_.size(), 2))
            matches.push_back(match);
    }
    return matches;
}

}  // namespace vs
