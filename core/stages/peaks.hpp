// The maxima of the volume.
#pragma once

#include <span>

#include "core/stages/view.hpp"

namespace vs {

/// A local maximum, in grid coordinates.
struct Peak {
    glm::vec3 at{0};
    float value = 0;
    int place = 0;  ///< How many maxima of its brick are stronger.
};

/// No two maxima touch.
inline constexpr int most_peaks_a_brick = brick_voxels / 8;

/// Of equal ones, the first in z, y, x order.
VS_HD bool is_stronger(const Peak& a, const Peak& b) {
    if (a.value != b.value) return a.value > b.value;
    return a.at.z != b.at.z ? a.at.z < b.at.z : (a.at.y != b.at.y ? a.at.y < b.at.y : a.at.x < b.at.x);
}

/// One of the `count` maxima of a brick, with its place among them.
VS_HD Peak with_place(const Peak* peaks, int count, int index) {
    Peak peak = peaks[index];
    for (int other = 0; other < count; ++other) peak.place += is_stronger(peaks[other], peak) ? 1 : 0;
    return peak;
}

/// Where a parabola through a maximum and its two neighbours along `step` peaks, relative to the maximum.
template <class Voxels>
VS_HD float peak_offset(const Voxels& volume, glm::ivec3 voxel, glm::ivec3 step) {
    if (!volume.contains(voxel - step) || !volume.contains(voxel + step)) return 0;
    const float before = volume.at(voxel - step);
    const float after = volume.at(voxel + step);
    const float bend = 2 * volume.at(voxel) - before - after;
    // Beside an equal neighbour the top is on their common face, which would count as the neighbour's voxel.
    return bend > 0 ? lesser(0.5F * (after - before) / bend, 0.499F) : 0;
}

/// Whether `voxel`, which holds `value`, is a maximum among its 26 neighbours. Of equal neighbours the first in
/// z, y, x order wins, so a plateau counts once. `volume` is a Volume, or holds that part of one.
template <class Voxels>
VS_HD bool find_peak(const Voxels& volume, glm::ivec3 voxel, float value, Peak& peak) {
#ifdef __CUDA_ARCH__
#pragma unroll
#endif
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

class PeakKernels {
public:
    virtual ~PeakKernels() = default;

    struct Found {
        /// Those that were wanted and perhaps others, in no order. The caller may reorder them.
        std::span<Peak> peaks;
        std::size_t count = 0;  ///< Of all.
    };

    /// Looks for the maxima above `floor`. Of more than `wanted`, each brick's strongest goes before any brick's next,
    /// so that a large, bright thing cannot crowd out a small one.
    virtual void start(const Volume& volume, float floor, std::size_t wanted) = 0;
    /// Waits for that, and not for what was started since. Valid until the next start().
    virtual Found finish() = 0;
};

}  // namespace vs
