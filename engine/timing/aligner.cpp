#include "engine/timing/aligner.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "engine/timing/late_start.hpp"
#include "engine/timing/stream.hpp"

namespace vs {
namespace {

/// Clocks that differ by less give the same time of day, as far as a tag can tell it.
constexpr double same_utc_s = 2;

/// A camera for which the scene has no offset gets the one that its own clock shows.
void settle_offsets(auto& streams) {
    std::vector<const SourceInfo*> peers;
    for (const auto& stream : streams) {
        if (stream.offset_s == 0) peers.push_back(&stream.info);
    }
    for (auto& stream : streams) {
        const std::optional<LateStart> late = stream.offset_s == 0 ? late_start_of(stream.info, peers) : std::nullopt;
        if (!late) continue;
        if (late->is_sure) {
            stream.offset_s = stream.info.late_s = late->seconds;
            stream.tell(fmt::format(
                "its numbers or times show that it starts late, so its time_offset is taken as {:.4f}", late->seconds));
        } else {
            stream.tell(
                fmt::format("its numbers or times start after the others'; if it did start late, set its "
                            "time_offset to {:.4f}",
                            late->seconds));
        }
    }
}

/// Among the exact clocks if there are any, one that most others agree with.
std::optional<std::size_t> choose_dated(const auto& streams) {
    const auto disagreeing = [&](const auto& one) {
        return std::ranges::count_if(streams, [&](const auto& other) {
            return other.info.utc_zero_s && other.info.utc_is_rough == one.info.utc_is_rough &&
                   std::abs(other.utc_zero_s() - one.utc_zero_s()) > same_utc_s;
        });
    };
    const auto best = std::ranges::min_element(streams, {}, [&](const auto& one) {
        return std::tuple(!one.info.utc_zero_s, one.info.utc_is_rough, disagreeing(one), one.rank());
    });
    if (best == streams.end() || !best->info.utc_zero_s) return std::nullopt;
    if (disagreeing(*best) > 0) best->tell("the cameras disagree on the time of day, and `utc` follows this one");
    return best - streams.begin();
}

}  // namespace

Aligner::Aligner(std::vector<Input> inputs) : frames_(inputs.size()), lags_s_(inputs.size()) {
    for (Input& input : inputs) {
        Stream& stream = streams_.emplace_back(Stream{nullptr, input.offset_s, std::move(input.camera), input.kind,
                                                      std::move(input.name), std::move(input.warn), input.rate});
        if (input.source) stream.file = std::make_unique<Prefetcher>(std::move(input.source));
        if (stream.file) stream.info = stream.file->info();
        if (stream.camera) {
            stream.info = stream.camera->info();
            timebase_ = stream.camera->timebase();
        }
        stream.restart();
    }
    settle_offsets(streams_);
    if (!is_live()) dated_ = choose_dated(streams_);
    const Stream* lead = choose_lead(
        [&](const Stream& stream) { return is_live() ? stream.camera != nullptr : stream.file != nullptr; });
    if (lead != nullptr) lead_ = static_cast<std::size_t>(lead - streams_.data());
    if (const std::optional<double> now_s = is_live() ? timebase_->now_s() : std::nullopt) {
        for (const Stream& stream : streams_) {
            if (stream.file) stream.file->seek(std::max(stream.own_time(*now_s) - 1, 0.0));
        }
    }
}

Aligner::~Aligner() = default;

const SourceInfo& Aligner::info(std::size_t camera) const {
    return streams_[camera].info;
}

std::uint64_t Aligner::used(std::size_t camera) const {
    return streams_[camera].used;
}

std::uint64_t Aligner::skipped(std::size_t camera) const {
    return streams_[camera].skipped;
}

bool Aligner::is_frozen(std::size_t camera) const {
    return streams_[camera].is_frozen;
}

std::uint64_t Aligner::freezes(std::size_t camera) const {
    return streams_[camera].repeats.outages();
}

double Aligner::period_s() const {
    return streams_.empty() ? 1 / SourceInfo().frame_rate : period_s(lead_);
}

double Aligner::period_s(std::size_t camera) const {
    return streams_[camera].period_s;
}

bool Aligner::has_sources() const {
    return !streams_.empty() && (is_live() || streams_[lead_].file);
}

const std::shared_ptr<LiveCamera>& Aligner::live_camera(std::size_t camera) const {
    return streams_[camera].camera;
}

std::optional<double> Aligner::next_time() {
    if (is_live()) return next_live_time();
    if (!has_sources()) return std::nullopt;
    for (Stream& stream : streams_) {
        while (stream.next_time().value_or(INFINITY) < floor_s_ - stream.period_s) stream.pop();
    }
    choose_lead_of_files();
    while (streams_[lead_].next_time().value_or(INFINITY) < floor_s_ - 1e-6) streams_[lead_].pop();
    const std::optional<double> lead_s = streams_[lead_].next_time();
    if (lead_s && *lead_s < std::max(time_s_ + 1.75 * period_s(), floor_s_ + 1.05 * period_s())) return lead_s;
    const std::optional<double> stand_in_s = stand_in_time();
    return stand_in_s.value_or(INFINITY) < lead_s.value_or(INFINITY) - 0.75 * period_s() ? stand_in_s : lead_s;
}

void Aligner::advance() {
    // What a camera filmed before the first moment did not fall between two.
    const bool has_begun = !just_sought_ && (is_live() || std::isfinite(time_s_));
    time_s_ = next_time().value();
    for (std::size_t index = 0; index < streams_.size(); ++index) {
        const FramePtr& frame = frames_[index] = streams_[index].frame_at(time_s_, has_begun);
        lags_s_[index] = frame ? streams_[index].scene_time(streams_[index].repeats.taken_s()) - time_s_ : 0;
    }
    just_sought_ = false;
    chosen_s_.reset();
}

void Aligner::read_on() {
    for (const Stream& stream : streams_) {
        if (stream.file) stream.file->read_on();
    }
}

void Aligner::leave_out_frozen(std::span<const double> speeds_px) {
    const auto is_judged = [&](std::size_t index) { return frames_[index] && streams_[index].kind == Kind::pictures; };
    Repeats::Witnesses witnesses;
    for (std::size_t index = 0; index < streams_.size(); ++index) {
        const Repeats& repeats = streams_[index].repeats;
        if (!is_judged(index) || !repeats.is_changing()) continue;
        ++witnesses.changing;
        witnesses.noisy += repeats.is_noisy() ? 1 : 0;
    }
    for (std::size_t index = 0; index < streams_.size(); ++index) {
        Stream& stream = streams_[index];
        const std::uint64_t outages = stream.repeats.outages();
        witnesses.speed_px = index < speeds_px.size() ? speeds_px[index] : 0;
        stream.is_frozen = is_judged(index) && stream.repeats.judge(witnesses, stream.period_s);
        if (!stream.is_frozen) continue;
        frames_[index] = nullptr;
        lags_s_[index] = 0;
        // A file may be played again and again.
        if (stream.repeats.outages() == outages || (outages > 0 && !stream.camera)) continue;
        stream.tell(fmt::format("its picture has frozen at {:.2f} s, and it sits out until that changes",
                                stream.scene_time(stream.repeats.first_s())));
    }
}

void Aligner::put(double time_s, std::span<const FramePtr> frames, std::span<const double> lags_s) {
    for (std::size_t index = 0; index < streams_.size(); ++index) {
        Stream& stream = streams_[index];
        if (std::isfinite(time_s_)) stream.note_interval(time_s - time_s_);
        frames_[index] = frames[index];
        lags_s_[index] = lags_s[index];
        if (frames[index] && stream.used++ == 0) stream.info.size = frames[index]->planes.size;
    }
    time_s_ = time_s;
}

void Aligner::seek(double time_s) {
    for (Stream& stream : streams_) {
        stream.restart();
        if (stream.file) stream.file->seek(std::max(stream.own_time(time_s) - stream.period_s, stream.info.start_s));
    }
    floor_s_ = time_s > start_s() ? time_s : -INFINITY;
    time_s_ = -INFINITY;
    just_sought_ = true;
}

double Aligner::moment_before(double time_s) {
    for (double back_s = 2 * period_s();; back_s *= 2) {
        seek(time_s - back_s);
        while (next_time().value_or(INFINITY) < time_s - 1e-6) advance();
        if (std::isfinite(time_s_)) return time_s_;
        if (time_s - back_s <= start_s()) return time_s;
    }
}

void Aligner::shift(std::size_t camera, double by_s) {
    streams_[camera].offset_s += by_s;
    streams_[camera].shift_s += by_s;
    // The lead's frames that now lie in the past make no moments.
    if (camera == lead_) floor_s_ = std::max(floor_s_, time_s_ + 0.5 * period_s());
}

void Aligner::set_clock(std::size_t camera, const CameraClock& clock, double shift_s) {
    const double offset_s = clock.offset_s + shift_s;
    streams_[camera].rate = clock.rate;
    streams_[camera].shift_s = shift_s;
    if (std::abs(std::exchange(streams_[camera].offset_s, offset_s) - offset_s) < 1e-9 || !is_live()) return;
    time_s_ = floor_s_ = -INFINITY;
    chosen_s_.reset();
}

std::optional<double> Aligner::utc_zero_s() const {
    if (is_live()) return timebase_->utc_zero_s();
    return dated_ ? std::optional(streams_[*dated_].utc_zero_s()) : std::nullopt;
}

double Aligner::start_s() const {
    double start = INFINITY;
    for (const Stream& stream : streams_) {
        const bool counts = is_live() ? stream.camera != nullptr : stream.file != nullptr;
        if (counts) start = std::min(start, stream.scene_time(stream.info.start_s));
    }
    return std::isfinite(start) ? start : 0;
}

double Aligner::end_s() const {
    double end = time_s_;
    for (const Stream& stream : streams_) {
        if (stream.file && !is_live()) end = std::max(end, stream.scene_time(stream.info.duration_s) - stream.period_s);
    }
    return std::max(end, start_s());
}

}  // namespace vs
