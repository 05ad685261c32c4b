// What is done to a copy of the volume only so that it can be read. No result depends on it.
//
// Each pass has `reaches(brick)`, which is false where the brick stays dark, and `value_at(voxel)`.
#pragma once

#include <array>
#include <span>

#include "core/stages/view.hpp"

namespace vs {

/// Fills large bodies. Their motion is at their edges, so a camera has a voxel inside its outline if it sees motion to
/// the left of it, to the right, above and below. A body is what all cameras have inside, but for one side in one
/// camera, as an edge that stands still leaves a gap in the outline.
struct FillPass {
    /// How much brighter a body is than its consensus would be, so that it outshines the chance crossings around it.
    static constexpr float gain = 4;
    /// From so many cameras on, one may disagree on all sides, as something may be in its way.
    static constexpr int spare_from = 5;

    Volume from;
    const View* views = nullptr;
    int count = 0;
    float reach = 1;  ///< How far away the edges may be, in voxels.

    /// A body's edges light the bricks in and around it.
    [[nodiscard]] VS_HD bool reaches(int brick) const {
        const int around = reach > 3 * brick_side ? 2 : 1;
        const int side = 2 * around + 1;
        const glm::ivec3 corner = from.brick_corner(brick);
        for (int index = 0; index < side * side * side; ++index) {
            const glm::ivec3 voxel =
                corner + brick_side * (glm::ivec3(index % side, index / side % side, index / (side * side)) - around);
            if (from.contains(voxel) && from.lit[from.brick_of(voxel)] != 0) return true;
        }
        return false;
    }
    /// The motion in the weakest of four bars and in the next, for each pixel of the voxel's own.
    [[nodiscard]] VS_HD glm::vec2 enclosure(const View& view, const Footprint& footprint) const {
        const MotionMap& map = view.motion;
        const TileRect own = map.tiles_around(footprint.centre, 1.3F * footprint.reach);
        const TileRect far =
            map.tiles_around(footprint.centre, 1.3F * footprint.reach + view.lens.focal * (reach / footprint.depth));
        const std::uint32_t left = map.sum({{far.low.x, own.low.y}, own.high});
        const std::uint32_t right = map.sum({own.low, {far.high.x, own.high.y}});
        const std::uint32_t above = map.sum({{own.low.x, far.low.y}, own.high});
        const std::uint32_t below = map.sum({own.low, {own.high.x, far.high.y}});
        const std::uint32_t across = lesser(left, right);
        const std::uint32_t along = lesser(above, below);
        const std::uint32_t next = lesser(greater(across, along), lesser(greater(left, right), greater(above, below)));
        const auto pixels = static_cast<float>(own.area() * square(tile_side));
        return {static_cast<float>(lesser(across, along)) / pixels, static_cast<float>(next) / pixels};
    }
    [[nodiscard]] VS_HD float value_at(glm::ivec3 voxel) const {
        constexpr float faintest = 1.0F / 16;  // long bars gather some noise wherever they are
        const float own = from.at(voxel);
        glm::vec2 worst(INFINITY);  // the enclosure with the weakest bar of all
        float others = INFINITY;    // the weakest bar of the other cameras
        int seeing = 0;
        for (const View* view = views; view != views + count; ++view) {
            Footprint footprint;
            if (!find_footprint(*view, view->to_camera(glm::vec3(voxel) + 0.5F), footprint)) continue;
            ++seeing;
            const glm::vec2 bars = enclosure(*view, footprint);
            others = lesser(others, greater(worst.x, bars.x));
            if (bars.x < worst.x) worst = bars;
            if ((count < spare_from ? lesser(others, worst.y) : others) < faintest) return own;
        }
        const float inside = seeing < spare_from ? lesser(others, worst.y) : others;
        if (seeing < 2 || inside < faintest) return own;
        return greater(own, gain * inside * static_cast<float>(seeing * square(seeing)) / 8);
    }
};

/// A tint says whose rays a voxel has. 0 is nobody's, as in what has faded.
inline constexpr int camera_tints = 8;
inline constexpr int tint_of_several = camera_tints + 1;

VS_HD int tint_of_camera(int camera) {
    return 1 + camera % camera_tints;
}

/// The tint takes the lowest four bits that a half float keeps, which changes the value by up to 1.6 %.
VS_HD float tinted(float value, int tint) {
    return float_of((bits_of(clamped(value, 0x1p-10F, 6e4F)) & ~0x1FFFFU) | static_cast<std::uint32_t>(tint) << 13U);
}

/// Copies a volume of rays, and tints it.
struct TintPass {
    Volume from;
    const View* views = nullptr;
    int count = 0;
    std::array<std::uint8_t, max_cameras> tints{};  ///< Of each view.

    [[nodiscard]] VS_HD bool reaches(int brick) const { return from.lit[brick] != 0; }
    [[nodiscard]] VS_HD int tint_at(glm::ivec3 voxel) const {
        int tint = 0;
        for (int index = 0; index < count; ++index) {
            const View& view = views[index];
            Footprint footprint;
            if (find_footprint(view, view.to_camera(glm::vec3(voxel) + 0.5F), footprint) &&
                view.motion.sum(view.motion.tiles_around(footprint.centre, footprint.reach)) != 0)
                tint = tint == 0 ? tints[static_cast<std::size_t>(index)] : tint_of_several;
        }
        return tint;
    }
    [[nodiscard]] VS_HD float value_at(glm::ivec3 voxel) const {
        const float value = from.at(voxel);
        return value > 0 ? tinted(value, tint_at(voxel)) : 0;
    }
};

/// Returns whether the voxel is lit.
template <class Pass>
VS_HD bool write_slot(const Pass& pass, const Volume& to, int brick, int slot) {
    const glm::ivec3 voxel = to.brick_corner(brick) + slot_voxel(slot);
    const float value = to.contains(voxel) ? pass.value_at(voxel) : 0;
    to.brick_values(brick)[slot] = value;
    return value > 0;
}

/// The largest value within two voxels of one, which may lie outside. Several threads may each take every `step`th.
VS_HD float brightest_near(const Volume& volume, glm::ivec3 middle, int first = 0, int step = 1) {
    float largest = 0;
    for (int index = first; index < 125; index += step) {
        const glm::ivec3 voxel = middle + glm::ivec3(index % 5, index / 5 % 5, index / 25) - 2;
        if (volume.contains(voxel)) largest = greater(largest, volume.at(voxel));
    }
    return largest;
}

class ShowKernels {
public:
    static constexpr std::size_t most_measured = 64;

    virtual ~ShowKernels() = default;

    virtual void fill(const FillPass& pass, const Volume& to) = 0;
    virtual void tint(const TintPass& pass, const Volume& to) = 0;
    /// brightest_near() for each of `voxels`, which are the host's, and of which there are from 1 to `most_measured`.
    virtual void start_measuring(const Volume& volume, std::span<const glm::ivec3> voxels) = 0;
    /// Waits for that, and not for what was started since. The values are the caller's until the next start.
    virtual std::span<float> finish_measuring() = 0;
};

}  // namespace vs
