// What is asked about a maximum of the volume, and a quick test that rules most ghosts out. Stray motion in three
// cameras lights a voxel by chance, but its rays then rarely pass within a pixel or two of each other.
#pragma once

#include "core/stages/spots.hpp"
#include "core/stages/view.hpp"

namespace vs {

/// The width in a picture of a target of `size` voxels, at `point` in the camera's axes.
VS_HD float width_px(const View& view, glm::vec3 point, float size) {
    return size * view.lens.focal.x / point.z;
}

/// The search under the voxel that holds `at`. False if the view does not see it.
VS_HD bool query_under(const View& view, int index, glm::vec3 at, float size, SpotQuery& query) {
    const glm::vec3 point = view.to_camera(glm::vec3(floorf(at.x), floorf(at.y), floorf(at.z)) + 0.5F);
    Footprint footprint;
    if (!find_footprint(view, point, footprint)) return false;
    query = {index, view.motion.tiles_around(footprint.centre, footprint.reach), width_px(view, point, size),
             footprint.centre, footprint.reach.x + 1};
    return true;
}

/// How far a camera's ray may miss the point, in pixels: 2 for the calibration, and a quarter of the spot's width.
template <class Real>
VS_HD Real tolerance_px(const Observation& spot) {
    return 2 + Real(0.75) * spot.radius_px;
}

/// A spot's ray, and the angle by which it may miss. With a negative angle, there is none.
struct Glimpse {
    glm::vec3 eye, direction;
    float tolerance;
};

VS_HD Glimpse glimpse_of(const View& view, const Observation& spot) {
    glm::vec2 n;
    if (spot.contrast == 0 || !unproject(view.lens, spot.pixel, n)) return {view.eye, view.forward, -1};
    const glm::vec3 along = n.x * view.right + n.y * view.down + view.forward;
    constexpr float rounding = 1e-5F;
    return {view.eye, along * reciprocal_root(inner(along, along)),
            tolerance_px<float>(spot) / view.lens.focal.x + rounding};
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

}  // namespace vs
