#include "engine/timing/live_upkeep.hpp"

#include <malloc.h>

namespace vs {

bool is_any_sending(const Aligner& aligner) {
    for (std::size_t camera = 0; camera < aligner.frames().size(); ++camera) {
        const std::optional<LiveStatus> status = aligner.live_status(camera);
        if (status && status->state == LiveStatus::State::live) return true;
    }
    return false;
}

void LiveUpkeep::note(const Aligner& aligner) {
    delays_s_.resize(aligner.frames().size());
    for (std::size_t camera = 0; camera < delays_s_.size(); ++camera) {
        if (const FramePtr& frame = aligner.frames()[camera])
            delays_s_[camera] = std::lerp(delays_s_[camera], *aligner.timebase()->now_s() - frame->time_s, 0.1);
    }
    // Each outage and backlog leaves holes in the heap, which the allocator would keep all night.
    constexpr double tidy_period_s = 1;
    if (std::abs(aligner.time_s() - tidied_s_) < tidy_period_s) return;
    tidied_s_ = aligner.time_s();
    malloc_trim(0);
}

}  // namespace vs
