// The spots that a maximum of the volume rests on, and a quick test that rules most ghosts out. Stray motion in three
// cameras lights a voxel by chance, but its rays then rarely pass within a pixel or two of each other.
#pragma once

#include <algorithm>
#include <span>

#include <glm/geometric.hpp>

#include "core/stages/view.hpp"
#include "track/history.hpp"

namespace vs {

inline constexpr float widest_reach_px = 16;

inline glm::vec3 middle_of_voxel(glm::vec3 at) {
    return glm::vec3(floorf(at.x), floorf(at.y), floorf(at.z)) + 0.5F;
}

/// False if the view does not see the voxel that holds `at`.
inline bool footprint_under(const View& view, glm::vec3 at, Footprint& footprint) {
    return find_footprint(view, view.to_camera(middle_of_voxel(at)), footprint);
}

/// How far a spot's ray may miss the point, in pixels: 2 for the calibration, and a quarter of its width.
inline float tolerance_px_of(const Observation& spot) {
    return 2 + 0.75F * spot.radius_px;
}

/// A spot counts as under tiles that are this near.
inline float reach_px_of(const Observation& spot) {
    return lesser(2 * spot.radius_px, widest_reach_px);
}

/// Of the spots under a footprint that no track has, the one that best balances strength against distance from its
/// middle; null if there is none.
inline const Spot* spot_under(const View& view, const Footprint& footprint, const Shot& shot) {
    // Only motion in these tiles has lit the voxel.
    const TileRect tiles = view.motion.tiles_around(footprint.centre, footprint.reach);
    const glm::vec2 half = 0.5F * glm::vec2((tiles.high - tiles.low) * tile_side);
    const glm::vec2 middle = glm::vec2(tiles.low * tile_side) - 0.5F + half;
    const Spot* best = nullptr;
    float most = 0;
    shot.grid.visit(middle, glm::length(half + widest_reach_px), [&](int index, glm::vec2 from_middle) {
        const float outside = greater(fabsf(from_middle.x) - half.x, fabsf(from_middle.y) - half.y);
        const Spot& spot = shot.spots[static_cast<std::size_t>(index)];
        if (outside > widest_reach_px || spot.owner != 0 || outside > reach_px_of(spot.seen)) return;
        const glm::vec2 off = (spot.seen.pixel - footprint.centre) / (footprint.reach + static_cast<float>(tile_side));
        const float merit = sqrtf(spot.seen.contrast) / (0.3F + off.x * off.x + off.y * off.y);
        if (merit <= most) return;
        most = merit;
        best = &spot;
    });
    return best;
}

/// A spot's ray, and the angle by which it may miss. With a negative angle, there is none.
struct Glimpse {
    glm::vec3 eye, direction;
    float tolerance;
};

inline Glimpse glimpse_of(const View& view, const Observation& spot) {
    glm::vec2 n;
    if (!unproject(view.lens, spot.pixel, n)) return {view.eye, view.forward, -1};
    const glm::vec3 along = view.to_grid(ray_of(view.lens, n));
    constexpr float rounding = 1e-5F;
    return {view.eye, along * reciprocal_root(inner(along, along)),
            tolerance_px_of(spot) / view.lens.focal.x + rounding};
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
    std::array<std::uint8_t, max_cameras> met{};
    int enough = 0;
    for (std::size_t one = 0; one < glimpses.size(); ++one) {
        for (std::size_t other = one + 1; other < glimpses.size(); ++other) {
            const std::uint8_t meets = may_meet(glimpses[one], glimpses[other]) ? 1 : 0;
            met[one] += meets;
            met[other] += meets;
        }
        if (met[one] + 1 >= needed && ++enough >= needed) return true;
    }
    return false;
}

}  // namespace vs
