#pragma once

#include <vector>

#include "core/backend.hpp"

namespace vs {

class PeakFinder {
public:
    /// The most maxima that are examined in one frame.
    static constexpr std::size_t max_peaks = 4096;

    /// The strongest maxima above `floor`, strongest first. Valid until the next call.
    std::span<const Peak> find(Backend& backend, const Volume& volume, float floor = 0);

private:
    std::vector<Peak> peaks_ = std::vector<Peak>(4 * max_peaks);
};

}  // namespace vs
