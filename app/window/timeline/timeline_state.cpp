#include "app/window/timeline/timeline_state.hpp"

#include <imgui.h>
#include <algorithm>
#include <cmath>

#include "app/window/reviewing/selection.hpp"
#include "app/window/viewing/player_state.hpp"

namespace vs {

void TimelineState::take_opened() {
    zoomed_.reset();
    followed_s_.reset();
    bars_query_.reset();
    drag_ = {};
}

bool TimelineState::has_times() const {
    return latest_.has_sources() || list_.is_opened();
}

TimeSpan TimelineState::find_whole() const {
    const Moment& now = latest_.moment();
    const Completeness& stored = list_.facts().completeness;
    TimeSpan all{stored.start_s, stored.end_s};
    if (list_.has_footage()) all = {now.start_s, now.end_s + now.period_s};
    if (now.is_live) {
        constexpr double least_live_s = 30;
        all.from_s = list_.is_stored() ? stored.start_s : now.start_s;
        all.to_s = std::max(now.time_s + list_.offset_s(), all.from_s + least_live_s);
    }
    if (!std::isfinite(all.length_s())) return {0, 1};
    return {all.from_s, std::max(all.to_s, all.from_s + 0.01)};
}

void TimelineState::update() {
    // As when the panel was hidden in the middle of it.
    if (!ImGui::IsAnyItemActive()) end_drag();
    if (drag_.kind == Drag::Kind::none) {
        scale_ = list_.time_scale();
        whole_ = find_whole();
        if (zoomed_) show(*zoomed_);
    }
    if (const std::optional<double> time_s = now_s()) follow(*time_s);
    if (const TrackQuery::Range wanted = list_.query().time_s; std::exchange(played_range_, wanted) != wanted)
        player_.set_range(wanted.low, wanted.high);
}

void TimelineState::follow(double now_s) {
    const double before_s = std::exchange(followed_s_, now_s).value_or(now_s);
    if (!zoomed_ || zoomed_->has(now_s) || now_s == before_s || drag_.kind != Drag::Kind::none) return;
    const bool has_jumped = latest_.status().seeking_s || now_s < before_s || now_s > before_s + 2;
    // Whoever has looked elsewhere while it plays is left there.
    if (has_jumped || zoomed_->has(before_s))
        pan(now_s - zoomed_->from_s - (has_jumped ? 0.5 : 0.05) * zoomed_->length_s());
}

void TimelineState::show(TimeSpan span) {
    const double length_s = std::max({span.length_s(), 8 * latest_.moment().period_s, 0.01});
    if (length_s >= whole_.length_s() * (1 - 1e-9)) return zoomed_.reset();
    const double from_s = std::clamp((span.from_s + span.to_s - length_s) / 2, whole_.from_s, whole_.to_s - length_s);
    zoomed_ = {from_s, from_s + length_s};
}

void TimelineState::zoom(double factor, double about_s) {
    const TimeSpan before = shown();
    factor = std::min(factor, std::max(before.length_s() / std::max(8 * latest_.moment().period_s, 0.01), 1.0));
    show({about_s - (about_s - before.from_s) / factor, about_s + (before.to_s - about_s) / factor});
}

std::optional<double> TimelineState::now_s() const {
    if (latest_.moment().is_live) return latest_.moment().time_s + list_.offset_s();
    return can_seek() ? std::optional(selection_.cursor_s()) : std::nullopt;
}

bool TimelineState::can_seek() const {
    return list_.has_footage() || (!latest_.has_sources() && selection_.id() != 0);
}

void TimelineState::scrub_to(double time_s) {
    if (!can_seek()) return;
    if (drag_.kind != Drag::Kind::scrub) {
        drag_ = {.kind = Drag::Kind::scrub, .was_playing = latest_.status().playing};
        player_.set_playing(false);
    }
    list_.has_footage() ? player_.seek(std::min(time_s, latest_.moment().end_s), true) : selection_.go_to(time_s);
}

void TimelineState::end_drag() {
    if (std::exchange(drag_, {}).was_playing) player_.set_playing(true);
}

std::optional<TimeSpan> TimelineState::range() const {
    const TrackQuery::Range& range = list_.query().time_s;
    if (range == TrackQuery::Range{}) return std::nullopt;
    const double from_s = std::clamp(range.low, whole_.from_s, whole_.to_s);
    return TimeSpan{from_s, std::clamp(range.high, from_s, whole_.to_s)};
}

void TimelineState::set_range(double one_s, double other_s) {
    list_.query().time_s = {std::min(one_s, other_s), std::max(one_s, other_s)};
}

void TimelineState::clear_range() {
    list_.query().time_s = {};
}

void TimelineState::mark_range(bool is_start) {
    const std::optional<double> time_s = now_s();
    if (!time_s) return;
    TrackQuery::Range& range = list_.query().time_s;
    if (is_start ? range.high <= *time_s : range.low >= *time_s) range = {};
    (is_start ? range.low : range.high) = *time_s;
}

TrackBars& TimelineState::bars() {
    if (std::exchange(bars_serial_, list_.serial()) == list_.serial() && bars_query_) return bars_;
    TrackQuery query = list_.query();
    query.time_s = {};
    query.order = TrackQuery::Order::id;
    query.is_descending = false;
    // The list is also read anew for a range that is being dragged, which changes no bar.
    if (list_.is_stored() && bars_query_ == query && bars_epoch_ == list_.epoch() && bars_version_ == list_.version())
        return bars_;
    bars_query_ = query;
    bars_epoch_ = list_.epoch();
    bars_version_ = list_.version();
    bars_.take(list_.lives(query));
    return bars_;
}

}  // namespace vs
