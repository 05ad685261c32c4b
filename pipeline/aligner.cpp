#include "pipeline/aligner.hpp"

#include <algorithm>

namespace vs {

std::optional<double> Aligner::Lane::next_time() {
    const FramePtr frame = feed->peek();
    return frame ? std::optional(frame->time_s + offset_s) : std::nullopt;
}

FramePtr Aligner::Lane::frame_at(double time_s, bool count_skipped) {
    const double own_s = time_s - offset_s;
    FramePtr next;
    // A frame at the very moment cannot be bettered, so there is no need to wait for the one after it.
    while (!(held && held->time_s >= own_s - 1e-9) && (next = feed->peek())) {
        const double ahead_s = next->time_s - own_s;
        if (ahead_s > (held ? std::min(own_s - held->time_s, 1.05 * period_s) : 0.55 * period_s)) break;
        if (held) period_s += 0.1 * (std::min(next->time_s - held->time_s, 4 * period_s) - period_s);
        skipped += !held_is_used && count_skipped ? 1 : 0;
        held = std::move(next);
        held_is_used = false;
        feed->pop();
    }
    if (!held || own_s - held->time_s > (next ? 1.05 : 0.55) * period_s) return nullptr;
    used += held_is_used ? 0 : 1;
    held_is_used = true;
    return held;
}

Aligner::Aligner(std::vector<Input> inputs) : frames_(inputs.size()) {
    for (Input& input : inputs) {
        const double period_s = 1 / input.source->info().frame_rate;
        lanes_.push_back({std::make_unique<Feed>(std::move(input.source)), input.offset_s, period_s});
    }
}

std::optional<double> Aligner::next_time() {
    for (Lane& lane : lanes_) {
        const double early_s = &lane == lanes_.data() ? 1e-6 : lane.period_s;
        while (lane.next_time().value_or(INFINITY) < floor_s_ - early_s) lane.feed->pop();
    }
    const std::optional<double> lead_s = lanes_[0].next_time();
    if (lead_s && *lead_s < time_s_ + 1.75 * period_s()) return lead_s;

    // Without the first camera, a moment needs two others.
    std::array<double, 2> soonest{INFINITY, INFINITY};
    for (Lane& lane : std::span(lanes_).subspan(1)) {
        soonest[1] = std::min(soonest[1], lane.next_time().value_or(INFINITY));
        if (soonest[1] < soonest[0]) std::swap(soonest[0], soonest[1]);
    }
    const double stand_in_s = std::max({soonest[1], time_s_ + period_s(), floor_s_});
    return stand_in_s < lead_s.value_or(INFINITY) - 0.75 * period_s() ? stand_in_s : lead_s;
}

void Aligner::advance() {
    time_s_ = next_time().value();
    for (std::size_t index = 0; index < lanes_.size(); ++index)
        frames_[index] = lanes_[index].frame_at(time_s_, !just_sought_);
    just_sought_ = false;
}

void Aligner::seek(double time_s) {
    for (Lane& lane : lanes_) {
        lane.feed->seek(std::max(time_s - lane.offset_s - lane.period_s, 0.0));
        lane.held.reset();
        lane.held_is_used = true;
        lane.period_s = 1 / lane.feed->info().frame_rate;
    }
    floor_s_ = time_s;
    time_s_ = -INFINITY;
    just_sought_ = true;
}

double Aligner::start_s() const {
    double start = INFINITY;
    for (const Lane& lane : lanes_) start = std::min(start, lane.offset_s);
    return start;
}

double Aligner::end_s() const {
    double end = time_s_;
    for (const Lane& lane : lanes_) end = std::max(end, lane.offset_s + lane.feed->info().duration_s - lane.period_s);
    return std::max(end, start_s());
}

}  // namespace vs
