// Whose frames make the Aligner's moments.
#include <algorithm>

#include "engine/timing/stream.hpp"

namespace vs {
namespace {

/// A few intervals measure a period only roughly, so cameras within this factor count as running at one pace.
constexpr double same_pace = 1.4;
constexpr double shortest_absence_s = 2;

}  // namespace

Aligner::Stream* Aligner::choose_lead(const std::function<bool(Stream&)>& may_lead) {
    const auto is_camera = [&](Stream& stream) { return stream.kind != Kind::cloud && may_lead(stream); };
    const bool has_camera = std::ranges::any_of(streams_, is_camera);
    const auto is_candidate = [&](Stream& stream) { return has_camera ? is_camera(stream) : may_lead(stream); };
    const auto rate_of = [](const Stream& stream) {
        return stream.camera ? 1 / stream.period_s : stream.info.frame_rate;
    };
    double top_rate = 0;
    for (Stream& stream : streams_) top_rate = is_candidate(stream) ? std::max(top_rate, rate_of(stream)) : top_rate;
    Stream* lead = nullptr;
    for (Stream& stream : streams_) {
        // Rates that were measured by arrivals are rough.
        const double least_rate = (stream.camera || stream.info.is_recording ? 0.9 : 0.98) * top_rate;
        if (is_candidate(stream) && rate_of(stream) >= least_rate && (lead == nullptr || stream.rank() < lead->rank()))
            lead = &stream;
    }
    return lead;
}

/// A stated rate may be wrong, a camera may slow down at dusk, and the fastest may be away while slower ones go on.
void Aligner::choose_lead_of_files() {
    const bool wants_cloud = streams_[lead_].kind == Kind::cloud;
    const auto next_of = [&](Stream& stream) {
        return (stream.kind == Kind::cloud) == wants_cloud ? stream.next_time().value_or(INFINITY) : INFINITY;
    };
    double soonest_s = INFINITY;
    for (Stream& stream : streams_) soonest_s = std::min(soonest_s, next_of(stream));
    if (!std::isfinite(soonest_s)) return;
    double shortest_s = INFINITY;
    for (Stream& stream : streams_) {
        if (next_of(stream) <= soonest_s + std::max(shortest_absence_s, 2 * stream.period_s))
            shortest_s = std::min(shortest_s, stream.period_s);
    }
    // One that is away may keep the lead, if the others can keep its pace.
    const Stream* lead = choose_lead([&](const Stream& stream) {
        return stream.file && stream.period_s <= shortest_s * same_pace && stream.period_s >= shortest_s / same_pace;
    });
    if (lead != nullptr) lead_ = static_cast<std::size_t>(lead - streams_.data());
}

/// Without the lead, a moment needs a new frame, and two cameras or one that measures depth.
std::optional<double> Aligner::stand_in_time() {
    const auto next_of = [&](Stream& stream) {
        const double next_s = &stream == &streams_[lead_] ? INFINITY : stream.next_time().value_or(INFINITY);
        // After a seek, a stream may still hold one frame from before the goal, which must not make a moment.
        return next_s < floor_s_ - 1e-6 ? next_s + stream.period_s : next_s;
    };
    double new_s = INFINITY;
    double shortest_s = INFINITY;
    for (Stream& stream : streams_) {
        new_s = std::min(new_s, next_of(stream));
        if (std::isfinite(next_of(stream))) shortest_s = std::min(shortest_s, stream.period_s);
    }
    std::array<double, 2> soonest{INFINITY, INFINITY};
    for (Stream& stream : streams_) {
        double from_s = next_of(stream);
        // A slower camera's frame serves all the moments around it.
        if (stream.period_s > shortest_s * same_pace) {
            const double reach_s = 0.55 * stream.period_s;
            const bool serves = stream.held && new_s <= stream.scene_time(stream.held->time_s) + reach_s;
            from_s = serves ? new_s : from_s - reach_s;
        }
        for (int votes = stream.kind == Kind::depth ? 2 : 1; votes > 0; --votes) {
            soonest[1] = std::min(soonest[1], from_s);
            if (soonest[1] < soonest[0]) std::swap(soonest[0], soonest[1]);
        }
    }
    if (!std::isfinite(soonest[1])) return std::nullopt;
    return std::max({soonest[1], new_s, time_s_ + period_s(), floor_s_});
}

}  // namespace vs
