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

/// How far a camera's ray may miss the point, in pixels: 2 for the calibration, and a quarter of the spot's width.
template <class Real>
VS_HD Real tolerance_px(Real radius_px) {
    return 2 + Real(0.75) * radius_px;
}

/// The ray to some motion, and the angle by which it may miss. With a negative angle, there is none.
struct Glimpse {
    glm::vec3 eye, direction;
    float tolerance;
};

/// A ray that is within its tolerance of every spot under the footprint. It is tight only where that is a lone point.
VS_HD Glimpse glimpse_of(const View& view, const Footprint& footprint) {
    constexpr int most_tiles = 144;
    const MotionMap& map = view.motion;
    const TileRect rect = map.tiles_around(footprint.centre, footprint.reach);
    if (map.sum(rect) == 0) return {view.eye, view.forward, -1};
    if (rect.area() > most_tiles) return {view.eye, view.forward, 2};
    glm::ivec2 low(INT32_MAX);
    glm::ivec2 high(0);
    for (int y = rect.low.y; y < rect.high.y; ++y) {
        for (int x = rect.low.x; x < rect.high.x; ++x) {
            if (map.tile(x, y) == 0) continue;
            low = {lesser(low.x, x), lesser(low.y, y)};
            high = {greater(high.x, x + 1), greater(high.y, y + 1)};
        }
    }
    const glm::vec2 half = 0.5F * tile_side * glm::vec2(high - low);
    glm::vec2 n;
    if (!unproject(view.lens, glm::vec2(low * tile_side) + half - 0.5F, n)) return {view.eye, view.forward, -1};
    const glm::vec3 along = view.to_grid(ray_of(view.lens, n));
    return {view.eye, along * reciprocal_root(inner(along, along)),
            tolerance_px(1.5F * sqrtf(half.x * half.x + half.y * half.y)) / view.lens.focal.x};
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
    virtual void screen(std::span<const View> views, std::span<const Peak> peaks, int min_cameras,
                        std::span<bool> may_be_real) = 0;
};

}  // namespace vs
