#include "store/track_store.hpp"

#include <algorithm>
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

TrackStore::Followed& TrackStore::follow(std::uint64_t serial) {
    const auto place = std::ranges::lower_bound(followed_, serial, {}, &Followed::serial);
    return place != followed_.end() && place->serial == serial ? *place : *followed_.insert(place, {serial});
}

const TrackStore::Followed* TrackStore::find(std::uint64_t serial) const {
    const auto place = std::ranges::lower_bound(followed_, serial, {}, &Followed::serial);
    return place != followed_.end() && place->serial == serial ? &*place : nullptr;
}

TrackStore::Row* TrackStore::waiting(std::uint64_t number) {
    return number >= first_number_ + released_ ? &rows_[number - first_number_] : nullptr;
}

std::vector<TrackPoint> TrackStore::waiting_points(const Followed& track) {
    std::vector<TrackPoint> points;
    for (const Row* row = waiting(track.last_row); row != nullptr; row = waiting(row->before))
        points.push_back(row->point);
    std::ranges::reverse(points);
    return points;
}

void TrackStore::name(Followed& track, int id) {
    track.id = id;
    for (Row* row = waiting(track.last_row); row != nullptr; row = waiting(row->before)) row->point.id = id;
}

void TrackStore::release(double time_s) {
    for (; released_ < rows_.size(); ++released_) {
        const Row& row = rows_[released_];
        if (row.point.id != 0) {
            final_rows_.push_back(row.point);
        } else if (find(row.serial) != nullptr && time_s - row.point.time_s < longest_row_wait_s) {
            break;
        }
    }
    // Only now and then, so that each row is moved about once.
    if (2 * released_ < rows_.size()) return;
    rows_.erase(rows_.begin(), rows_.begin() + static_cast<std::ptrdiff_t>(released_));
    first_number_ += std::exchange(released_, 0);
}

void TrackStore::take_rows(std::vector<TrackPoint>& rows) {
    rows.assign(final_rows_.begin(), final_rows_.end());
    final_rows_.clear();
}

std::vector<TrackPoint> TrackStore::waiting_rows() const {
    std::vector<TrackPoint> points = final_rows_;
    for (const Row& row : std::span(rows_).subspan(released_)) {
        if (row.point.id != 0) points.push_back(row.point);
    }
    return points;
}

std::vector<TrackRecord>::iterator TrackStore::record_of(int id) {
    return std::ranges::lower_bound(records_, id, {}, &TrackRecord::id);
}

bool TrackStore::is_followed(int id) const {
    return std::ranges::find(followed_, id, &Followed::id) != followed_.end();
}

/// The record that an earlier run made of this target, unless another track has it.
TrackRecord* TrackStore::twin_of(const TrackPoint& point, double size_m) {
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

/// `point` is the track's newest row.
void TrackStore::record(Followed& track, const TrackPoint& point, double size_m) {
    if (track.id != 0) {
        TrackRecord& own = *record_of(track.id);
        if (point.time_s > own.end_s() + same_moment_s) {
            own.append(point);
        } else if (mismatch(own, point, size_m) < 4) {
            own = filled_in(own, {&point, 1});
            return;
        } else {
            track.id = 0;  // this time it went another way, so it starts anew
            waiting(track.last_row)->before = 0;
        }
    }
    if (TrackRecord* twin = twin_of(point, size_m)) {
        const int own_id = track.id;
        *twin = own_id != 0 ? filled_in(*twin, record_of(own_id)->points()) : filled_in(*twin, waiting_points(track));
        name(track, twin->id());
        if (own_id != 0) records_.erase(record_of(own_id));
        // A number that only led up to an older record is free again.
        if (own_id > last_earlier_id_) last_id_ = std::max(last_earlier_id_, records_.back().id());
    } else if (track.id == 0) {
        name(track, ++last_id_);
        if (limits_) records_.emplace_back(track.id, waiting_points(track));
    }
}

void TrackStore::add(double time_s, std::span<TrackState> tracks, double size_m) {
    if (time_s <= now_s_) return identify(tracks);
    now_s_ = time_s;
    for (TrackState& state : tracks) {
        Followed& track = follow(state.serial);
        track.last_s = time_s;
        state.point.id = track.id;
        if (state.is_seen) {
            // A first detection says nothing of the velocity, so it takes the second's.
            if (Row* first = state.hits == 2 ? waiting(track.last_row) : nullptr)
                first->point.velocity = state.point.velocity;
            rows_.push_back({state.point, state.serial, track.last_row});
            track.last_row = first_number_ + rows_.size() - 1;
        }
        const bool has_news = track.id == 0 ? state.is_confirmed : state.is_seen && limits_;
        if (const Row* newest = has_news ? waiting(track.last_row) : nullptr) record(track, newest->point, size_m);
        state.point.id = track.id;
    }
    std::erase_if(followed_, [&](const Followed& track) { return track.last_s != time_s; });
    release(time_s);
    if (limits_) trim(*limits_);
}

void TrackStore::identify(std::span<TrackState> tracks) const {
    for (TrackState& state : tracks) {
        const Followed* track = find(state.serial);
        state.point.id = track != nullptr ? track->id : 0;
    }
}

void TrackStore::trim(const Limits& limits) {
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

void TrackStore::jump() {
    followed_.clear();
    release(INFINITY);
    now_s_ = -INFINITY;
    last_earlier_id_ = last_id_;
}

void TrackStore::succeed(const TrackStore& before, Ids ids) {
    last_id_ = before.last_id_;
    epoch_ = before.epoch_;
    erase(ids);
}

void TrackStore::erase(Ids ids) {
    if (ids == Ids::restart) last_id_ = 0;
    jump();
    final_rows_.clear();
    records_.clear();
    is_trimmed_ = false;
    ++epoch_;
}

}  // namespace vs
