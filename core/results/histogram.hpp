#pragma once

#include <array>

#include "core/base/hd.hpp"

namespace vs {

/// Counts of the lit voxels. There are eight bins of equal width in each octave from 2^-10 to 2^22, and the first
/// and last take what lies beyond.
struct Histogram {
    static constexpr int bins = 256;
    std::array<std::uint32_t, bins> counts{};
    float at_targets = 0;  ///< The value of the brighter targets that are being tracked; 0 if there are none.

    [[nodiscard]] VS_HD static int bin_of(float value) {
        return clamped(static_cast<int>(bits_of(value) >> 20U) - (127 - 10) * 8, 0, bins - 1);
    }
    [[nodiscard]] static float edge(int bin) { return std::ldexp(1 + static_cast<float>(bin % 8) / 8, bin / 8 - 10); }
};

}  // namespace vs
