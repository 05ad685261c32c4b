#include "engine/timing/clock_hand_over.hpp"

namespace vs {

void hand_over_delays(Processor& processor, Aligner& aligner) {
    constexpr double most_frames = 1.5;
    for (std::size_t camera = 0; camera < processor.rig().cameras.size() && aligner.has_sources(); ++camera) {
        const double delay_s = processor.follower().settled_delay_s(camera);
        if (std::abs(delay_s) < most_frames * aligner.period_s(camera)) continue;
        aligner.shift(camera, delay_s);
        processor.change_follower([&](Follower& follower) { follower.hand_over(camera); });
    }
}

}  // namespace vs
