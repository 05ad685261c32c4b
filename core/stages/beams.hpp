// Ray projection for many neighbouring rays at once. The rays that cross a voxel are exactly the pixels inside its
// outline, so the voxel can sum them from running sums along the picture's rows: two loads a row, where walking takes
// a step for each pixel.
//
// A picture is cut into patches, and a patch into beams. A beam is so small that any lens maps it as a pinhole would,
// which keeps the sides of outlines straight, and that attenuation is linear over a voxel's face. It is swept through
// the grid slab by slab. Where no beam is small enough, or few pixels move, the rays are walked.
#pragma once

#include <array>
#include <type_traits>

#include "core/stages/view.hpp"

namespace vs {

inline constexpr int patch_rows = 32;
/// The side of the smallest beam, in tiles.
inline constexpr int least_beam_side = 2;

/// A box of voxels, without `high`.
struct VoxelBox {
    glm::ivec3 low{0}, high{0};

    [[nodiscard]] VS_HD int count() const {
        return greater(high.x - low.x, 0) * greater(high.y - low.y, 0) * greater(high.z - low.z, 0);
    }
};

/// The rays of a rectangle of pixels, in the grid's axes.
struct Beam {
    glm::ivec2 corner{0}, size{0};  ///< In pixels, and whole tiles.
    glm::vec3 first{0}, across{0}, down{0};

    /// Of the pixel this far from the corner. Its length is not 1.
    [[nodiscard]] VS_HD glm::vec3 ray(glm::vec2 offset) const { return first + offset.x * across + offset.y * down; }
    /// Corners 0 to 3, in reading order.
    [[nodiscard]] VS_HD glm::vec2 offset_of_corner(int index) const {
        return glm::vec2((size - 1) * glm::ivec2(index & 1, index >> 1));
    }
};

/// The voxels of a box that a beam may cross, in slabs across the axis that it follows most closely.
class Sweep {
public:
    Sweep() = default;
    VS_HD Sweep(const Beam& beam, glm::vec3 eye, const VoxelBox& box) : eye_(eye), box_(box) {
        const glm::vec3 middle = beam.ray(0.5F * beam.offset_of_corner(3));
        const glm::vec3 size(fabsf(middle.x), fabsf(middle.y), fabsf(middle.z));
        axis_ = size.x >= size.y && size.x >= size.z ? 0 : (size.y >= size.z ? 1 : 2);
        is_rising_ = along(middle) > 0;
        for (int corner = 0; corner < 4; ++corner) {
            const glm::vec3 ray = beam.ray(beam.offset_of_corner(corner));
            const glm::vec3 slope = ray * reciprocal(fabsf(along(ray)));
            least_ = {lesser(least_.x, slope.x), lesser(least_.y, slope.y), lesser(least_.z, slope.z)};
            most_ = {greater(most_.x, slope.x), greater(most_.y, slope.y), greater(most_.z, slope.z)};
        }
        float near = 0;
        float far = INFINITY;
        for (int axis = 0; axis < 3; ++axis) {
            keep_above(most_[axis], static_cast<float>(box.low[axis]) - eye[axis] - slack, near, far);
            keep_above(-least_[axis], eye[axis] - static_cast<float>(box.high[axis]) - slack, near, far);
        }
        if (!(near <= far)) return;
        first_ = cell_of(along(eye) + (is_rising_ ? near : -far) - slack, along(box.low), along(box.high));
        slab_count_ =
            cell_of(along(eye) + (is_rising_ ? far : -near) + slack, along(box.low), along(box.high)) + 1 - first_;
    }

    [[nodiscard]] VS_HD int axis() const { return axis_; }
    [[nodiscard]] VS_HD int slab_count() const { return slab_count_; }
    [[nodiscard]] VS_HD VoxelBox slab(int index) const {
        const int layer = first_ + index;
        const float entry =
            is_rising_ ? static_cast<float>(layer) - along(eye_) : along(eye_) - static_cast<float>(layer + 1);
        const float near = greater(entry, 0.0F);
        const float far = entry + 1;
        VoxelBox slab;
        for (int axis = 0; axis < 3; ++axis) {
            const float low = eye_[axis] + lesser(near * least_[axis], far * least_[axis]) - slack;
            const float high = eye_[axis] + greater(near * most_[axis], far * most_[axis]) + slack;
            slab.low[axis] = axis == axis_ ? layer : cell_of(low, box_.low[axis], box_.high[axis] + 1);
            slab.high[axis] = axis == axis_ ? layer + 1 : cell_of(high + 1, box_.low[axis], box_.high[axis] + 1);
        }
        return slab;
    }

private:
    /// For rounding, in voxels.
    static constexpr float slack = 2e-3F;

    template <class T>
    [[nodiscard]] VS_HD T along(glm::vec<3, T> vector) const {
        return axis_ == 0 ? vector.x : (axis_ == 1 ? vector.y : vector.z);
    }
    [[nodiscard]] VS_HD static int cell_of(float place, int low, int high) {
        return static_cast<int>(clamped(place, static_cast<float>(low), static_cast<float>(high - 1)));
    }
    /// Narrows `near` and `far` to the depths at which slope * depth >= least.
    VS_HD static void keep_above(float slope, float least, float& near, float& far) {
        if (slope > 0) near = greater(near, least / slope);
        if (slope < 0) far = lesser(far, least / slope);
        if (slope == 0 && least > 0) far = -1;
    }

    glm::vec3 eye_{0};
    glm::vec3 least_{INFINITY}, most_{-INFINITY};  ///< How far its rays move for each slab.
    VoxelBox box_;
    int axis_ = 0;
    bool is_rising_ = true;
    int first_ = 0;
    int slab_count_ = 0;
};

/// The ray of a pixel at depth 1, in the camera's axes. It clears `exists` if there is none.
VS_HD glm::vec3 ray_of_pixel(const Lens& lens, glm::vec2 pixel, bool& exists) {
    glm::vec2 n;
    exists = unproject(lens, pixel, n) && exists;
    return ray_of(lens, n);
}

/// False if the beam's rays are more than `most_angle` apart, or more than `most_miss` from those of the lens.
VS_HD bool fit_beam(const View& view, TileRect tiles, float most_angle, float most_miss, Beam& beam) {
    constexpr float gauss = 0.57735F;  // a plane through these points of a parabola is its least-squares fit
    Beam local{tiles.low * tile_side, (tiles.high - tiles.low) * tile_side};
    const glm::vec2 half = 0.5F * local.offset_of_corner(3);
    bool fits = true;
    for (int corner = 0; corner < 4; ++corner) {
        const glm::vec2 way(corner % 2 == 0 ? -1 : 1, corner < 2 ? -1 : 1);
        const glm::vec3 ray = ray_of_pixel(view.lens, glm::vec2(local.corner) + half + gauss * way * half, fits);
        local.first += 0.25F * ray;
        local.across += way.x * ray;
        local.down += way.y * ray;
    }
    local.across *= 0.25F / (gauss * half.x);
    local.down *= 0.25F / (gauss * half.y);
    const glm::vec3 middle = local.first;
    local.first = local.ray(-half);
    const auto is_within = [&](glm::vec3 gap, float angle) {
        return inner(gap, gap) <= square(angle) * inner(middle, middle);
    };
    for (int corner = 0; corner < 4 && fits; ++corner) {
        const glm::vec2 offset = local.offset_of_corner(corner);
        const glm::vec3 ray = ray_of_pixel(view.lens, glm::vec2(local.corner) + offset, fits);
        fits = fits && is_within(ray - middle, 0.5F * most_angle) && is_within(ray - local.ray(offset), most_miss);
    }
    beam = {local.corner, local.size, view.to_grid(local.first), view.to_grid(local.across), view.to_grid(local.down)};
    return fits;
}

/// What to do with a part of a patch.
enum class BeamPlan : std::uint8_t { skip, sweep, walk, split };

/// For `sweep`, `beam` is set to the moving part of `tiles`. A `split` of the smallest beam has to be walked.
/// `cost(voxels)` is how many tiles could be walked through a slab in the time that so many of its voxels take.
template <class Cost>
VS_HD BeamPlan plan_beam(const View& view, TileRect tiles, glm::ivec3 grid, float attenuation, const Cost& cost,
                         Beam& beam) {
    TileRect moving{tiles.high, tiles.low};
    int count = 0;
    for (int y = tiles.low.y; y < lesser(tiles.high.y, view.motion.tile_count.y); ++y) {
        for (int x = tiles.low.x; x < lesser(tiles.high.x, view.motion.tile_count.x); ++x) {
            if (view.motion.tile(x, y) == 0) continue;
            moving.low = {lesser(moving.low.x, x), lesser(moving.low.y, y)};
            moving.high = {greater(moving.high.x, x + 1), y + 1};
            ++count;
        }
    }
    if (count == 0) return BeamPlan::skip;
    if (count < cost(1)) return BeamPlan::walk;

    // These limits keep the volume within a relative L1 difference of about 1e-4 of walked rays. The floor is the
    // precision of unproject().
    const glm::vec3 half = 0.5F * glm::vec3(grid);
    const float farthest = sqrtf(inner(half - view.eye, half - view.eye)) + sqrtf(inner(half, half));
    const float most_angle = attenuation == 0 ? 0.5F : 0.04F;
    if (!fit_beam(view, moving, most_angle, greater(1e-3F / farthest, 8e-7F), beam)) return BeamPlan::split;

    const Sweep sweep(beam, view.eye, {{0, 0, 0}, grid});
    if (sweep.slab_count() == 0) return BeamPlan::skip;
    return count < cost(sweep.slab(sweep.slab_count() / 2).count()) ? BeamPlan::walk : BeamPlan::sweep;
}

/// A voxel along one axis of the grid, from the eye.
struct VoxelSpan {
    float low, high;
    glm::vec3 ray;  ///< A ray's component, as factors of the share of the beam's width, of the row, and of 1.

    // An eye on a face counts as just inside the voxel above it, as it does for a walk.
    VS_HD VoxelSpan(const Beam& beam, glm::vec3 eye, int axis, int index)
        : low(static_cast<float>(index) - eye[axis] - 1e-6F),
          high(static_cast<float>(index) + 1 - eye[axis] - 1e-6F),
          ray(beam.across[axis] * static_cast<float>(beam.size.x), beam.down[axis], beam.first[axis]) {}

    /// The face towards the eye, or 0 if the eye is between them.
    [[nodiscard]] VS_HD float near() const { return clamped(0.0F, low, high); }
    /// `if_above` or `if_below` where the whole voxel lies that way.
    [[nodiscard]] VS_HD float choose(float if_above, float if_below, float otherwise) const {
        const float if_not_above = high < 0 ? if_below : otherwise;
        return low > 0 ? if_above : if_not_above;
    }
};

/// A straight side of an outline.
struct Bound {
    float slope, offset;

    /// Where it crosses a row of the beam, as a share of the width.
    [[nodiscard]] VS_HD float at(float row) const {
#ifdef __CUDA_ARCH__
        float share;  // __saturatef() would be an instruction of its own
        asm("fma.rn.sat.f32 %0, %1, %2, %3;" : "=f"(share) : "f"(slope), "f"(row), "f"(offset));
        return share;
#else
        return clamped(slope * row + offset, 0.0F, 1.0F);
#endif
    }
};

/// Seen along one axis, a ray has to pass between two corners of a voxel to cross it. That holds behind the camera too.
/// The two voxels that share a corner get the same numbers for it, so each pixel goes to exactly one.
struct Strip {
    Bound first, second;
    bool has_left, has_right;  ///< Nearly always both, and then in this order.

    VS_HD Strip(const VoxelSpan& a, const VoxelSpan& b) {
        const float open = a.near() == 0 && b.near() == 0 ? 1 : 0;  // every ray starts between these faces
        // The rays are on the positive side of one line, and on the negative side of the other.
        const glm::vec3 one = b.choose(a.high, a.low, a.near()) * b.ray - a.choose(b.low, b.high, b.near()) * a.ray;
        const glm::vec3 other = b.choose(a.low, a.high, a.near()) * b.ray - a.choose(b.high, b.low, b.near()) * a.ray;
        constexpr float level = 1e-20F;
        const glm::vec2 inverse(reciprocal(-one.x - level), reciprocal(-other.x - level));
        const Bound positive{one.y * inverse.x, (one.z + open) * inverse.x};
        const Bound negative{other.y * inverse.y, (other.z - open) * inverse.y};
        first = inverse.x < 0 ? positive : negative;
        second = inverse.x < 0 ? negative : positive;
        has_left = inverse.x < 0 || inverse.y > 0;
        has_right = inverse.x > 0 || inverse.y < 0;
    }
    /// Where a row enters (x) and leaves (y) it. It misses unless x < y.
    [[nodiscard]] VS_HD glm::vec2 span(float row) const {
        const float one = first.at(row);
        const float other = second.at(row);
        return {has_right ? (has_left ? one : 0) : greater(one, other),
                has_left ? (has_right ? other : 1) : lesser(one, other)};
    }
};

/// `before` plus the number of `width` pixels that lie left of this share of them.
VS_HD int columns_left_of(float share, int width, int before) {
#ifdef __CUDA_ARCH__
    float count;  // the bits of a subnormal number are an integer, which saves two conversions
    asm("fma.rp.f32 %0, %1, %2, %3;"
        : "=f"(count)
        : "f"(share), "f"(__int_as_float(width)), "f"(__int_as_float(before)));
    return __float_as_int(count);
#else
    return before + static_cast<int>(ceilf(share * static_cast<float>(width)));
#endif
}

/// The motion left of each pixel of a patch, in its row. With `has_moments`, the same number also holds the motion
/// times the column and times the row, which give the middle of what is summed.
template <int columns, bool has_moments>
struct PatchSums {
    static constexpr int width = columns;
    using Entry = std::conditional_t<has_moments, std::uint64_t, std::uint16_t>;
    using Sum = std::conditional_t<has_moments, std::uint64_t, std::uint32_t>;

    std::array<std::array<Entry, columns + 1>, patch_rows> rows;

    /// Of a sum with moments.
    [[nodiscard]] VS_HD static float mass_of(Sum sum) { return field_of(sum, 0, mass_bits); }
    [[nodiscard]] VS_HD static glm::vec2 middle_of(Sum sum) {
        const glm::vec2 moment(field_of(sum, mass_bits, moment_bits),
                               field_of(sum, mass_bits + moment_bits, moment_bits));
        return moment * reciprocal(mass_of(sum));
    }

    /// Within its patch.
    [[nodiscard]] VS_HD static glm::ivec2 place_of(const Beam& beam) {
        return glm::uvec2(beam.corner) % glm::uvec2(columns, patch_rows);
    }

    /// `corner` is the patch's first pixel.
    VS_HD void fill_row(const MotionMap& map, glm::ivec2 corner, int row) {
        const bool is_inside = corner.y + row < map.size.y;
        Sum sum = 0;
        rows[row][0] = 0;
        for (int x = 0; x < columns; ++x) {
            Sum unit = 1;
            if constexpr (has_moments) unit += Sum(x) << mass_bits | Sum(row) << (mass_bits + moment_bits);
            if (is_inside && corner.x + x < map.size.x) sum += unit * Sum(map.pixel(corner.x + x, corner.y + row));
            rows[row][x + 1] = static_cast<Entry>(sum);
        }
    }

private:
    static constexpr int mass_bits = 18;
    static constexpr int moment_bits = 23;
    static_assert(has_moments ? 255 * columns * patch_rows < 1 << mass_bits : 255 * columns < 1 << 15);

    [[nodiscard]] VS_HD static float field_of(Sum sum, int shift, int bits) {
        return static_cast<float>(static_cast<std::uint32_t>(sum >> shift) & ((1U << bits) - 1));
    }
};

}  // namespace vs
