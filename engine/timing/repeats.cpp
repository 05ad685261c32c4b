#include "engine/timing/repeats.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "core/pictures/change.hpp"

namespace vs {
namespace {

/// Compression alters a copy by up to this many of 255 levels. A target that can be detected has twice the contrast.
constexpr double slight_levels = 4;
/// Noise changes more than the first share of the samples, and compression less than the second in a quiet camera.
constexpr double noisy_share = 0.1, quiet_share = 0.01;
constexpr int enough_noisiness = 8, enough_signs_of_life = 5;
/// Any recorder may repeat a picture for the first time, and one that has shown the habit for the second.
constexpr double brief_repeat_s = 0.11, longest_habit_s = 0.26;
/// A keyframe alters a frozen picture, so an outage is over only when the pictures have gone on changing for this long.
constexpr double recovery_s = 0.5;

/// Nothing if the two cannot be compared.
std::optional<Change> change_of(const Frame& before, const Frame& after, std::uint64_t enough) {
    const Planes& a = before.planes;
    const Planes& b = after.planes;
    // Frames without points look alike, and each is still a new one.
    if (after.points) return std::nullopt;
    if (a.luma == nullptr || a.size != b.size || a.sample_bytes != b.sample_bytes) return std::nullopt;
    if (!before.on_device && !after.on_device) return change_between(a, b, enough);
    if (before.fingerprint == 0) return std::nullopt;
    if (before.fingerprint == after.fingerprint) return Change();
    return before.fingerprint == after.compared_with ? std::optional(after.change) : std::nullopt;
}

}  // namespace

void Repeats::note(const Frame* before, const Frame& after, double period_s) {
    last_s_ = after.time_s;
    is_in_outage_ = is_in_outage_ && before != nullptr && first_s_ - frozen_s_ < recovery_s + 2 * period_s;

    const Levels& levels = after.planes.levels;
    const auto slight = static_cast<std::uint64_t>(std::ceil(slight_levels * (levels.bright - levels.dark) / 255));
    if (const std::optional<Change> change = before != nullptr ? change_of(*before, after, slight) : std::nullopt) {
        const double share = changed_share(*change, after.planes.size);
        const bool is_marked = change->peak > slight;
        const bool is_stirring = is_marked || share > (is_noisy() ? usual_share_ / 2 : quiet_share);
        // An encoder with bits to spare touches up a frozen picture now and then.
        const bool is_touched_up = !std::exchange(was_stirring_, is_stirring) && is_in_outage_ && !is_marked;
        if (!is_stirring || is_touched_up) return;
        learn(share, is_marked, last_s_ - first_s_, period_s);
    }
    first_s_ = last_s_;
    speed_px_ = 0;
}

void Repeats::learn(double share, bool is_marked, double interval_s, double period_s) {
    if (interval_s > std::max(longest_habit_s, 1.5 * period_s)) {
        // Keyframes alone look like noise too, but they do not follow each other.
        if (!is_in_outage_) noisiness_ = std::max(noisiness_ - 2, 0);
        return;
    }
    std::shift_left(intervals_s_.begin(), intervals_s_.end(), 1);
    intervals_s_.back() = interval_s;
    if (share > noisy_share) usual_share_ = std::lerp(usual_share_, share, noisiness_ == 0 ? 1 : 0.25);
    noisiness_ = std::clamp(noisiness_ + (share > noisy_share ? 1 : -2), 0, 2 * enough_noisiness);
    if (is_marked || is_noisy()) signs_of_life_ = std::min(signs_of_life_ + 1, enough_signs_of_life);
}

bool Repeats::judge(const Witnesses& witnesses, double period_s) {
    if (is_changing()) return false;
    speed_px_ = std::max(speed_px_, witnesses.speed_px);
    if (!is_in_outage_) {
        // Good compression leaves no noise either, so a still picture alone proves nothing.
        const bool misses_a_target = witnesses.changing > 0 && speed_px_ * period_s > 0.4 && speed_px_ * held_s() > 2;
        const bool has_never_lived =
            signs_of_life_ < enough_signs_of_life && witnesses.noisy >= 2 && held_s() > longest_habit_s;
        if (held_s() <= longest_filling_s() || !(is_noisy() || misses_a_target || has_never_lived)) return false;
        is_in_outage_ = true;
        ++outages_;
    }
    if (held_s() < usual_interval_s() - period_s / 2) return false;
    frozen_s_ = last_s_;
    return true;
}

double Repeats::taken_s() const {
    return held_s() <= (is_noisy() ? longest_filling_s() : brief_repeat_s) ? first_s_ : last_s_;
}

bool Repeats::is_noisy() const {
    return noisiness_ >= enough_noisiness;
}

double Repeats::usual_interval_s() const {
    std::array sorted = intervals_s_;
    std::ranges::sort(sorted);
    return sorted[sorted.size() / 2];
}

double Repeats::longest_filling_s() const {
    return std::max(brief_repeat_s, 1.25 * usual_interval_s());
}

}  // namespace vs
