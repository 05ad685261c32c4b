#include "pipeline/track_history.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include <glm/geometric.hpp>

namespace vs {
namespace {

constexpr double same_moment_s = 1e-6;
constexpr double linger_s = 0.2;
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

/// `record`, with those of `points` whose moments it lacks.
TrackRecord filled_in(const TrackRecord& record, std::span<const TrackPoint> points) {
    const auto is_known = [&](const TrackPoint& point) { return !record.between(point.time_s, point.time_s).empty(); };
    if (std::ranges::all_of(points, is_known)) return record;
    std::vector<TrackPoint> all;
    std::ranges::set_union(
        record.points(), points, std::back_inserter(all),
        [](const TrackPoint& a, const TrackPoint& b) { return a.time_s < b.time_s - same_moment_s; });
    return {record.id(), all};
}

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
    blend(means_.cameras, std::popcount(point.cameras));
    blend(means_.error_m, point.error_m);
}

std::span<const TrackPoint> TrackRecord::between(double from_s, double to_s) const {
    const std::span<const TrackPoint> all = points();
    const auto first = std::ranges::lower_bound(all, from_s - same_moment_s, {}, &TrackPoint::time_s);
    return {first, std::ranges::upper_bound(first, all.end(), to_s + same_moment_s, {}, &TrackPoint::time_s)};
}

std::optional<TrackPoint> TrackRecord::at(double time_s) const {
    const std::span<const TrackPoint> before = between(-INFINITY, time_s);
    if (before.empty() || time_s > end_s() + linger_s) return std::nullopt;
    TrackPoint point = before.back();
    if (time_s - point.time_s > same_moment_s) point.cameras = 0;
    point.position += point.velocity * (time_s - point.time_s);
    point.time_s = time_s;
    return point;
}

TrackHistory::Live& TrackHistory::live_for(std::uint64_t serial) {
    const auto place = std::ranges::lower_bound(live_, serial, {}, &Live::serial);
    if (place != live_.end() && place->serial == serial) return *place;
    Live& live = *live_.insert(place, {serial});
    if (!spare_.empty()) {
        live.waiting = std::move(spare_.back());
        spare_.pop_back();
    }
    return live;
}

std::vector<TrackRecord>::iterator TrackHistory::record_of(int id) {
    return std::ranges::lower_bound(records_, id, {}, &TrackRecord::id);
}

bool TrackHistory::is_live(int id) const {
    return std::ranges::find(live_, id, &Live::id) != live_.end();
}

/// The record that an earlier run made of this target, unless another track has it.
TrackRecord* TrackHistory::twin_of(const TrackPoint& point, double size_m) {
    TrackRecord* twin = nullptr;
    double least = 1;
    for (TrackRecord& other : records_) {
        if (other.id() > last_earlier_id_) break;
        const double miss = mismatch(other, point, size_m);
        if (miss >= least || is_live(other.id())) continue;
        least = miss;
        twin = &other;
    }
    return twin;
}

void TrackHistory::record(Live& live, const TrackPoint& point, double size_m) {
    if (live.id != 0) {
        TrackRecord& own = *record_of(live.id);
        if (point.time_s <= own.end_s() + same_moment_s) {
            if (mismatch(own, point, size_m) < 4) {
                own = filled_in(own, {&point, 1});
                return;
            }
            live.id = 0;  // this time, it went another way
            live.waiting = {point};
        } else {
            own.append(point);
        }
    }
    if (TrackRecord* twin = twin_of(point, size_m)) {
        const int own_id = std::exchange(live.id, twin->id());
        *twin = filled_in(*twin, own_id != 0 ? record_of(own_id)->points() : live.waiting);
        if (own_id != 0) records_.erase(record_of(own_id));
        // A number that only led up to an older record is free again.
        if (own_id > last_earlier_id_) last_id_ = std::max(last_earlier_id_, records_.back().id());
    } else if (live.id == 0) {
        live.id = ++last_id_;
        records_.emplace_back(live.id, live.waiting);
    }
    live.waiting.clear();
}

void TrackHistory::add(double time_s, std::span<const Track> tracks, const TargetSettings& targets) {
    if (time_s <= now_s_) return;
    now_s_ = time_s;
    for (const Track& track : tracks) {
        Live& live = live_for(track.serial);
        live.last_s = time_s;
        if (track.misses > 0) continue;
        const TrackPoint point = point_of(track, time_s);
        if (live.id == 0) {
            std::vector<TrackPoint>& waiting = live.waiting;
            // A first detection says nothing of the velocity, so it takes the second's.
            if (track.hits == 2 && !waiting.empty()) waiting.back().velocity = point.velocity;
            waiting.erase(waiting.begin(), std::ranges::lower_bound(waiting, time_s - TrackLog::longest_wait_s, {},
                                                                    &TrackPoint::time_s));
            waiting.push_back(point);
        }
        if (track.id != 0) record(live, point, targets.max_size);
    }
    for (Live& live : live_) {
        if (live.last_s == time_s) continue;
        live.waiting.clear();
        spare_.push_back(std::move(live.waiting));
    }
    std::erase_if(live_, [&](const Live& live) { return live.last_s != time_s; });
    trim();
}

void TrackHistory::trim() {
    const auto length = [](const TrackRecord& record) { return record.points().size(); };
    for (;;) {
        std::size_t points = 0;
        for (const TrackRecord& record : records_) points += length(record);
        if (records_.size() <= limits_.tracks && points <= limits_.points) return;
        auto oldest = records_.end();
        for (auto record = records_.begin(); record != records_.end(); ++record) {
            if ((oldest == records_.end() || record->end_s() < oldest->end_s()) && !is_live(record->id()))
                oldest = record;
        }
        if (oldest != records_.end()) {
            records_.erase(oldest);
        } else {
            TrackRecord& longest = *std::ranges::max_element(records_, {}, length);
            if (points <= limits_.points || length(longest) < 2) return;
            longest = TrackRecord(longest.id(), longest.points().subspan(length(longest) / 2));
        }
        is_trimmed_ = true;
    }
}

void TrackHistory::jump() {
    live_.clear();
    now_s_ = -INFINITY;
    last_earlier_id_ = last_id_;
}

void TrackHistory::clear() {
    records_.clear();
    last_id_ = 0;
    is_trimmed_ = false;
    ++epoch_;
    jump();
}

}  // namespace vs
