#include "engine/health/watch_log.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "core/results/track.hpp"
#include "engine/sensors/sensor.hpp"
#include "io/export/tracks.hpp"

namespace vs {
namespace {

/// A switch is over sooner than the first two, so it gives no finding. A lapse has ended after the third.
constexpr double rig_lasting_s = 2, camera_lasting_s = 3, recovery_s = 1;
constexpr std::size_t most_stretches = 8;

struct Words {
    const char *name, *cause, *of_camera;
};

const Words& words_for(Lapse lapse) {
    static constexpr auto all = std::to_array<Words>({
        {"none", "", ""},
        {"no_frames", "too few cameras with frames", ""},
        {"frozen", "frozen pictures", ""},
        {"clutter", "too much motion, such as snow, rain or noise",
         "too much moves in its picture, such as snow, rain or noise"},
        {"switched", "a switch of exposure or of an infrared filter",
         "its whole picture keeps changing, as when its exposure or its infrared filter switches"},
        {"veiled", "fog, darkness or something on the lens",
         "fog, darkness or something on its lens hides what it showed"},
    });
    return all[static_cast<std::size_t>(lapse)];
}

template <class Weights>
Lapse heaviest(const Weights& by_cause) {
    return static_cast<Lapse>(std::ranges::max_element(by_cause) - by_cause.begin());
}

}  // namespace

Lapse lapse_of(Blindness blindness) {
    constexpr std::array lapses{Lapse::none, Lapse::clutter, Lapse::switched, Lapse::veiled};
    return lapses[static_cast<std::size_t>(blindness)];
}

const char* name_of(Lapse lapse) {
    return words_for(lapse).name;
}

const char* describe(Lapse lapse) {
    return words_for(lapse).cause;
}

Finding blinded_finding(std::optional<std::size_t> camera, Lapse lapse) {
    return {Finding::Severity::warning, camera,
            camera ? fmt::format("it cannot help to find targets for now: {}", words_for(lapse).of_camera)
                   : fmt::format("nothing is being watched, because of {}", describe(lapse)),
            Finding::Kind::blinded};
}

Lapse WatchLog::lapse_of(std::span<const Eye> eyes) {
    std::array<int, static_cast<std::size_t>(Lapse::veiled) + 1> counts{};
    for (const Eye& eye : eyes) {
        if (eye.has_depth && eye.lapse == Lapse::none) return Lapse::none;
        ++counts[static_cast<std::size_t>(eye.lapse)];
    }
    if (counts[0] >= 2) return Lapse::none;
    counts[0] = -1;
    return heaviest(counts);
}

void WatchLog::Spell::add(Lapse lapse, double duration_s, double lasting_s) {
    if (lapse == Lapse::none) {
        clear_s += duration_s;
        if (clear_s >= recovery_s) *this = {};
        return;
    }
    clear_s = 0;
    lapsed_s += duration_s;
    // A switch may come as a long lapse ends, and is not its cause.
    if (lapsed_s >= lasting_s && (lasting == Lapse::none || lapse != Lapse::switched)) lasting = lapse;
}

/// A track outlives a few missing frames.
double WatchLog::gap_before(double time_s, double period_s) const {
    const double pause_s = time_s - last_s_.value_or(time_s);
    return pause_s > std::max(0.5, 3.5 * period_s) ? pause_s - period_s : 0;
}

double WatchLog::step_to(double time_s, double period_s) const {
    return last_s_ && time_s > *last_s_ ? time_s - *last_s_ - gap_before(time_s, period_s) : period_s;
}

void WatchLog::note(Lapse lapse, double end_s, double duration_s) {
    rig_.add(lapse, duration_s, rig_lasting_s);
    if (lapse == Lapse::none) return;
    unwatched_s_ += duration_s;
    if (stretches_.empty() || std::abs(end_s - duration_s - stretches_.back().end_s) > same_moment_s) {
        if (stretches_.size() == most_stretches) {
            stretches_.erase(std::ranges::min_element(stretches_, {}, &Stretch::length_s));
            ++left_out_;
        }
        stretches_.push_back({end_s - duration_s});
    }
    stretches_.back().end_s = end_s;
    stretches_.back().by_cause_s[static_cast<std::size_t>(lapse)] += duration_s;
}

void WatchLog::add(double time_s, double period_s, std::span<const Eye> eyes) {
    const double step_s = step_to(time_s, period_s);
    if (const double gap_s = gap_before(time_s, period_s); gap_s > 0) note(Lapse::no_frames, time_s - step_s, gap_s);
    note(lapse_of(eyes), time_s, step_s);
    cameras_.resize(eyes.size());
    for (std::size_t camera = 0; camera < eyes.size(); ++camera) {
        // One that has no frames has warnings of its own.
        const Lapse lapse = eyes[camera].lapse;
        const bool is_blind = lapse != Lapse::no_frames && lapse != Lapse::frozen;
        cameras_[camera].add(is_blind ? lapse : Lapse::none, step_s, camera_lasting_s);
    }
    last_s_ = time_s;
    period_s_ = period_s;
}

void WatchLog::end_at(double time_s) {
    if (!last_s_ || !is_gap(time_s - *last_s_, period_s_)) return;
    note(Lapse::no_frames, time_s, time_s - *last_s_);
    last_s_ = time_s;
}

double WatchLog::unwatched_s(double time_s, double period_s, bool is_watched) const {
    if (last_s_ && time_s <= *last_s_) return unwatched_s_;
    return unwatched_s_ + gap_before(time_s, period_s) + (is_watched ? 0 : step_to(time_s, period_s));
}

Lapse WatchLog::lasting(std::size_t camera) const {
    return camera < cameras_.size() ? cameras_[camera].lasting : Lapse::none;
}

std::string WatchLog::summary(std::optional<double> utc_zero_s) const {
    // Videos of one length often differ by a frame.
    if (unwatched_s_ <= 1.5 * period_s_) return {};
    std::vector<std::string> parts;
    for (const Stretch& stretch : stretches_) {
        const std::string when =
            utc_zero_s ? fmt::format("{:.1f} s from {}", stretch.length_s(), iso_8601(*utc_zero_s + stretch.start_s))
                       : fmt::format("{:.2f} to {:.2f} s", stretch.start_s + period_s_, stretch.end_s + period_s_);
        parts.push_back(fmt::format("{} ({})", when, describe(heaviest(stretch.by_cause_s))));
    }
    if (left_out_ > 0) parts.push_back(fmt::format("and {} more", left_out_));
    return fmt::format("not watched for {:.{}f} s: {}", unwatched_s_, unwatched_s_ < 1 ? 2 : 1, fmt::join(parts, "; "));
}

}  // namespace vs
