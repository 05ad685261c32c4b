#include "engine/timing/clock_hand_over.hpp"

#include <algorithm>

namespace vs {

void hand_over_delays(Processor& processor, Aligner& aligner) {
    constexpr double most_frames = 2.5;
    const std::span<const double> delays_s = processor.follower().delays_s();
    if (!aligner.has_sources() || aligner.lead() >= delays_s.size()) return;
    // The lead's frames make the moments, and cannot be moved. Beyond the limit, its clock is taken to be right.
    const double most_s = most_frames * aligner.period_s();
    const double lead_s = delays_s[aligner.lead()];
    const double excess_s = lead_s - std::clamp(lead_s, -most_s, most_s);
    if (excess_s != 0) processor.change_follower([&](Follower& follower) { follower.delay_all(-excess_s); });
    for (std::size_t camera = 0; camera < delays_s.size(); ++camera) {
        const double apart_s = delays_s[camera] - delays_s[aligner.lead()];
        if (std::abs(apart_s) < most_frames * aligner.period_s(camera) || delays_s[camera] == 0) continue;
        aligner.shift(camera, apart_s);
        processor.change_follower([&](Follower& follower) { follower.hand_over(camera, apart_s); });
    }
}

}  // namespace vs
