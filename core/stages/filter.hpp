// What happens to one voxel after projection: blur, decay and the histogram.
#pragma once

#include <array>

#include "core/geometry/volume.hpp"
#include "core/results/histogram.hpp"
#include "core/settings_fwd.hpp"

namespace vs {

/// One pass of a separable Gaussian blur.
struct BlurPass {
    static constexpr int max_radius = static_cast<int>(3 * max_blur_sigma);

    int axis = 0;
    int radius = 0;
    std::array<float, max_radius + cell_side> weights{};  ///< By distance; not normalised, and 0 past the radius.
    std::array<float, max_radius + 1> sides{};            ///< The sum of the weights at distances from 1 to the index.

    BlurPass(double sigma, int along) : axis(along), radius(lesser(static_cast<int>(3 * sigma), max_radius)) {
        weights[0] = 1;
        for (std::size_t tap = 1; tap <= static_cast<std::size_t>(radius); ++tap) {
            weights[tap] = static_cast<float>(std::exp(-0.5 * square(static_cast<double>(tap) / sigma)));
            sides[tap] = sides[tap - 1] + weights[tap];
        }
    }
    [[nodiscard]] VS_HD float weight(int tap) const { return weights[static_cast<std::size_t>(tap < 0 ? -tap : tap)]; }
    /// What renormalises the weights for voxel `at` of `length`, where they may overhang; 0 past the end.
    [[nodiscard]] VS_HD float scale(int at, int length) const {
        if (at >= length) return 0;
        return reciprocal(1 + sides[static_cast<std::size_t>(lesser(at, radius))] +
                          sides[static_cast<std::size_t>(lesser(length - 1 - at, radius))]);
    }
    [[nodiscard]] VS_HD int along(glm::ivec3 v) const { return axis == 0 ? v.x : (axis == 1 ? v.y : v.z); }
};

/// Whether the pass carries light from anywhere into `brick`.
VS_HD bool blur_reaches(const Volume& from, const BlurPass& pass, int brick) {
    const int place = pass.along(from.brick_place(brick));
    const int stride = pass.along({1, from.bricks.x, from.bricks.x * from.bricks.y});
    const int reach = divide_up(pass.radius, brick_side);
    const int last = lesser(reach, pass.along(from.bricks) - 1 - place);
    for (int step = greater(-reach, -place); step <= last; ++step) {
        if (from.lit[brick + step * stride] != 0) return true;
    }
    return false;
}

/// A patch is four rows of a cell, stacked along y for a blur along y, and otherwise along z.
inline constexpr int brick_patches = 32;

struct alignas(16) CellRow {
    std::array<float, cell_side> at;
};

using Patch = std::array<CellRow, cell_side>;

/// Adds to `sums` what they get from the patch that lies `offset` voxels further along the axis.
template <int axis>
VS_HD void blur_from(const Patch& source, const BlurPass& pass, int offset, Patch& sums) {
    for (std::size_t row = 0; row < cell_side; ++row) {
        for (std::size_t tap = 0; tap < cell_side; ++tap) {
            for (std::size_t x = 0; x < cell_side; ++x) {
                const float weight =
                    pass.weight(offset + static_cast<int>(tap) - static_cast<int>(axis == 0 ? x : row));
                sums[row].at[x] += weight * (axis == 0 ? source[row].at[tap] : source[tap].at[x]);
            }
        }
    }
}

/// Writes one patch of a brick of `to`, and returns whether any of it is lit. `axis` is the pass's.
template <int axis>
VS_HD bool blur_patch(const Volume& from, const BlurPass& pass, const Volume& to, int brick, int patch) {
    constexpr std::size_t stride = axis == 1 ? 1 : cell_side;
    const int slot = patch / cell_side * cell_voxels + patch % cell_side * (axis == 1 ? square(cell_side) : cell_side);
    const glm::ivec3 start = from.brick_corner(brick) + slot_voxel(slot);
    const int first = start[axis];
    const int length = from.size[axis];
    const int reach = round_up(pass.radius, cell_side);
    Patch sums{};
    for (int offset = -reach; offset <= reach; offset += cell_side) {
        if (first + offset < 0 || first + offset >= length) continue;
        const auto* rows =
            reinterpret_cast<const CellRow*>(&from.at(start + offset * glm::ivec3(axis == 0, axis == 1, axis == 2)));
        blur_from<axis>({rows[0], rows[stride], rows[2 * stride], rows[3 * stride]}, pass, offset, sums);
    }
    const std::array scales{pass.scale(first, length), pass.scale(first + 1, length), pass.scale(first + 2, length),
                            pass.scale(first + 3, length)};
    float total = 0;
    for (std::size_t row = 0; row < cell_side; ++row) {
        for (std::size_t x = 0; x < cell_side; ++x) total += sums[row].at[x] *= scales[axis == 0 ? x : row];
        reinterpret_cast<CellRow*>(to.brick_values(brick) + slot)[row * stride] = sums[row];
    }
    return total > 0;
}

/// Trails end at this value, so that their bricks go dark again.
inline constexpr float faintest_trail = 1.0F / 256;

/// A voxel shows the present or its faded past, whichever is brighter.
VS_HD float faded(float present, float past, float keep) {
    const float trail = past * keep;
    return greater(present, trail < faintest_trail ? 0.0F : trail);
}

class FilterKernels {
public:
    virtual ~FilterKernels() = default;

    virtual void clear(const Volume& volume) = 0;
    virtual void blur(const Volume& from, const BlurPass& pass, const Volume& to) = 0;
    /// Lays `past`, times `keep`, under `present`. With `remember`, the result becomes `past` too.
    virtual void fade(const Volume& present, const Volume& past, float keep, bool remember) = 0;
    virtual void start_histogram(const Volume& volume) = 0;
    /// Waits for that, and not for what was started since.
    virtual Histogram finish_histogram() = 0;

    Histogram histogram(const Volume& volume) {
        start_histogram(volume);
        return finish_histogram();
    }
};

}  // namespace vs
