// The maxima of the volume, and a quick test that rules most ghosts out. Stray motion in
// three cameras lights a voxel by chance, but its rays then rarely pass within a pixel or two of each other.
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

/// False if the view does not see the voxel that holds `at`.
VS_HD bool footprint_under(const View& view, glm::vec3 at, Footprint& footprint) {
    return find_footprint(view, view.to_camera(glm::vec3(floorf(at.x), floorf(at.y), floorf(at.z)) + 0.5F), footprint);
}

/// A spot that a maximum may rest on.
struct Mark {
    glm::vec2 pixel{0};
    float radius_px = 0, contrast = 0;
    int spot = 0;  ///< Its index in its picture.

    /// How far its ray may miss the point, in pixels: 2 for the calibration, and a quarter of its width.
    [[nodiscard]] VS_HD float tolerance_px() const { return 2 + 0.75F * radius_px; }
};

/// Every view's marks in one list, each view's from the top of the picture down.
struct MarkEnds {
    int of_view[max_cameras + 1] = {};  // NOLINT(modernize-avoid-c-arrays): the device has no std::array
};

/// The mark under a footprint that best balances strength against distance from its middle; null if there is none.
VS_HD const Mark* mark_under(const View& view, const Footprint& footprint, const Mark* begin, const Mark* end) {
    constexpr float widest_px = 16;
    // Only motion in these tiles has lit the voxel.
    const TileRect tiles = view.motion.tiles_around(footprint.centre, footprint.reach);
    const glm::vec2 low = glm::vec2(tiles.low * tile_side) - 0.5F;
    const glm::vec2 high = glm::vec2(tiles.high * tile_side) - 0.5F;
    for (const Mark* above = end; begin < above;) {
        const Mark* middle = begin + (above - begin) / 2;
        if (middle->pixel.y < low.y - widest_px)
            begin = middle + 1;
        else
            above = middle;
    }
    const Mark* best = nullptr;
    float most = 0;
    for (const Mark* mark = begin; mark < end && mark->pixel.y <= high.y + widest_px; ++mark) {
        const glm::vec2 at = mark->pixel;
        const float outside = greater(greater(low.x - at.x, at.x - high.x), greater(low.y - at.y, at.y - high.y));
        if (outside > lesser(2 * mark->radius_px, widest_px)) continue;
        const glm::vec2 off = (at - footprint.centre) / (footprint.reach + static_cast<float>(tile_side));
        const float merit = sqrtf(mark->contrast) / (0.3F + off.x * off.x + off.y * off.y);
        if (merit <= most) continue;
        most = merit;
        best = mark;
    }
    return best;
}

/// A mark's ray, and the angle by which it may miss. With a negative angle, there is none.
struct Glimpse {
    glm::vec3 eye, direction;
    float tolerance;
};

VS_HD Glimpse glimpse_of(const View& view, const Mark* mark) {
    glm::vec2 n;
    if (mark == nullptr || !unproject(view.lens, mark->pixel, n)) return {view.eye, view.forward, -1};
    const glm::vec3 along = view.to_grid(ray_of(view.lens, n));
    constexpr float rounding = 1e-5F;
    return {view.eye, along * reciprocal_root(inner(along, along)),
            mark->tolerance_px() / view.lens.focal.x + rounding};
}

/// True if any point is within the tolerance of both rays, and for few others. Rays that meet lie in one plane with
/// the line between the eyes, and turning them changes the volume that the three span by no more than this allows.
VS_HD bool may_meet(const Glimpse& a, const Glimpse& b) {
    if (a.tolerance < 0 || b.tolerance < 0) return false;
    const glm::vec3 base = b.eye - a.eye;
    const auto across = [&](glm::vec3 v) {
        return glm::vec3(v.y * base.z - v.z * base.y, v.z * base.x - v.x * base.z, v.x * base.y - v.y * base.x);
    };
    const auto length = [](glm::vec3 v) { return sqrtf(inner(v, v)); };
    const glm::vec3 normal = across(a.direction);
    return fabsf(inner(normal, b.direction)) <=
           a.tolerance * length(across(b.direction)) + b.tolerance * (length(normal) + a.tolerance * length(base));
}

/// How many of `count` rays the one at `index` may meet, itself included.
VS_HD int count_met(const Glimpse* glimpses, int count, int index) {
    int met = 0;
    for (int other = 0; other < count; ++other) met += may_meet(glimpses[index], glimpses[other]) ? 1 : 0;
    return met;
}

class PeakKernels {
public:
    virtual ~PeakKernels() = default;

    /// Returns how many maxima are above `floor`, and stores as many as fit, in no order.
    virtual std::size_t find(const Volume& volume, float floor, std::span<Peak> peaks) = 0;
    /// May clear the flags of maxima whose spots cannot agree, to spare the host from examining them.
    virtual void screen(std::span<const View> views, std::span<const Peak> peaks, std::span<const Mark> marks,
                        const MarkEnds& ends, int min_cameras, std::span<bool> may_be_real) = 0;
};

}  // namespace vs
