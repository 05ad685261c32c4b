// Ray projection. One task owns some layers of the volume and takes every ray through them, so that adding needs no
// atomics.
//
// Where many neighbouring pixels move, they are swept as a beam (core/stages/beams.hpp), with a row of pixels in each
// lane of a vector. The other rays, and all that are attenuated, walk in bundles of half a tile, with one in each lane.
#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <utility>
#include <vector>

#include <glm/common.hpp>

#include "core/stages/beams.hpp"
#include "core/stages/rays.hpp"
#include "cpu/filter.hpp"
#include "cpu/parallel.hpp"
#include "cpu/stages.hpp"

namespace vs::cpu {
namespace {

/// More shares even out the work, but each clips every ray again.
constexpr int most_shares = 16;
/// Bundles that are kept at once.
constexpr std::size_t most_bundles = 1U << 15U;
constexpr int lanes = 8;
constexpr int bundle_rows = lanes / tile_side;

// The compiler would turn the choices of a plain loop into masked stores, which are slow.
using Ints [[gnu::vector_size(4 * lanes)]] = int;
using Floats [[gnu::vector_size(4 * lanes)]] = float;

struct Bundle {
    glm::ivec2 corner{0};
    std::array<float, lanes> motion{};  ///< 0 for a pixel that has no ray.
    std::array<glm::vec3, lanes> direction{};
};

/// WalkAxis, for each lane. Comparisons give -1 for true.
struct Axes {
    Ints at, step;
    Floats next, inverse;
    Floats face;  ///< The one after `next`, so that a step need not wait for its distance.

    /// Returns the distance at which the ray leaves 0..size, reckoned as the distances to the faces are.
    VS_HD float set(int lane, const WalkAxis& axis, int size) {
        at[lane] = axis.at;
        step[lane] = axis.step;
        next[lane] = axis.next;
        inverse[lane] = axis.inverse;
        face[lane] = static_cast<float>(axis.at + (axis.step > 0 ? 2 : -1));
        return axis.step == 0 ? INFINITY : (static_cast<float>(axis.step > 0 ? size : 0) - axis.origin) * axis.inverse;
    }
    VS_HD void advance(const Ints& does, float origin) {
        next = does ? (face - origin) * inverse : next;
        at += does & step;
        face += reinterpret_cast<Floats>(does & reinterpret_cast<Ints>(__builtin_convertvector(step, Floats)));
    }
};

/// `view` is placed relative to the share, whose voxels an int can count.
VS_VECTORISED void walk(const Bundle& bundle, const View& view, float attenuation, const Volume share) {
    const glm::vec3 eye = view.eye;
    Axes x{}, y{}, z{};
    Floats motion{}, distance{}, leave{};
    Ints is_inside{};
    bool goes_on = false;
    for (int lane = 0; lane < lanes; ++lane) {
        RayWalk first;
        if (bundle.motion[lane] == 0 || !first.start(eye, bundle.direction[lane], share.size)) continue;
        leave[lane] = std::min({x.set(lane, first.x, share.size.x), y.set(lane, first.y, share.size.y),
                                z.set(lane, first.z, share.size.z)});
        motion[lane] = bundle.motion[lane];
        distance[lane] = first.distance;
        is_inside[lane] = -1;
        goes_on = true;
    }
    const bool has_ground = view.ground.nearness != nullptr;
    constexpr int steps = 16;
    alignas(64) std::array<int, std::size_t{steps} * lanes> places, xs, ys, zs;
    alignas(64) std::array<float, places.size()> amounts;
    while (goes_on) {
        for (std::size_t first = 0; first < places.size(); first += lanes) {
            const Floats amount = motion / (1 + attenuation * distance);
            const Ints x_or_outside = x.at | ~is_inside;
            std::memcpy(&xs[first], &x_or_outside, sizeof(Ints));
            std::memcpy(&ys[first], &y.at, sizeof(Ints));
            std::memcpy(&zs[first], &z.at, sizeof(Ints));
            std::memcpy(&amounts[first], &amount, sizeof amount);

            const Ints y_before_z = y.next < z.next;
            const Floats nearer = y_before_z ? y.next : z.next;
            const Ints by_x = x.next < nearer;
            const Floats nearest = by_x ? x.next : nearer;
            distance = distance < nearest ? nearest : distance;
            is_inside &= nearest < leave;
            x.advance(by_x, eye.x);
            y.advance(~by_x & y_before_z, eye.y);
            z.advance(~by_x & ~y_before_z, eye.z);
        }
        for (std::size_t at = 0; at < places.size(); ++at) {
            const glm::ivec3 voxel(xs[at], ys[at], zs[at]);
            const auto first = static_cast<unsigned>(share.brick_of(voxel)) * brick_voxels;  // it may wrap outside
            places[at] = static_cast<int>(first) | slot_of(voxel) | voxel.x >> 31;
        }
        for (std::size_t at = 0; has_ground && at < places.size(); ++at) {
            if (places[at] >= 0 && is_behind_ground(view, {xs[at], ys[at], zs[at]})) places[at] = -1;
        }
        // Lane by lane, since a sum would wait for its neighbour's, which is mostly in the same voxel.
        for (std::size_t lane = 0; lane < lanes; ++lane) {
#pragma GCC unroll 16
            for (std::size_t step = 0; step < steps; ++step) {
                const int place = places[step * lanes + lane];
                if (place < 0) continue;
                share.values[place] += amounts[step * lanes + lane];
                share.lit[static_cast<unsigned>(place) / brick_voxels] = all_cells;
            }
        }
        const Ints left = is_inside;
        goes_on = false;
        for (int lane = 0; lane < lanes; ++lane) goes_on = goes_on || left[lane] != 0;
    }
}

using Sums = PatchSums<32, false>;

/// For each row of a beam, the running sums where it enters and leaves a strip. They never fall along a row, so the
/// greatest and least of them bound what several strips have in common.
struct alignas(64) StripSums {
    std::array<Sums::Entry, patch_rows> left, right;
};

VS_VECTORISED void sum_strip(const VoxelSpan& a, const VoxelSpan& b, int width, const Sums& sums,
                             StripSums& __restrict found) {
    const Strip strip(a, b);
    std::array<int, patch_rows> from, to;
    const auto find_columns = [&](const auto& span_of) __attribute__((always_inline)) {
        for (int row = 0; row < patch_rows; ++row) {
            const glm::vec2 span = span_of(static_cast<float>(row));
            from[row] = columns_left_of(span.x, width, 0);
            to[row] = columns_left_of(span.y, width, 0);
        }
    };
    if (strip.has_left && strip.has_right) {
        find_columns([&](float row) { return glm::vec2(strip.first.at(row), strip.second.at(row)); });
    } else {
        find_columns([&](float row) { return strip.span(row); });
    }
#pragma GCC unroll 32
    for (int row = 0; row < patch_rows; ++row) {
        found.left[row] = sums.rows[row][from[row]];
        found.right[row] = sums.rows[row][to[row]];
    }
}

VS_HD int sum_in_common(const StripSums& a, const StripSums& b, const StripSums& c) {
    int sum = 0;
    for (int row = 0; row < patch_rows; ++row) {
        const Sums::Entry left = greater(greater(a.left[row], b.left[row]), c.left[row]);
        const Sums::Entry right = lesser(lesser(a.right[row], b.right[row]), c.right[row]);
        sum += static_cast<std::int16_t>(greater(left, right) - left);
    }
    return sum;
}

/// The strips of a slab: those of its rows and columns, and those along the sweep, which later slabs meet again.
struct SlabStrips {
    static constexpr int side = 16;

    std::array<StripSums, side> columns;
    std::array<std::array<StripSums, side>, side> along;  ///< By row and column, wrapped around.
    std::array<std::array<int, side>, side> owners;       ///< Of each of `along`.
};

template <int axis>
VS_HD void sweep_along(const Sweep& sweep, const Beam& beam, const Sums& sums, const View& view, const Volume& volume,
                       SlabStrips& strips) {
    constexpr int across = axis == 0 ? 1 : 0;
    constexpr int down = axis == 2 ? 1 : 2;
    constexpr int side = SlabStrips::side;
    for (int index = 0; index < sweep.slab_count(); ++index) {
        const VoxelBox slab = sweep.slab(index);
        glm::ivec3 voxel = slab.low;
        const auto sum_between = [&](int a, int b, StripSums& found) __attribute__((always_inline)) {
            sum_strip({beam, view.eye, a, voxel[a]}, {beam, view.eye, b, voxel[b]}, beam.size.x, sums, found);
        };
        for (int first = slab.low[across]; first < slab.high[across] && slab.count() > 0; first += side) {
            const int end = std::min(first + side, slab.high[across]);
            for (voxel[across] = first; voxel[across] < end; ++voxel[across])
                sum_between(axis, across, strips.columns[voxel[across] - first]);
            for (voxel[down] = slab.low[down]; voxel[down] < slab.high[down]; ++voxel[down]) {
                StripSums row;
                sum_between(axis, down, row);
                for (voxel[across] = first; voxel[across] < end; ++voxel[across]) {
                    StripSums& along = strips.along[voxel[down] & (side - 1)][voxel[across] & (side - 1)];
                    int& owner = strips.owners[voxel[down] & (side - 1)][voxel[across] & (side - 1)];
                    const int name = voxel[down] << 16 | voxel[across];
                    if (std::exchange(owner, name) != name) sum_between(across, down, along);
                    const int sum = sum_in_common(row, strips.columns[voxel[across] - first], along);
                    if (sum == 0 || is_behind_ground(view, voxel)) continue;
                    volume.at(voxel) += static_cast<float>(sum);
                    volume.lit[volume.brick_of(voxel)] = all_cells;
                }
            }
        }
    }
}

VS_VECTORISED void sweep_beam(const Beam beam, const View& view, const VoxelBox& box, const Volume volume,
                              SlabStrips& strips) {
    const Sweep sweep(beam, view.eye, box);
    if (sweep.slab_count() == 0) return;
    Sums sums{};
    for (int row = 0; row < beam.size.y; ++row) sums.fill_row(view.motion, beam.corner, row);
    for (auto& owners : strips.owners) owners.fill(-1);
    if (sweep.axis() == 0) sweep_along<0>(sweep, beam, sums, view, volume, strips);
    if (sweep.axis() == 1) sweep_along<1>(sweep, beam, sums, view, volume, strips);
    if (sweep.axis() == 2) sweep_along<2>(sweep, beam, sums, view, volume, strips);
}

class CpuRays final : public RayKernels {
public:
    void project(std::span<const View> views, float attenuation, const Volume& volume) override {
        constexpr int patch_side = patch_rows / tile_side;
        static_assert(Sums::width == patch_rows);
        clear(volume);
        for (const View& view : views) {
            for (int y = 0; y < view.motion.tile_count.y; y += patch_side) {
                for (int x = 0; x < view.motion.tile_count.x; x += patch_side) {
                    plan(view, {x, y}, patch_side, attenuation, volume.size);
                    if (bundles_.size() >= most_bundles) cast_planned(view, attenuation, volume);
                }
            }
            cast_planned(view, attenuation, volume);
        }
    }

private:
    /// For a square of tiles.
    void plan(const View& view, glm::ivec2 corner, int side, float attenuation, glm::ivec3 grid) {
        const MotionMap& map = view.motion;
        const TileRect tiles{glm::min(corner, map.tile_count), glm::min(corner + side, map.tile_count)};
        if (map.sum(tiles) == 0) return;
        const auto cost = [](int voxels) { return 5 + voxels / 2; };
        Beam beam;
        const BeamPlan way = attenuation != 0 ? BeamPlan::walk : plan_beam(view, tiles, grid, 0, cost, beam);
        if (way == BeamPlan::sweep) {
            beams_.push_back(beam);
        } else if (way == BeamPlan::split && side > least_beam_side) {
            for (int part = 0; part < 4; ++part)
                plan(view, corner + side / 2 * glm::ivec2(part % 2, part / 2), side / 2, attenuation, grid);
        } else if (way != BeamPlan::skip) {
            for (int y = tiles.low.y; y < tiles.high.y; ++y) {
                for (int x = tiles.low.x; x < tiles.high.x; ++x) {
                    for (int row = 0; map.tile(x, y) != 0 && row < tile_side; row += bundle_rows)
                        bundles_.push_back({{x * tile_side, y * tile_side + row}});
                }
            }
        }
    }

    void cast_planned(const View& view, float attenuation, const Volume& volume) {
        for_each_index(static_cast<int>(bundles_.size()), 128, [&](int index) {
            Bundle& bundle = bundles_[index];
            for (int lane = 0; lane < lanes; ++lane) {
                const glm::ivec2 pixel = bundle.corner + glm::ivec2(lane % tile_side, lane / tile_side);
                bundle.motion[lane] = ray_of_motion(view, pixel.x, pixel.y, bundle.direction[lane]);
            }
        });
        const int layers = divide_up(volume.bricks.z, most_shares) * brick_side;
        for_each_index(divide_up(volume.size.z, layers), 1, [&](int index) {
            const int bottom = index * layers;
            const VoxelBox box{{0, 0, bottom},
                               {volume.size.x, volume.size.y, std::min(bottom + layers, volume.size.z)}};
            const auto strips = beams_.empty() ? nullptr : std::make_unique<SlabStrips>();
            for (const Beam& beam : beams_) sweep_beam(beam, view, box, volume, *strips);

            const int first_brick = volume.brick_of(box.low);
            const glm::ivec3 size = box.high - box.low;
            const Volume share{size, bricks_for(size), volume.brick_values(first_brick), volume.lit + first_brick};
            View lowered = view;
            lowered.eye.z -= static_cast<float>(bottom);
            for (const Bundle& bundle : bundles_) walk(bundle, lowered, attenuation, share);
        });
        beams_.clear();
        bundles_.clear();
    }

    std::vector<Beam> beams_;
    std::vector<Bundle> bundles_;
};

}  // namespace

std::shared_ptr<RayKernels> make_rays() {
    return std::make_shared<CpuRays>();
}

}  // namespace vs::cpu
