#include "track/hindsight.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <tuple>

#include "track/boxed.hpp"
#include "track/history.hpp"
#include "track/wings.hpp"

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

/// Points are first dealt into this many spans of time, which are then sorted apart.
constexpr std::size_t spans = 512;

}  // namespace

struct Hindsight::Path {
    std::uint64_t serial = 0;
    bool confirmed = false;
    std::vector<Step> steps;
    double placed_s = -INFINITY;  ///< The last of its settled steps that was placed.
    double start_s = INFINITY, last_s = 0;
    Boxed<Wings> wings;

    [[nodiscard]] std::size_t count_until(double time_s) const {
        return static_cast<std::size_t>(std::ranges::upper_bound(steps, time_s, {}, &Step::time_s) - steps.begin());
    }
    /// Calls `take` with the number and the point of each of its first `count` steps, the latest first.
    template <class Take>
    void smooth(const Wings& told, std::size_t count, const Take& take) const;
};

Hindsight::Hindsight(ShareOut share_out) : share_out_(share_out) {}
Hindsight::Hindsight(const Hindsight& other) = default;
Hindsight& Hindsight::operator=(const Hindsight& other) = default;
Hindsight::~Hindsight() = default;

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
        path.wings->add(step.time_s, step.look);
    }
}

void Hindsight::take_back(std::uint64_t serial, double from_s) {
    for (Step& step : std::ranges::lower_bound(paths_, serial, {}, &Path::serial)->steps) {
        if (step.time_s >= from_s) step.is_reported = false;
    }
}

template <class Take>
void Hindsight::Path::smooth(const Wings& told, std::size_t count, const Take& take) const {
    const auto first_placed = std::ranges::find_if(steps, &Step::is_placed);
    const double first_placed_s =
        std::isfinite(placed_s) || first_placed == steps.end() ? -INFINITY : first_placed->time_s;
    bool is_placed_later = false;
    Step later;
    for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
        Step smoothed = *step;
        if (step != steps.rbegin()) smoothed.state.smooth(later.state, later.time_s - step->time_s, later.agility);
        later = smoothed;
        is_placed_later = is_placed_later || step->is_placed;
        const auto number = static_cast<std::size_t>(steps.rend() - step) - 1;
        if (number >= count) continue;
        TrackPoint point = smoothed.point();
        const bool is_end = !is_placed_later || step->time_s < first_placed_s;
        const bool is_loose = trace(smoothed.state.pp) > square((is_end ? loosest_end_px : loosest_px) * step->pixel_m);
        if (!step->is_placed && (is_loose || (is_end && !step->is_in_sight))) point.cameras = {};
        point.span_m = told.span_m();
        point.wingbeat_hz = told.wingbeat_hz();
        take(number, point);
    }
}

void Hindsight::give_points(double until_s, bool concludes, Places& places, std::vector<Settled::Point>& points) const {
    std::vector<std::size_t>& firsts = places.firsts;
    firsts.assign(1, 0);
    double from_s = INFINITY, to_s = -INFINITY;
    for (const Path& path : paths_) {
        const std::size_t count = path.confirmed ? path.count_until(until_s) : 0;
        firsts.push_back(firsts.back() + count);
        if (count == 0) continue;
        from_s = std::min(from_s, path.steps.front().time_s);
        to_s = std::max(to_s, path.steps[count - 1].time_s);
    }
    const std::size_t total = firsts.back();
    if (total == 0) return;
    const double spans_a_second = (spans - 1) / std::max(to_s - from_s, same_moment_s);
    places.of_steps.resize(total);
    for_each_part(share_out_, paths_.size(), total / 8, [&](std::size_t index) {
        for (std::size_t at = firsts[index]; at < firsts[index + 1]; ++at)
            places.of_steps[at] =
                static_cast<std::uint32_t>((paths_[index].steps[at - firsts[index]].time_s - from_s) * spans_a_second);
    });
    std::array<std::uint32_t, spans + 1> starts{};
    for (const std::uint32_t span : places.of_steps) ++starts[span + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::array next = starts;
    for (std::uint32_t& place : places.of_steps) place = next[place]++;

    points.resize(points.size() + total);
    Settled::Point* added = &points[points.size() - total];
    for_each_part(share_out_, paths_.size(), total, [&](std::size_t index) {
        const Path& path = paths_[index];
        if (firsts[index] == firsts[index + 1]) return;
        std::optional<Wings> concluded;
        if (concludes) concluded.emplace(*path.wings).conclude();
        path.smooth(concluded ? *concluded : *path.wings, firsts[index + 1] - firsts[index],
                    [&](std::size_t number, const TrackPoint& point) {
                        added[places.of_steps[firsts[index] + number]] = {path.serial, point};
                    });
    });
    for_each_part(share_out_, spans, total / 8, [&](std::size_t span) {
        std::sort(added + starts[span], added + starts[span + 1], [](const Settled::Point& a, const Settled::Point& b) {
            return std::tie(a.point.time_s, a.serial) < std::tie(b.point.time_s, b.serial);
        });
    });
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

    for (Path& path : paths_) {
        if (now_s - path.last_s > longest_gap_s) path.wings->conclude();
    }
    give_points(*settled_s_, false, places_, settled.points);
    for_each_part(share_out_, paths_.size(), 10 * paths_.size(), [&](std::size_t index) {
        Path& path = paths_[index];
        const auto end = path.steps.begin() + static_cast<std::ptrdiff_t>(path.count_until(*settled_s_));
        for (auto step = path.steps.begin(); step != end; ++step) {
            if (step->is_placed) path.placed_s = step->time_s;
        }
        path.steps.erase(path.steps.begin(), end);
    });
    std::erase_if(paths_, [&](const Path& path) {
        const bool is_over = path.steps.empty() && now_s - path.last_s > longest_gap_s + 1;
        if (is_over) settled.ended.push_back(path.serial);
        return is_over;
    });
}

Settled Hindsight::waiting() const {
    Settled settled;
    Places places;
    give_points(INFINITY, true, places, settled.points);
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
    points.reserve(path->steps.size());
    path->smooth(*path->wings, path->steps.size(), [&](std::size_t /*number*/, const TrackPoint& point) {
        if (point.cameras.any()) points.push_back(point);
    });
    std::ranges::reverse(points);
    return points;
}

void Hindsight::states_of(std::span<const Track> tracks, std::vector<TrackState>& states) const {
    states.resize(tracks.size());
    for_each_part(share_out_, tracks.size(), tracks.size(), [&](std::size_t index) {
        const Track& track = tracks[index];
        TrackState& state = states[index] = {track.now.point(), track.serial, track.now.time_s, false, track.confirmed};
        state.is_seen = state.point.cameras.any();
        if (const Path* path = find(track.serial)) {
            state.start_s = std::min(path->start_s, state.start_s);
            state.point.span_m = path->wings->span_m();
            state.point.wingbeat_hz = path->wings->wingbeat_hz();
        }
    });
}

}  // namespace vs
