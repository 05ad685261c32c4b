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
    /// A vector in the camera's axes, in the grid's.
    [[nodiscard]] VS_HD glm::vec3 to_grid(glm::vec3 local) const {
        return local.x * right + local.y * down + local.z * forward;
    }
    /// The width and height, in normalised coordinates, of a unit cube at depth 1 in direction `n`. `deeper` is the
    /// gradient of depth there, which for a pinhole is `forward`.
    [[nodiscard]] VS_HD glm::vec2 cube_width(glm::vec2 n, glm::vec3 deeper) const {
        return {sum_abs(right - n.x * deeper), sum_abs(down - n.y * deeper)};
    }
};

/// A camera sees no voxel whose centre has less depth than this, in voxels.
inline constexpr float nearest_depth = 0.5F;

/// The box of pixels that a voxel covers.
struct Footprint {
    glm::vec2 centre{0};
    glm::vec2 reach{0};
    float depth = 0;
};

/// What a lens takes to compute. A loop over voxels has it as a constant, which leaves the loop without a branch.
enum class Optics : std::uint8_t { plain, distorted, fisheye };

/// False if the voxel whose centre is `point` in the camera's axes is not in the picture. It ignores the ground.
template <Optics optics>
VS_HD bool find_footprint(const View& view, glm::vec3 point, Footprint& footprint) {
    const Lens& lens = view.lens;
    const float depth = optics == Optics::fisheye ? fisheye_depth(point) : point.z;
    const float inverse = reciprocal(greater(depth, nearest_depth));
    const glm::vec2 n(point.x * inverse, point.y * inverse);
    glm::vec2 bent = n;
    float scale = 0.5F * inverse;
    bool seen = depth > nearest_depth;
    if constexpr (optics != Optics::plain) {
        const float r2 = n.x * n.x + n.y * n.y;
        const float stretch = magnification(lens, r2);
        bent = distort(lens, n, r2, stretch);
        scale *= stretch;
        seen &= r2 <= lens.rim2;
    }
    const glm::vec3 deeper =
        optics == Optics::fisheye ? view.to_grid(fisheye_depth_gradient(point, depth, n)) : view.forward;
    footprint = {pixel_of_distorted(lens, bent), view.cube_width(n, deeper) * lens.focal * scale, depth};
    return seen && in_image(lens, footprint.centre);
}

/// For any lens.
VS_HD bool is_in_picture(const View& view, glm::vec3 point, Footprint& footprint) {
    if (!view.lens.distorted) return find_footprint<Optics::plain>(view, point, footprint);
    return is_fisheye(view.lens) ? find_footprint<Optics::fisheye>(view, point, footprint)
                                 : find_footprint<Optics::distorted>(view, point, footprint);
}

/// False too if the ground hides the voxel.
VS_HD bool find_footprint(const View& view, glm::vec3 point, Footprint& footprint) {
    return is_in_picture(view, point, footprint) && !view.ground.hides(footprint.centre, footprint.depth);
}

/// For a voxel that a ray of the picture crosses, though its centre may lie just outside.
VS_HD bool is_behind_ground(const View& view, glm::ivec3 voxel) {
    if (view.ground.nearness == nullptr) return false;
    Footprint footprint;
    is_in_picture(view, view.to_camera(glm::vec3(voxel) + 0.5F), footprint);
    return view.ground.hides(footprint.centre, footprint.depth);
}

}  // namespace vs
