// What happens to one voxel after projection: blur, decay, the histogram and the search for maxima.
#pragma once

#include <array>

#include "core/settings.hpp"

namespace vs {

/// One pass of a separable Gaussian blur.
struct BlurPass {
    static constexpr int max_radius = static_cast<int>(3 * max_blur_sigma);

    int axis = 0;
    int radius = 0;
    std::array<float, max_radius + 1> weights{};  ///< By distance; not normalised.

    BlurPass(double sigma, int along) : axis(along), radius(lesser(static_cast<int>(3 * sigma), max_radius)) {
        for (int tap = 0; tap <= radius; ++tap) {
            weights[static_cast<std::size_t>(tap)] = static_cast<float>(std::exp(-0.5 * square(tap / sigma)));
        }
    }
    [[nodiscard]] VS_HD float weight(int tap) const { return weights[static_cast<std::size_t>(tap < 0 ? -tap : tap)]; }
    [[nodiscard]] VS_HD glm::ivec3 unit() const { return {axis == 0, axis == 1, axis == 2}; }
    [[nodiscard]] VS_HD int along(glm::ivec3 v) const { return axis == 0 ? v.x : (axis == 1 ? v.y : v.z); }
};

/// Whether the pass carries light from anywhere into `brick`.
VS_HD bool blur_reaches(const Volume& from, const BlurPass& pass, int brick) {
    const int place = pass.along(from.brick_place(brick));
    const int stride = pass.along({1, from.bricks.x, from.bricks.x * from.bricks.y});
    const int reach = divide_up(pass.radius, brick_side);
    const int last = lesser(reach, pass.along(from.bricks) - 1 - place);
    for (int step = greater(-reach, -place); step <= last; ++step) {
        if (from.lit[brick + step * stride] != 0) return true;
    }
    return false;
}

/// The blurred values of the eight voxels of a brick that run along the pass's axis from `start`.
/// Weights are renormalised where the kernel overhangs the volume.
VS_HD std::array<float, brick_side> blur_line(const Volume& from, const BlurPass& pass, glm::ivec3 start) {
    std::array<float, brick_side> sums{};
    std::array<float, brick_side> totals{};
    if (!from.contains(start)) return sums;
    const int first = pass.along(start);
    const int length = pass.along(from.size) - first;
    const int end = lesser(brick_side + pass.radius, length);
    for (int source = greater(-pass.radius, -first); source < end; ++source) {
        const float value = from.at(start + source * pass.unit());
        for (std::size_t i = 0; i < brick_side; ++i) {
            const int tap = source - static_cast<int>(i);
            const float weight = tap < -pass.radius || tap > pass.radius ? 0 : pass.weight(tap);
            sums[i] += weight * value;
            totals[i] += weight;
        }
    }
    for (std::size_t i = 0; i < brick_side; ++i) {
        sums[i] = static_cast<int>(i) < length ? sums[i] * reciprocal(totals[i]) : 0;
    }
    return sums;
}

/// Where line number `line` (of 64) of a brick starts, relative to the brick.
VS_HD glm::ivec3 blur_line_start(const BlurPass& pass, int line) {
    const int a = line & 7;
    const int b = line >> 3;
    return pass.axis == 0 ? glm::ivec3(0, a, b) : (pass.axis == 1 ? glm::ivec3(a, 0, b) : glm::ivec3(a, b, 0));
}

/// Trails end at this value, so that their bricks go dark again.
inline constexpr float faintest_trail = 1.0F / 256;

/// A voxel shows the present or its faded past, whichever is brighter.
VS_HD float faded(float present, float past, float keep) {
    const float trail = past * keep;
    return greater(present, trail < faintest_trail ? 0.0F : trail);
}

/// Counts of the lit voxels. There are eight bins of equal width in each octave from 2^-10 to 2^22, and the first
/// and last take what lies beyond.
struct Histogram {
    static constexpr int bins = 256;
    std::array<std::uint32_t, bins> counts{};

    [[nodiscard]] VS_HD static int bin_of(float value) {
        return clamped(static_cast<int>(bits_of(value) >> 20U) - (127 - 10) * 8, 0, bins - 1);
    }
    [[nodiscard]] static float edge(int bin) { return std::ldexp(1 + static_cast<float>(bin % 8) / 8, bin / 8 - 10); }
};

/// A local maximum, in grid coordinates.
struct Peak {
    glm::vec3 at{0};
    float value = 0;
};

/// Where a parabola through a maximum and its two neighbours along `step` peaks, relative to the maximum.
VS_HD float peak_offset(const Volume& volume, glm::ivec3 voxel, glm::ivec3 step) {
    if (!volume.contains(voxel - step) || !volume.contains(voxel + step)) return 0;
    const float before = volume.at(voxel - step);
    const float after = volume.at(voxel + step);
    const float bend = 2 * volume.at(voxel) - before - after;
    return bend > 0 ? 0.5F * (after - before) / bend : 0;
}

/// Whether `voxel`, which holds `value`, is a maximum among its 26 neighbours. Of equal neighbours the first in
/// z, y, x order wins, so a plateau counts once.
VS_HD bool find_peak(const Volume& volume, glm::ivec3 voxel, float value, Peak& peak) {
    for (int index = 0; index < 27; ++index) {
        // Starts at the neighbours in the same layer, which are the likeliest to be in cache.
        const int order = index < 9 ? index + 9 : (index < 18 ? index - 9 : index);
        const glm::ivec3 other = voxel + glm::ivec3(order % 3 - 1, order / 3 % 3 - 1, order / 9 - 1);
        if (order == 13 || !volume.contains(other)) continue;
        const float rival = volume.at(other);
        if (rival > value || (rival == value && order < 13)) return false;
    }
    const glm::vec3 offset(peak_offset(volume, voxel, {1, 0, 0}), peak_offset(volume, voxel, {0, 1, 0}),
                           peak_offset(volume, voxel, {0, 0, 1}));
    peak = {glm::vec3(voxel) + 0.5F + offset, value};
    return true;
}

}  // namespace vs
