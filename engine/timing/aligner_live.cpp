// How the Aligner chooses moments from live cameras.
#include <algorithm>
#include <utility>

#include "engine/timing/stream.hpp"

namespace vs {
namespace {

constexpr double patience_s = 0.05;
/// When computing falls further behind than this, the oldest frames go.
constexpr double longest_backlog_s = 1;
/// Faster cameras do not wait for one with a longer period, as their own frames would grow stale.
constexpr double longest_awaited_period_s = 1.25;
/// The first moment waits this long for cameras that are still connecting.
constexpr double gathering_s = 0.75;
/// A camera has stalled once the others have waited this much longer for it than they did in the last one or two spans.
constexpr double stalled_s = 0.04, span_s = 30;

}  // namespace

bool Aligner::Stream::note_wait(double now_s, bool has_any_a_frame) {
    if (!span_start_s) span_start_s = now_s;
    if (now_s > *span_start_s + span_s) {
        longest_awaited_s = {0, longest_awaited_s[0]};
        span_start_s = now_s;
    }
    awaited_s += now_s - wanted_s.value_or(now_s);
    wanted_s = has_any_a_frame && !ahead ? std::optional(now_s) : std::nullopt;
    const double usual_s = std::max({period_s, delivery.burst_s, longest_awaited_s[0], longest_awaited_s[1]});
    return !ahead && awaited_s > usual_s + stalled_s;
}

bool Aligner::Stream::is_awaited(double time_s) const {
    return delivery.is_sending && delivery.reach_s + offset_s > time_s - longest_wait_s - period_s;
}

std::optional<LiveStatus> Aligner::live_status(std::size_t camera) const {
    const Stream& stream = streams_[camera];
    if (!stream.camera) return std::nullopt;
    LiveStatus status = stream.camera->status();
    status.dropped += stream.dropped;
    status.outages += stream.repeats.outages();
    if (stream.is_frozen && status.state == LiveStatus::State::live) {
        status.state = LiveStatus::State::lost;
        status.cause = "its picture has frozen";
    }
    return status;
}

std::optional<double> Aligner::next_live_time() {
    if (!chosen_s_) timebase_->wait(patience_s, [&] { return (chosen_s_ = choose_live_time()).has_value(); });
    return chosen_s_;
}

/// All cameras drop up to the same time, so that what is left still makes moments.
void Aligner::drop_stale_frames() {
    double reach_s = INFINITY;
    double slowest_s = period_s();  // moments come in bursts of this length, which are no backlog
    for (Stream& stream : streams_) {
        if (!stream.camera) continue;
        const double reached_s = std::exchange(stream.delivery, stream.camera->delivery()).reach_s;
        if (stream.delivery.reach_s != reached_s) {
            stream.longest_awaited_s[0] = std::max(stream.longest_awaited_s[0], std::exchange(stream.awaited_s, 0));
            stream.wanted_s.reset();
        }
        stream.period_s = stream.delivery.period_s;
        slowest_s = std::max(slowest_s, stream.delivery.burst_s);
        if (!stream.delivery.is_sending) continue;
        reach_s = std::min(reach_s, stream.delivery.reach_s + stream.offset_s + stream.period_s);
        slowest_s = std::max(slowest_s, stream.period_s);
    }
    if (std::isfinite(reach_s)) floor_s_ = std::max(floor_s_, reach_s - longest_backlog_s - slowest_s);
    for (Stream& stream : streams_) {
        if (!stream.camera) continue;
        const double stale_s = std::max({start_s(), floor_s_, time_s_}) - 0.55 * stream.period_s;
        for (; stream.next_time().value_or(INFINITY) < stale_s; ++stream.dropped) stream.pop();
        // These are too near the last moment to make one of their own.
        while (stream.next_time().value_or(INFINITY) < time_s_ + 0.4 * period_s()) stream.take(true);
    }
}

/// Nothing while a frame that could matter is still to come.
std::optional<double> Aligner::choose_live_time() {
    const auto is_connecting = [](const Stream& stream) {
        return stream.camera && stream.camera->status().state == LiveStatus::State::connecting;
    };
    if (!std::isfinite(time_s_) && timebase_->now_s().value_or(0) < gathering_s &&
        std::ranges::any_of(streams_, is_connecting))
        return std::nullopt;
    drop_stale_frames();

    // From here on only the frames that were just looked at count, as one that comes now may be stale.
    const auto next_of = [](const Stream& stream) {
        return stream.ahead ? stream.ahead->time_s + stream.offset_s : INFINITY;
    };
    double earliest_s = INFINITY;
    for (const Stream& stream : streams_) earliest_s = std::min(earliest_s, next_of(stream));
    // Waiting for a camera that has stalled would delay the tracks and events of two others.
    auto sending = std::ranges::count_if(streams_, [](const Stream& stream) { return stream.delivery.is_sending; });
    const double now_s = timebase_->clock().now_s();
    for (Stream& stream : streams_) {
        if (!stream.camera || !stream.note_wait(now_s, std::isfinite(earliest_s)) || sending <= 2) continue;
        sending -= std::exchange(stream.delivery.is_sending, false) ? 1 : 0;
    }
    if (!std::isfinite(earliest_s)) return std::nullopt;
    const Stream* lead = choose_lead([&](const Stream& stream) {
        return stream.ahead ? next_of(stream) <= earliest_s + 1.25 * stream.period_s : stream.is_awaited(earliest_s);
    });
    if (!lead->ahead) return std::nullopt;

    const double moment_s = next_of(*lead);
    bool is_complete = true;
    for (Stream& stream : streams_) {
        if (!stream.camera || &stream == lead) continue;
        while (stream.next_time().value_or(INFINITY) <= moment_s) stream.take(true);
        const bool has_nearest =
            stream.held && stream.held->time_s + stream.offset_s >= moment_s - 0.5 * stream.period_s;
        const bool is_too_slow = stream.period_s > std::max(longest_awaited_period_s, 2 * lead->period_s);
        is_complete = is_complete && (stream.ahead || has_nearest || is_too_slow || !stream.is_awaited(moment_s));
    }
    if (!is_complete) return std::nullopt;
    lead_ = static_cast<std::size_t>(lead - streams_.data());
    return moment_s;
}

}  // namespace vs
