#include "engine/timing/live_upkeep.hpp"

#include <malloc.h>

namespace vs {

bool is_any_sending(const Aligner& aligner) {
    for (std::size_t lane = 0; lane < aligner.frames().size(); ++lane) {
        const std::optional<LiveStatus> status = aligner.live_status(lane);
        if (status && status->state == LiveStatus::State::live) return true;
    }
    return false;
}

void LiveUpkeep::note(const Aligner& aligner) {
    delays_s_.resize(aligner.frames().size());
    for (std::size_t lane = 0; lane < delays_s_.size(); ++lane) {
        if (const FramePtr& frame = aligner.frames()[lane])
            delays_s_[lane] = std::lerp(delays_s_[lane], *aligner.timebase()->now_s() - frame->time_s, 0.1);
    }
    // Each outage and backlog leaves holes in the heap, which the allocator would keep all night.
    constexpr double tidy_period_s = 1;
    if (std::abs(aligner.time_s() - tidied_s_) < tidy_period_s) return;
    tidied_s_ = aligner.time_s();
    malloc_trim(0);
}

}  // namespace vs
