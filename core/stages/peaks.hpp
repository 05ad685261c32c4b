// The maxima of the volume.
#pragma once

#include <span>

#include "core/stages/view.hpp"

namespace vs {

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
    // Beside an equal neighbour the top is on their common face, which would count as the neighbour's voxel.
    return bend > 0 ? lesser(0.5F * (after - before) / bend, 0.499F) : 0;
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

class PeakKernels {
public:
    virtual ~PeakKernels() = default;

    /// Returns how many maxima are above `floor`, and stores as many as fit, in no order.
    virtual std::size_t find(const Volume& volume, float floor, std::span<Peak> peaks) = 0;
};

}  // namespace vs
