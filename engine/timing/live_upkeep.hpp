#pragma once

#include "engine/timing/aligner.hpp"

namespace vs {

/// Whether any live camera's frames are arriving.
bool is_any_sending(const Aligner& aligner);

/// What a live run does after each moment, so that it can be watched and can go on all night.
class LiveUpkeep {
public:
    void note(const Aligner& aligner);
    /// From a camera's frame to the end of its computing, lately.
    [[nodiscard]] double delay_s(std::size_t camera) const { return camera < delays_s_.size() ? delays_s_[camera] : 0; }

private:
    std::vector<double> delays_s_;
    double tidied_s_ = 0;
};

}  // namespace vs
