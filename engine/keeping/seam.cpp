#include "engine/keeping/seam.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "store/track_match.hpp"

namespace vs {
namespace {

/// Where the two runs disagree on who is who, the moments nearest to the seam decide.
constexpr double memory_s = 0.25;
/// A track that begins after the seam may continue one that was seen this long before.
constexpr double longest_leap_s = 0.5;

}  // namespace

Seam::Seam(TrackStore& store, double time_s, int last_id) : time_s_(time_s), last_id_(last_id) {
    const double from_s = time_s - longest_row_wait_s;
    for (const int id : store.find({.time_s = {from_s, time_s}})) {
        std::vector<TrackPoint> end = store.points(id);
        std::erase_if(end, [&](const TrackPoint& point) { return point.time_s < from_s; });
        if (!end.empty()) ends_.emplace(id, std::move(end));
    }
}

void Seam::compare(const TrackPoint& row) {
    // Long before the seam a few rows of each track do, as a flock has millions of pairs.
    double& compared_s = compared_s_.try_emplace(row.id, -INFINITY).first->second;
    if (row.time_s < time_s_ - 4 * memory_s && row.time_s < compared_s + memory_s) return;
    compared_s = row.time_s;
    std::pair<double, int> nearest{1, 0};
    for (const auto& [id, end] : ends_) nearest = std::min(nearest, {mismatch(end, row), id});
    // In a flock a neighbour is within reach too, but the same target is far nearer.
    if (nearest.second != 0)
        votes_[{row.id, nearest.second}] += std::exp((row.time_s - time_s_) / memory_s) / (nearest.first + 0.01);
}

void Seam::pair_up() {
    std::vector<std::pair<double, std::pair<int, int>>> pairs;
    for (const auto& [ids, votes] : std::exchange(votes_, {})) pairs.emplace_back(votes, ids);
    std::ranges::sort(pairs, std::greater());
    for (const auto& [votes, ids] : pairs) {
        if (!ids_.contains(ids.first) && ends_.erase(ids.second) > 0) ids_.insert(ids);
    }
}

/// 0 for none.
int Seam::continued_by(const TrackPoint& first) {
    std::pair<double, int> nearest{1, 0};
    for (const auto& [id, end] : ends_) {
        const double leap_s = first.time_s - end.back().time_s;
        if (leap_s > longest_leap_s) continue;
        TrackPoint ahead = end.back();
        ahead.time_s = first.time_s;
        ahead.position += ahead.velocity * leap_s;
        nearest = std::min(nearest, {mismatch({&ahead, 1}, first), id});
    }
    ends_.erase(nearest.second);
    return nearest.second;
}

int Seam::stored_id(const TrackPoint& row) {
    if (!votes_.empty()) pair_up();
    const auto [entry, is_new] = ids_.try_emplace(row.id, 0);
    if (is_new && row.time_s < time_s_ + longest_leap_s) entry->second = continued_by(row);
    if (entry->second == 0) entry->second = ++last_id_;
    return entry->second;
}

}  // namespace vs
