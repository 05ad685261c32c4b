// Repeatable randomness for the demo's pictures.
#pragma once

#include <vector>

#include "core/base/hd.hpp"

namespace vs::demo {

/// Mixes bits so that consecutive values give unrelated results.
constexpr std::uint32_t scramble(std::uint32_t value) {
    for (int round = 0; round < 3; ++round) value = (value ^ (value >> 15U)) * 0x9E3779B1U + 1U;
    return value ^ (value >> 16U);
}

/// From 0 to 1.
constexpr float random_share(std::uint32_t seed) {
    return static_cast<float>(scramble(seed) >> 8U) / (1U << 24U);
}

/// Fractal noise with mean 0 and deviation 1, as a table that tiles the plane. Its largest features are 1 across.
class Fractal {
public:
    /// The one table that the whole landscape draws on, made on first use.
    static const Fractal& shared();

    [[nodiscard]] float operator()(glm::vec2 at) const {
        // The bias makes truncation round down.
        const glm::vec2 texel = at * (static_cast<float>(side) / period) + static_cast<float>(16 * side);
        const glm::ivec2 whole(texel);
        const glm::vec2 part = texel - glm::vec2(whole);
        const float* top = &values_[(whole.y & (side - 1)) * pitch + (whole.x & (side - 1))];
        const float upper = top[0] + part.x * (top[1] - top[0]);
        const float lower = top[pitch] + part.x * (top[pitch + 1] - top[pitch]);
        return upper + part.y * (lower - upper);
    }

private:
    static constexpr int side = 512;
    static constexpr int pitch = side + 1;  ///< The first row and column are repeated, so lookups never wrap.
    static constexpr int period = 8;

    Fractal();
    void add_octave(int cells, float weight);

    std::vector<float> values_;
};

}  // namespace vs::demo
