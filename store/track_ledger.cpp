#include "store/track_ledger.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

#include <glm/geometric.hpp>

namespace vs {
namespace {

/// A run that began earlier, or with better backgrounds, finds a target a little sooner.
constexpr double head_start_s = 0.5;

bool covers(const TrackRecord& record, double time_s) {
    return time_s >= record.start_s() - head_start_s && time_s <= record.end_s() + same_moment_s;
}

/// The distance from `point` to the record at that time, where up to 1 is the same target.
double mismatch(const TrackRecord& record, const TrackPoint& point, double size_m) {
    if (!covers(record, point.time_s)) return INFINITY;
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

const TrackLedger::Followed* TrackLedger::find(std::uint64_t serial, std::size_t& hint) const {
    if (++hint >= followed_.size() || followed_[hint].serial != serial)
        hint = static_cast<std::size_t>(std::ranges::lower_bound(followed_, serial, {}, &Followed::serial) -
                                        followed_.begin());
    return hint < followed_.size() && followed_[hint].serial == serial ? &followed_[hint] : nullptr;
}

void TrackLedger::append_rows(const Settled& settled, std::vector<TrackPoint>& rows) const {
    std::size_t hint = 0;
    for (const auto& [serial, point] : settled.points) {
        const Followed* track = find(serial, hint);
        if (track != nullptr && point.cameras.any()) rows.emplace_back(point).id = track->id;
    }
}

void TrackLedger::revise(const Settled& settled) {
    if (!limits_ || settled.points.empty()) return;
    // Track by track, and each in order of time.
    const auto for_each_point = [&](const auto& work) {
        for (std::size_t index = 0, hint = 0; index < settled.points.size(); ++index) {
            if (find(settled.points[index].serial, hint) != nullptr) work(index, hint);
        }
    };
    ends_.assign(followed_.size() + 1, 0);
    for_each_point([&](std::size_t /*index*/, std::size_t track) { ++ends_[track + 1]; });
    std::partial_sum(ends_.begin(), ends_.end(), ends_.begin());
    places_.resize(ends_.back());
    for_each_point([&](std::size_t index, std::size_t track) { places_[ends_[track]++] = index; });
    // They are found first, as the search reads records that other threads would be replacing.
    revised_.clear();
    for (const Followed& track : followed_) {
        const auto record = record_of(track.id);
        revised_.push_back(record != records_.end() && record->id() == track.id ? &*record : nullptr);
    }
    for_each_part(share_out_, followed_.size(), places_.size() / 4, [&](std::size_t track) {
        const std::size_t first = track > 0 ? ends_[track - 1] : 0;
        TrackRecord* record = revised_[track];
        if (first == ends_[track] || record == nullptr) return;
        thread_local std::vector<TrackPoint> news;
        news.clear();
        for (std::size_t at = first; at < ends_[track]; ++at) news.push_back(settled.points[places_[at]].point);
        std::vector<TrackPoint>& all = merged(news, record->points());
        std::erase_if(all, [](const TrackPoint& point) { return point.cameras.none(); });
        if (!all.empty()) *record = TrackRecord(record->id(), all);
    });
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

/// Whether an earlier run has left a record of this time that no track has.
bool TrackLedger::may_have_twins() {
    if (records_.empty() || records_.front().id() > last_earlier_id_) return false;
    list_followed_ids();
    return std::any_of(records_.begin(), record_of(last_earlier_id_ + 1), [&](const TrackRecord& record) {
        return !std::ranges::binary_search(followed_ids_, record.id()) && covers(record, now_s_);
    });
}

/// Does what record() would for a track that concerns no other, and returns whether it is one.
bool TrackLedger::goes_on(const TrackState& state, bool may_append) {
    const int id = state.point.id;
    if (!state.is_confirmed || !state.is_seen || (id != 0 && !limits_)) return true;
    if (id == 0 || !may_append) return false;
    TrackRecord& own = *record_of(id);
    if (state.point.time_s <= own.end_s() + same_moment_s) return false;
    own.append(state.point);
    return true;
}

void TrackLedger::add(double time_s, std::span<TrackState> tracks, double size_m, const PastOf& past_of) {
    identify(tracks);
    if (time_s <= now_s_) return;
    now_s_ = time_s;
    const bool may_append = !may_have_twins();
    is_done_.resize(tracks.size());
    for_each_part(share_out_, tracks.size(), limits_ ? tracks.size() : 0,
                  [&](std::size_t index) { is_done_[index] = goes_on(tracks[index], may_append) ? 1 : 0; });
    for (std::size_t index = 0; index < tracks.size(); ++index) {
        if (is_done_[index] != 0) continue;
        TrackState& state = tracks[index];
        Followed& track = follow(state.serial);
        record(track, state.point, size_m, past_of);
        state.point.id = track.id;
    }
    if (limits_) trim(*limits_);
}

void TrackLedger::identify(std::span<TrackState> tracks) const {
    std::size_t hint = 0;
    for (TrackState& state : tracks) {
        const Followed* track = find(state.serial, hint);
        state.point.id = track != nullptr ? track->id : 0;
    }
}

void TrackLedger::list_followed_ids() {
    followed_ids_.resize(followed_.size());
    std::ranges::transform(followed_, followed_ids_.begin(), &Followed::id);
    if (!std::ranges::is_sorted(followed_ids_)) std::ranges::sort(followed_ids_);
}

/// Of the records that no track has, those that ended first.
void TrackLedger::drop_oldest(const Limits& limits, std::size_t& points) {
    list_followed_ids();
    places_.clear();
    for (std::size_t index = 0, at = 0; index < records_.size(); ++index) {
        while (at < followed_ids_.size() && followed_ids_[at] < records_[index].id()) ++at;
        if (at == followed_ids_.size() || followed_ids_[at] != records_[index].id()) places_.push_back(index);
    }
    const auto age_of = [&](std::size_t index) { return std::pair(records_[index].end_s(), index); };
    std::ranges::make_heap(places_, std::greater(), age_of);
    is_done_.assign(records_.size(), 0);
    std::size_t kept = records_.size();
    for (; !places_.empty() && (kept > limits.tracks || points > limits.points); places_.pop_back(), --kept) {
        std::ranges::pop_heap(places_, std::greater(), age_of);
        points -= records_[places_.back()].points().size();
        is_done_[places_.back()] = 1;
    }
    if (kept == records_.size()) return;
    std::erase_if(records_, [&](const TrackRecord& record) { return is_done_[&record - records_.data()] != 0; });
    is_trimmed_ = true;
}

void TrackLedger::trim(const Limits& limits) {
    std::size_t points = 0;
    for (const TrackRecord& record : records_) points += record.points().size();
    if (records_.size() <= limits.tracks && points <= limits.points) return;
    drop_oldest(limits, points);
    if (points <= limits.points) return;

    // First only their lengths are halved, the longest first.
    ends_.resize(records_.size());
    std::ranges::transform(records_, ends_.begin(), [](const TrackRecord& record) { return record.points().size(); });
    const auto length_of = [&](std::size_t index) { return std::pair(ends_[index], records_.size() - index); };
    places_.resize(records_.size());
    std::iota(places_.begin(), places_.end(), 0);
    std::ranges::make_heap(places_, {}, length_of);
    const std::size_t before = points;
    while (points > limits.points && ends_[places_.front()] >= 2) {
        std::ranges::pop_heap(places_, {}, length_of);
        std::size_t& length = ends_[places_.back()];
        points -= length / 2;
        length -= length / 2;
        std::ranges::push_heap(places_, {}, length_of);
        is_trimmed_ = true;
    }
    for_each_part(share_out_, records_.size(), (before - points) / 4, [&](std::size_t index) {
        TrackRecord& record = records_[index];
        if (ends_[index] < record.points().size())
            record = TrackRecord(record.id(), record.points().last(ends_[index]));
    });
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
