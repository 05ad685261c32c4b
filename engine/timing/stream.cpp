#include "engine/timing/stream.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

namespace vs {

FramePtr Aligner::Stream::peek() {
    if (file) return file->peek();
    if (camera && !ahead) {
        ahead = camera->take();
        if (ahead && info.size.x == 0) info = camera->info();
    }
    return ahead;
}

void Aligner::Stream::pop() {
    file ? file->pop() : ahead.reset();
}

void Aligner::Stream::take(bool count_skipped) {
    FramePtr next = peek();
    if (held && file) note_interval(next->time_s - held->time_s);
    skipped += !held_is_used && count_skipped ? 1 : 0;
    repeats.note(kind == Kind::pictures ? held.get() : nullptr, *next, period_s);
    held = std::move(next);
    held_is_used = false;
    pop();
}

void Aligner::Stream::restart() {
    held.reset();
    held_is_used = true;
    period_s = 1 / info.frame_rate;
    intervals_s.fill(period_s);
}

void Aligner::Stream::note_interval(double interval_s) {
    std::shift_left(intervals_s.begin(), intervals_s.end(), 1);
    intervals_s.back() = interval_s;
    std::array sorted = intervals_s;
    std::sort(sorted.begin(), sorted.end());
    period_s = sorted[sorted.size() / 2];
}

std::optional<double> Aligner::Stream::next_time() {
    const FramePtr frame = peek();
    return frame ? std::optional(scene_time(frame->time_s)) : std::nullopt;
}

double Aligner::Stream::utc_zero_s() const {
    // A recording's offsets correct its cameras' delays, and its time 0 is that of the live scene.
    return info.utc_zero_s.value_or(0) - (info.is_recording ? 0 : offset_s - shift_s);
}

void Aligner::Stream::tell(const std::string& what) const {
    if (warn) warn(fmt::format("camera \"{}\": {}", name, what));
}

FramePtr Aligner::Stream::frame_at(double time_s, bool count_skipped) {
    const double own_s = own_time(time_s);
    FramePtr next;
    // A frame at the very moment cannot be bettered, so there is no need to wait for the one after it.
    while (!(held && held->time_s >= own_s - 1e-9) && (next = peek())) {
        const double ahead_s = next->time_s - own_s;
        // A near tie, as at a dropped frame with rounded stamps, goes to the earlier frame: the next has its own
        // moment.
        const double behind_s = held ? own_s - held->time_s : 0;
        const double margin_s = behind_s > 0.9 * period_s ? 0.1 * period_s : 0;
        if (ahead_s > (held ? std::min(behind_s - margin_s, 1.05 * period_s) : 0.55 * period_s)) break;
        take(count_skipped);
    }
    if (!held || own_s - held->time_s > (next ? 1.05 : 0.55) * period_s) return nullptr;
    used += held_is_used ? 0 : 1;
    held_is_used = true;
    return held;
}

}  // namespace vs
