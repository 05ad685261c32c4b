// A camera as the projection kernels see it: in grid coordinates, with its motion.
#pragma once

#include "core/geometry/lens.hpp"
#include "core/geometry/volume.hpp"
#include "core/stages/motion.hpp"
#include "core/terrain/ground_map.hpp"

namespace vs {

struct View {
    glm::vec3 eye{0};
    glm::vec3 right{0}, down{0}, forward{0};
    MotionMap motion;
    Lens lens;
    GroundMap ground;

    [[nodiscard]] VS_HD glm::vec3 to_camera(glm::vec3 at) const {
        const glm::vec3 offset = at - eye;
        return {inner(right, offset), inner(down, offset), inner(forward, offset)};
    }
    /// The width and height, in normalised coordinates, of a unit cube at depth 1 in direction `n`.
    [[nodiscard]] VS_HD glm::vec2 cube_width(glm::vec2 n) const {
        return {sum_abs(right - n.x * forward), sum_abs(down - n.y * forward)};
    }
};

/// A camera sees no voxel whose centre is nearer than this, in voxels.
inline constexpr float nearest_depth = 0.5F;

/// The box of pixels that a voxel covers.
struct Footprint {
    glm::vec2 centre{0};
    glm::vec2 reach{0};
};

/// False if the voxel whose centre is `point` in the camera's axes is not in the picture. A loop over voxels passes
/// the lens's `distorted` as a constant, which leaves it without a branch. It ignores the ground.
template <bool distorted>
VS_HD bool find_footprint(const View& view, glm::vec3 point, Footprint& footprint) {
    const Lens& lens = view.lens;
    const float inverse = reciprocal(greater(point.z, nearest_depth));
    const glm::vec2 n(point.x * inverse, point.y * inverse);
    glm::vec2 bent = n;
    float scale = 0.5F * inverse;
    bool seen = point.z > nearest_depth;
    if constexpr (distorted) {
        const float r2 = n.x * n.x + n.y * n.y;
        const float stretch = magnification(lens, r2);
        bent = distort(lens, n, r2, stretch);
        scale *= stretch;
        seen = seen && r2 <= lens.fold2;
    }
    footprint = {pixel_of_distorted(lens, bent), view.cube_width(n) * lens.focal * scale};
    return seen && in_image(lens, footprint.centre);
}

/// False too if the ground hides the voxel.
VS_HD bool find_footprint(const View& view, glm::vec3 point, Footprint& footprint) {
    return (view.lens.distorted ? find_footprint<true>(view, point, footprint)
                                : find_footprint<false>(view, point, footprint)) &&
           !view.ground.hides(footprint.centre, point.z);
}

/// For a voxel that a ray of the picture crosses, though its centre may lie just outside.
VS_HD bool is_behind_ground(const View& view, glm::ivec3 voxel) {
    if (view.ground.nearness == nullptr) return false;
    const glm::vec3 point = view.to_camera(glm::vec3(voxel) + 0.5F);
    Footprint footprint;
    return !find_footprint(view, point, footprint) && view.ground.hides(footprint.centre, point.z);
}

}  // namespace vs
