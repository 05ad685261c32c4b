#include "store/track_ledger.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include <glm/geometric.hpp>

namespace vs {
namespace {

/// A run that began earlier, or with better backgrounds, finds a target a little sooner.
constexpr double head_start_s = 0.5;

/// The distance from `point` to the record at that time, where up to 1 is the same target.
double mismatch(const TrackRecord& record, const TrackPoint& point, double size_m) {
    if (point.time_s < record.start_s() - head_start_s || point.time_s > record.end_s() + same_moment_s)
        return INFINITY;
    const std::span<const TrackPoint> before = record.between(-INFINITY, point.time_s);
    const TrackPoint& known = before.empty() ? record.points().front() : before.back();
    const double ahead_s = point.time_s - known.time_s;
    const double slack_m = 3 * (known.error_m + point.error_m) + 0.2 * size_m +
                           0.5 * std::min(std::abs(ahead_s), head_start_s) * glm::length(point.velocity);
    return glm::distance(known.position + known.velocity * ahead_s, point.position) / slack_m;
}

/// Both in order of time. Of two points at one moment, that of `first` stays. The result lasts until the next call.
std::vector<TrackPoint>& merged(std::span<const TrackPoint> first, std::span<const TrackPoint> second) {
    thread_local std::vector<TrackPoint> all;
    all.clear();
    std::ranges::set_union(first, second, std::back_inserter(all), [](const TrackPoint& a, const TrackPoint& b) {
        return a.time_s < b.time_s - same_moment_s;
    });
    return all;
}

/// `record`, with those of `points` whose moments it lacks.
TrackRecord filled_in(const TrackRecord& record, std::span<const TrackPoint> points) {
    const auto is_known = [&](const TrackPoint& point) { return !record.between(point.time_s, point.time_s).empty(); };
    return std::ranges::all_of(points, is_known) ? record : TrackRecord(record.id(), merged(record.points(), points));
}

}  // namespace

TrackLedger::Followed& TrackLedger::follow(std::uint64_t serial) {
    const auto place = std::ranges::lower_bound(followed_, serial, {}, &Followed::serial);
    return place != followed_.end() && place->serial == serial ? *place : *followed_.insert(place, {serial});
}

const TrackLedger::Followed* TrackLedger::find(std::uint64_t serial) const {
    const auto place = std::ranges::lower_bound(followed_, serial, {}, &Followed::serial);
    return place != followed_.end() && place->serial == serial ? &*place : nullptr;
}

void TrackLedger::append_rows(const Settled& settled, std::vector<TrackPoint>& rows) const {
    for (const auto& [serial, point] : settled.points) {
        const Followed* track = find(serial);
        if (track != nullptr && point.cameras.any()) rows.emplace_back(point).id = track->id;
    }
}

void TrackLedger::revise(const Settled& settled) {
    if (!limits_ || settled.points.empty()) return;
    thread_local std::vector<TrackPoint> news;
    news.clear();
    for (const auto& [serial, point] : settled.points) {
        if (const Followed* track = find(serial)) news.emplace_back(point).id = track->id;
    }
    std::ranges::sort(news, {}, [](const TrackPoint& point) { return std::tie(point.id, point.time_s); });
    for (auto first = news.begin(); first != news.end();) {
        const int id = first->id;
        const std::span<const TrackPoint> points(first, std::ranges::upper_bound(news, id, {}, &TrackPoint::id));
        first += std::ssize(points);
        const auto record = record_of(id);
        if (record == records_.end() || record->id() != id) continue;
        std::vector<TrackPoint>& all = merged(points, record->points());
        std::erase_if(all, [](const TrackPoint& point) { return point.cameras.none(); });
        if (!all.empty()) *record = TrackRecord(id, all);
    }
}

void TrackLedger::settle(const Settled& settled) {
    append_rows(settled, final_rows_);
    revise(settled);
    if (!settled.ended.empty())
        std::erase_if(followed_,
                      [&](const Followed& track) { return std::ranges::binary_search(settled.ended, track.serial); });
}

void TrackLedger::take_rows(std::vector<TrackPoint>& rows) {
    rows.assign(final_rows_.begin(), final_rows_.end());
    final_rows_.clear();
}

std::vector<TrackPoint> TrackLedger::waiting_rows(const Settled& rest) const {
    std::vector<TrackPoint> rows = final_rows_;
    append_rows(rest, rows);
    return rows;
}

std::vector<TrackRecord>::iterator TrackLedger::record_of(int id) {
    return std::ranges::lower_bound(records_, id, {}, &TrackRecord::id);
}

bool TrackLedger::is_followed(int id) const {
    return std::ranges::find(followed_, id, &Followed::id) != followed_.end();
}

/// The record that an earlier run made of this target, unless another track has it.
TrackRecord* TrackLedger::twin_of(const TrackPoint& point, double size_m) {
    TrackRecord* twin = nullptr;
    double least = 1;
    for (TrackRecord& other : records_) {
        if (other.id() > last_earlier_id_) break;
        const double miss = mismatch(other, point, size_m);
        if (miss >= least || is_followed(other.id())) continue;
        least = miss;
        twin = &other;
    }
    return twin;
}

/// `point` is the track's newest.
void TrackLedger::record(Followed& track, const TrackPoint& point, double size_m, const PastOf& past_of) {
    if (track.id != 0) {
        TrackRecord& own = *record_of(track.id);
        if (point.time_s > own.end_s() + same_moment_s) {
            own.append(point);
        } else if (mismatch(own, point, size_m) < 4) {
            own = filled_in(own, {&point, 1});
            return;
        } else {
            // This time it went another way, so it starts anew.
            track.id = ++last_id_;
            records_.emplace_back(track.id, std::span(&point, 1));
        }
    }
    const auto points = [&] {
        if (track.id == 0) return merged(past_of(track.serial), {&point, 1});
        const std::span<const TrackPoint> own = record_of(track.id)->points();
        return std::vector(own.begin(), own.end());
    };
    if (TrackRecord* twin = twin_of(point, size_m)) {
        *twin = filled_in(*twin, points());
        const int own_id = std::exchange(track.id, twin->id());
        if (own_id != 0) records_.erase(record_of(own_id));
        // A number that only led up to an older record is free again.
        if (own_id > last_earlier_id_) last_id_ = std::max(last_earlier_id_, records_.back().id());
    } else if (track.id == 0) {
        if (limits_) records_.emplace_back(last_id_ + 1, points());
        track.id = ++last_id_;
    }
}

void TrackLedger::add(double time_s, std::span<TrackState> tracks, double size_m, const PastOf& past_of) {
    if (time_s <= now_s_) return identify(tracks);
    now_s_ = time_s;
    for (TrackState& state : tracks) {
        if (!state.is_confirmed || !state.is_seen) continue;
        Followed& track = follow(state.serial);
        if (track.id == 0 || limits_) record(track, state.point, size_m, past_of);
    }
    identify(tracks);
    if (limits_) trim(*limits_);
}

void TrackLedger::identify(std::span<TrackState> tracks) const {
    for (TrackState& state : tracks) {
        const Followed* track = find(state.serial);
        state.point.id = track != nullptr ? track->id : 0;
    }
}

void TrackLedger::trim(const Limits& limits) {
    const auto length = [](const TrackRecord& record) { return record.points().size(); };
    for (;;) {
        std::size_t points = 0;
        for (const TrackRecord& record : records_) points += length(record);
        if (records_.size() <= limits.tracks && points <= limits.points) return;
        auto oldest = records_.end();
        for (auto record = records_.begin(); record != records_.end(); ++record) {
            if ((oldest == records_.end() || record->end_s() < oldest->end_s()) && !is_followed(record->id()))
                oldest = record;
        }
        if (oldest != records_.end()) {
            records_.erase(oldest);
        } else {
            TrackRecord& longest = *std::ranges::max_element(records_, {}, length);
            if (points <= limits.points || length(longest) < 2) return;
            longest = TrackRecord(longest.id(), longest.points().subspan(length(longest) / 2));
        }
        is_trimmed_ = true;
    }
}

void TrackLedger::jump() {
    followed_.clear();
    now_s_ = -INFINITY;
    last_earlier_id_ = last_id_;
}

void TrackLedger::succeed(const TrackLedger& before, Ids ids) {
    last_id_ = before.last_id_;
    epoch_ = before.epoch_;
    if (ids == Ids::restart) return erase(ids);
    records_ = before.records_;
    is_trimmed_ = before.is_trimmed_;
}

void TrackLedger::erase(Ids ids) {
    if (ids == Ids::restart) last_id_ = 0;
    jump();
    final_rows_.clear();
    records_.clear();
    is_trimmed_ = false;
    ++epoch_;
}

}  // namespace vs
