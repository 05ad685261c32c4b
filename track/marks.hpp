// The spots that a maximum of the volume rests on, and a quick test that rules most ghosts out. Stray motion in three
// cameras lights a voxel by chance, but its rays then rarely pass within a pixel or two of each other.
#pragma once

#include <algorithm>
#include <span>

#include "core/stages/view.hpp"

namespace vs {

/// False if the view does not see the voxel that holds `at`.
inline bool footprint_under(const View& view, glm::vec3 at, Footprint& footprint) {
    return find_footprint(view, view.to_camera(glm::vec3(floorf(at.x), floorf(at.y), floorf(at.z)) + 0.5F), footprint);
}

/// A spot that a maximum may rest on.
struct Mark {
    glm::vec2 pixel{0};
    float radius_px = 0, contrast = 0;
    int spot = 0;  ///< Its index in its picture.

    /// How far its ray may miss the point, in pixels: 2 for the calibration, and a quarter of its width.
    [[nodiscard]] float tolerance_px() const { return 2 + 0.75F * radius_px; }
};

/// The mark under a footprint that best balances strength against distance from its middle; null if there is none.
/// `marks` go from the top of the picture down.
inline const Mark* mark_under(const View& view, const Footprint& footprint, std::span<const Mark> marks) {
    constexpr float widest_px = 16;
    // Only motion in these tiles has lit the voxel.
    const TileRect tiles = view.motion.tiles_around(footprint.centre, footprint.reach);
    const glm::vec2 low = glm::vec2(tiles.low * tile_side) - 0.5F;
    const glm::vec2 high = glm::vec2(tiles.high * tile_side) - 0.5F;
    const auto first =
        std::ranges::partition_point(marks, [&](const Mark& mark) { return mark.pixel.y < low.y - widest_px; });
    const Mark* best = nullptr;
    float most = 0;
    for (auto mark = first; mark != marks.end() && mark->pixel.y <= high.y + widest_px; ++mark) {
        const glm::vec2 at = mark->pixel;
        const float outside = greater(greater(low.x - at.x, at.x - high.x), greater(low.y - at.y, at.y - high.y));
        if (outside > lesser(2 * mark->radius_px, widest_px)) continue;
        const glm::vec2 off = (at - footprint.centre) / (footprint.reach + static_cast<float>(tile_side));
        const float merit = sqrtf(mark->contrast) / (0.3F + off.x * off.x + off.y * off.y);
        if (merit <= most) continue;
        most = merit;
        best = &*mark;
    }
    return best;
}

/// A mark's ray, and the angle by which it may miss. With a negative angle, there is none.
struct Glimpse {
    glm::vec3 eye, direction;
    float tolerance;
};

inline Glimpse glimpse_of(const View& view, const Mark* mark) {
    glm::vec2 n;
    if (mark == nullptr || !unproject(view.lens, mark->pixel, n)) return {view.eye, view.forward, -1};
    const glm::vec3 along = view.to_grid(ray_of(view.lens, n));
    constexpr float rounding = 1e-5F;
    return {view.eye, along * reciprocal_root(inner(along, along)),
            mark->tolerance_px() / view.lens.focal.x + rounding};
}

/// True if any point is within the tolerance of both rays, and for few others. Rays that meet lie in one plane with
/// the line between the eyes, and turning them changes the volume that the three span by no more than this allows.
inline bool may_meet(const Glimpse& a, const Glimpse& b) {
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

/// False if no `needed` of the rays can pass one point.
inline bool may_agree(std::span<const Glimpse> glimpses, int needed) {
    if (std::ssize(glimpses) < needed) return false;
    const auto meets_enough = [&](const Glimpse& one) {
        return std::ranges::count_if(glimpses, [&](const Glimpse& other) { return may_meet(one, other); }) >= needed;
    };
    return std::ranges::count_if(glimpses, meets_enough) >= needed;
}

}  // namespace vs
