// Consensus projection: each voxel looks up its footprint in every camera, and lights where enough agree.
// Bricks, then cells, are tested whole first. Those tests only ever discard voxels that would have been dark.
#pragma once

#include <span>

#include "core/base/camera_set.hpp"
#include "core/stages/view.hpp"

namespace vs {

/// How many of the `seeing` cameras must agree. A negative `min_cameras` is automatic: chance crossings of three rays
/// grow with the cube of the cameras, so twelve or more need a third of their number.
VS_HD int cameras_needed(int seeing, int min_cameras) {
    return clamped(seeing, 2, min_cameras < 0 ? greater(seeing / 3, 3) : min_cameras);
}

/// What one camera has to do with a cube of voxels.
struct Sight {
    bool some = false;    ///< It may see some of them.
    bool all = false;     ///< It surely sees every one.
    bool moving = false;  ///< There may be motion in a footprint.
};

/// Whether a cube lies wholly on the positive side of the plane through the eye with the normal `axis`.
VS_HD bool beyond_plane(glm::vec3 axis, glm::vec3 offset, float half) {
    return inner(axis, offset) > half * sum_abs(axis);
}

/// Whether a cube that is too near to project lies wholly beside a pinhole's picture.
VS_HD bool is_beside_pinhole(const View& view, glm::vec3 offset, float half) {
    const Lens& lens = view.lens;
    return beyond_plane(view.right - lens.high.x * view.forward, offset, half) ||
           beyond_plane(lens.low.x * view.forward - view.right, offset, half) ||
           beyond_plane(view.down - lens.high.y * view.forward, offset, half) ||
           beyond_plane(lens.low.y * view.forward - view.down, offset, half);
}

/// The same for a fisheye, and a ball around `point` in the camera's axes.
VS_HD bool is_behind_fisheye(const Lens& lens, glm::vec3 point, float radius) {
    const float widest2 = square(greater(-lens.low.x, lens.high.x)) + square(greater(-lens.low.y, lens.high.y));
    const float angle = atan2f(sqrtf(square(point.x) + square(point.y)), point.z);
    const float gap = greater(sqrtf(inner(point, point)) - radius, 0.0F);
    return (angle - sqrtf(lesser(widest2, lens.rim2))) * gap > radius;
}

/// Whether there may be motion in `rect`. A tall one is widened to every fourth row of the table, which leaves a
/// quarter as much for the cache to hold.
VS_HD bool may_hold_motion(const MotionMap& map, TileRect rect) {
    if (rect.high.y - rect.low.y >= 16) {
        rect.low.y &= ~3;
        rect.high.y = lesser((rect.high.y + 3) & ~3, map.tile_count.y);
    }
    return map.sum(rect) != 0;
}

/// The sight of the `side`^3 voxels that start at `corner`. `may_move(rect)` must hold where there is motion.
/// For a fisheye the cube counts as the ball around it, as neither depth nor a direction at depth 1 changes by more
/// than a point moves.
template <LensKind kind, class MayMove>
VS_HD Sight sight_through(const View& view, glm::ivec3 corner, int side, const MayMove& may_move) {
    constexpr bool is_ball = kind == LensKind::fisheye;
    constexpr float diagonal = 1.7321F;
    const Lens& lens = view.lens;
    const float half = 0.5F * static_cast<float>(side - 1);  // to the outermost voxel centres
    const glm::vec3 middle = glm::vec3(corner) + (half + 0.5F);
    const glm::vec3 point = view.to_camera(middle);
    const float depth = is_ball ? fisheye_depth(point) : point.z;
    const float thickness = is_ball ? diagonal : sum_abs(view.forward);
    const float nearest = depth - half * thickness;
    if (depth + half * thickness <= nearest_depth) return {};
    if (nearest < 2 * half) {
        const bool outside = is_ball ? is_behind_fisheye(lens, point, half * diagonal)
                                     : is_beside_pinhole(view, middle - view.eye, half);
        return {!outside, false, !outside};
    }

    const float inverse = reciprocal(nearest);
    const glm::vec2 n = glm::vec2(point.x, point.y) * reciprocal(depth);
    const glm::vec2 width = is_ball ? glm::vec2(diagonal) : view.cube_width(n, view.forward);
    const glm::vec2 spread = width * (half * inverse);
    const glm::vec2 low(greater(n.x - spread.x, lens.low.x), greater(n.y - spread.y, lens.low.y));
    const glm::vec2 high(lesser(n.x + spread.x, lens.high.x), lesser(n.y + spread.y, lens.high.y));
    if (low.x > high.x || low.y > high.y) return {};

    // No direction in the box lands further from its middle than the lens's steepest slopes allow.
    const glm::vec2 box = 0.5F * (high - low);
    const glm::vec2 pixel = pixel_of(lens, within_fold(lens, low + box));
    const glm::vec2 reach(lens.slope_u.x * box.x + lens.slope_u.y * box.y + 0.5F,
                          lens.slope_v.x * box.x + lens.slope_v.y * box.y + 0.5F);
    const glm::vec2 voxel = (width + spread * thickness) * glm::vec2(lens.slope_u.x, lens.slope_v.y) * (0.5F * inverse);
    const bool uncut =
        low.x > lens.low.x && low.y > lens.low.y && high.x < lens.high.x && high.y < lens.high.y &&
        square(fabsf(n.x) + spread.x) + square(fabsf(n.y) + spread.y) < (is_ball ? lens.rim2 : lens.fold2);
    return {true, uncut && in_image(lens, pixel - reach) && in_image(lens, pixel + reach),
            may_move(view.motion.tiles_around(pixel, reach + voxel))};
}

template <class MayMove>
VS_HD Sight sight_of_cube(const View& view, glm::ivec3 corner, int side, const MayMove& may_move) {
    return is_fisheye(view.lens) ? sight_through<LensKind::fisheye>(view, corner, side, may_move)
                                 : sight_through<LensKind::pinhole>(view, corner, side, may_move);
}

/// Asks a camera's own table.
struct InMap {
    const MotionMap& map;

    VS_HD bool operator()(TileRect rect) const { return may_hold_motion(map, rect); }
};

VS_HD Sight sight_of_cube(const View& view, glm::ivec3 corner, int side) {
    return sight_of_cube(view, corner, side, InMap{view.motion});
}

/// Sets of cameras, by their Sight of a cube.
template <class Set>
struct Sights {
    Set some, all, moving;

    VS_HD void add(int camera, Sight sight) {
        some.add_if(sight.some, camera);
        all.add_if(sight.all, camera);
        moving.add_if(sight.moving, camera);
    }
    /// The cameras that each voxel has to ask. The others either see none of the cube, or all of it and no motion.
    [[nodiscard]] VS_HD Set to_ask() const { return moving | (some & ~all); }
    [[nodiscard]] VS_HD int still() const { return (all & ~moving).count(); }
    [[nodiscard]] VS_HD bool may_light(int min_cameras) const {
        return moving.count() >= cameras_needed(all.count(), min_cameras);
    }
};

/// One voxel's votes, from the cameras of a `Set`.
template <class Set>
struct BasicTally {
    /// A word holds what few cameras can give.
    using Sum = std::conditional_t<std::is_same_v<Set, FewCameraSet>, std::uint32_t, float>;

    int seeing = 0;
    int agreeing = 0;
    /// A sum of logarithms. A float's bits serve as its logarithm: they follow log2 in straight pieces, cost nothing
    /// and invert exactly.
    Sum evidence = 0;

    /// `sum` is the motion in a footprint of `tiles` tiles.
    VS_HD void add(std::uint32_t sum, int tiles) {
        ++seeing;
        agreeing += sum != 0 ? 1 : 0;
        const float per_tile = static_cast<float>(sum) * reciprocal(static_cast<float>(tiles));
        evidence += static_cast<Sum>(static_cast<int>(bits_of(1 + per_tile) - bits_of(1)));
    }
    VS_HD void ask(const View& view, glm::vec3 point) {
        Footprint footprint;
        if (!find_footprint(view, point, footprint)) return;
        const TileRect rect = view.motion.tiles_around(footprint.centre, footprint.reach);
        add(view.motion.sum(rect), rect.area());
    }
    /// The geometric mean of the cameras' motion per pixel, so that one that sees little pulls it far down, times
    /// the cube of half the number that agree, as few agree by chance. Two cameras with motion m give m.
    [[nodiscard]] VS_HD float value(int min_cameras) const {
        const auto mean_bits =
            static_cast<int>(static_cast<float>(evidence) * reciprocal(static_cast<float>(greater(seeing, 1))));
        const float per_tile = greater(float_of(bits_of(1) + static_cast<std::uint32_t>(mean_bits)) - 1, 1e-6F);
        const float value = per_tile * static_cast<float>(agreeing * square(agreeing)) / (8 * square(tile_side));
        return agreeing < cameras_needed(seeing, min_cameras) ? 0 : value;
    }
};

using Tally = BasicTally<CameraSet>;

// Over terrain, a camera from which the ground hides a voxel has no vote on it.

/// The ground may hide any camera that sees no motion, so only those that do can rule a cube out.
VS_HD bool may_light_over_ground(const View* views, int count, glm::ivec3 corner, int side) {
    int moving = 0;
    for (int camera = 0; camera < count; ++camera) moving += sight_of_cube(views[camera], corner, side).moving ? 1 : 0;
    return moving >= 2;
}

VS_HD float value_over_ground(const View* views, int count, int min_cameras, glm::ivec3 voxel) {
    Tally tally;
    for (const View* view = views; view != views + count; ++view)
        tally.ask(*view, view->to_camera(glm::vec3(voxel) + 0.5F));
    return tally.value(min_cameras);
}

class ConsensusKernels {
public:
    virtual ~ConsensusKernels() = default;

    virtual void project(std::span<const View> views, int min_cameras, const Volume& volume) = 0;
    /// For views with ground maps. It is apart so that scenes without pay nothing.
    virtual void project_over_ground(std::span<const View> views, int min_cameras, const Volume& volume) = 0;
};

}  // namespace vs
