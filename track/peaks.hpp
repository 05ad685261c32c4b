#pragma once

#include "core/backend/backend.hpp"
#include "core/stages/peaks.hpp"

namespace vs {

class PeakFinder {
public:
    /// The most maxima that are examined in one frame.
    static constexpr std::size_t max_peaks = 4096;

    /// The volume may change before finish(), if it is the backend that changes it.
    static void start(Backend& backend, const Volume& volume) { backend.peaks().start(volume, 0, max_peaks); }
    /// The maxima in no order. PeakKernels says which are kept of too many. Valid until the next start().
    std::span<Peak> finish(Backend& backend);
    /// Both, with the strongest first.
    std::span<const Peak> find(Backend& backend, const Volume& volume);
    /// How many more there were at the last call.
    [[nodiscard]] std::size_t left_out() const { return left_out_; }

private:
    std::size_t left_out_ = 0;
};

}  // namespace vs
