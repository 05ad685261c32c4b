#include "track/hindsight.hpp"

#include <algorithm>
#include <tuple>

#include "track/history.hpp"

namespace vs {
namespace {

/// A track that is found now reaches back through the history, and the points before that have a future to lean on.
constexpr double lag_s = History::longest_s + 1;
constexpr double batch_s = longest_row_wait_s - lag_s;
/// The same in moments, for fast cameras.
constexpr std::size_t lag_moments = History::most_moments + 100, batch_moments = 200;
/// What one camera alone saw is kept until its distance is unsure by this many pixels' widths: between moments at
/// which it was placed, and at either end of its track.
constexpr float loosest_px = 8, loosest_end_px = 4;

void sort_by_time(std::vector<Settled::Point>::iterator begin, std::vector<Settled::Point>::iterator end) {
    std::sort(begin, end, [](const Settled::Point& a, const Settled::Point& b) {
        return std::tie(a.point.time_s, a.serial) < std::tie(b.point.time_s, b.serial);
    });
}

}  // namespace

const Hindsight::Path* Hindsight::find(std::uint64_t serial) const {
    const auto place = std::ranges::lower_bound(paths_, serial, {}, &Path::serial);
    return place != paths_.end() && place->serial == serial ? &*place : nullptr;
}

void Hindsight::add(std::uint64_t serial, std::span<const Step> steps, bool confirmed) {
    auto place = std::ranges::lower_bound(paths_, serial, {}, &Path::serial);
    if (place == paths_.end() || place->serial != serial) place = paths_.insert(place, {serial});
    Path& path = *place;
    path.confirmed = path.confirmed || confirmed;
    if (confirmed) path.steps.reserve(256);
    for (const Step& step : steps) {
        if (step.time_s <= settled_s_.value_or(steps.back().time_s - same_moment_s)) continue;
        while (!path.steps.empty() && path.steps.back().time_s > step.time_s - same_moment_s) path.steps.pop_back();
        path.steps.push_back(step);
        path.start_s = std::min(path.start_s, step.time_s);
        path.last_s = step.time_s;
        path.wings.add(step.time_s, step.look);
    }
}

void Hindsight::take_back(std::uint64_t serial, double from_s) {
    for (Step& step : std::ranges::lower_bound(paths_, serial, {}, &Path::serial)->steps) {
        if (step.time_s >= from_s) step.is_reported = false;
    }
}

template <class Take>
void Hindsight::smooth(const Path& path, const Wings& wings, double until_s, const Take& take) {
    const auto first_placed = std::ranges::find_if(path.steps, &Step::is_placed);
    const double first_placed_s =
        std::isfinite(path.placed_s) || first_placed == path.steps.end() ? -INFINITY : first_placed->time_s;
    bool is_placed_later = false;
    Step later;
    for (auto step = path.steps.rbegin(); step != path.steps.rend(); ++step) {
        Step smoothed = *step;
        if (step != path.steps.rbegin()) smoothed.state.smooth(later.state, later.time_s - step->time_s, later.agility);
        later = smoothed;
        is_placed_later = is_placed_later || step->is_placed;
        if (step->time_s > until_s) continue;
        TrackPoint point = smoothed.point();
        const bool is_end = !is_placed_later || step->time_s < first_placed_s;
        const bool is_loose = trace(smoothed.state.pp) > square((is_end ? loosest_end_px : loosest_px) * step->pixel_m);
        if (!step->is_placed && (is_loose || (is_end && !step->is_in_sight))) point.cameras = {};
        point.span_m = wings.span_m();
        point.wingbeat_hz = wings.wingbeat_hz();
        take(point);
    }
}

void Hindsight::settle(double now_s, Settled& settled) {
    if (!settled_s_) settled_s_ = now_s - same_moment_s;
    moments_s_.push_back(now_s);
    // One that is never confirmed has stopped, and will not go on.
    constexpr double patience_s = 1;
    std::erase_if(paths_, [&](const Path& path) { return !path.confirmed && now_s - path.last_s > patience_s; });
    if (now_s - moments_s_.front() < lag_s + batch_s && moments_s_.size() < lag_moments + batch_moments) return;
    settled_s_ = std::max(now_s - lag_s,
                          moments_s_.size() > lag_moments ? moments_s_.end()[-std::ptrdiff_t{lag_moments}] : -INFINITY);
    std::erase_if(moments_s_, [&](double time_s) { return time_s <= settled_s_; });

    const auto first = std::ssize(settled.points);
    for (Path& path : paths_) {
        const bool has_ended = now_s - path.last_s > longest_gap_s;
        if (has_ended) path.wings.conclude();
        if (path.steps.empty() || path.steps.front().time_s > settled_s_) continue;
        if (path.confirmed)
            smooth(path, path.wings, *settled_s_, [&](const TrackPoint& point) {
                settled.points.push_back({path.serial, point});
            });
        std::erase_if(path.steps, [&](const Step& step) {
            if (step.time_s <= settled_s_ && step.is_placed) path.placed_s = step.time_s;
            return step.time_s <= settled_s_;
        });
    }
    sort_by_time(settled.points.begin() + first, settled.points.end());
    std::erase_if(paths_, [&](const Path& path) {
        const bool is_over = path.steps.empty() && now_s - path.last_s > longest_gap_s + 1;
        if (is_over) settled.ended.push_back(path.serial);
        return is_over;
    });
}

Settled Hindsight::waiting() const {
    Settled settled;
    for (const Path& path : paths_) {
        if (!path.confirmed) continue;
        Wings wings = path.wings;
        wings.conclude();
        smooth(path, wings, INFINITY, [&](const TrackPoint& point) { settled.points.push_back({path.serial, point}); });
    }
    sort_by_time(settled.points.begin(), settled.points.end());
    return settled;
}

void Hindsight::cut(Settled& settled) {
    std::ranges::copy(waiting().points, std::back_inserter(settled.points));
    paths_.clear();
    moments_s_.clear();
    settled_s_.reset();
}

std::vector<TrackPoint> Hindsight::past_of(std::uint64_t serial) const {
    std::vector<TrackPoint> points;
    const Path* path = find(serial);
    if (path == nullptr) return points;
    smooth(*path, path->wings, INFINITY, [&](const TrackPoint& point) {
        if (point.cameras.any()) points.push_back(point);
    });
    std::ranges::reverse(points);
    return points;
}

TrackState Hindsight::state_of(const Track& track) const {
    TrackState state{track.now.point(), track.serial, track.now.time_s, false, track.confirmed};
    state.is_seen = state.point.cameras.any();
    if (const Path* path = find(track.serial)) {
        state.start_s = std::min(path->start_s, state.start_s);
        state.point.span_m = path->wings.span_m();
        state.point.wingbeat_hz = path->wings.wingbeat_hz();
    }
    return state;
}

}  // namespace vs
