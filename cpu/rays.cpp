// The rays of half a tile walk together as a bundle, one in each lane of a vector, by the steps of walk_ray(). One task
// owns a slab of the volume and walks every bundle through it, so that adding needs no atomics.
#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "core/stages/rays.hpp"
#include "cpu/filter.hpp"
#include "cpu/parallel.hpp"
#include "cpu/stages.hpp"

namespace vs::cpu {
namespace {

/// More slabs share the work out better, but each clips every ray again.
constexpr int most_slabs = 16;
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
    Floats face, inverse;  ///< The first is where the ray leaves voxel `at`.

    /// Returns the distance at which the ray leaves 0..size, reckoned as the distances to the faces are.
    VS_HD float set(int lane, const WalkAxis& axis, int size) {
        at[lane] = axis.at;
        step[lane] = axis.step;
        face[lane] = axis.step == 0 ? INFINITY : static_cast<float>(axis.at + (axis.step > 0 ? 1 : 0));
        inverse[lane] = axis.step == 0 ? 1 : axis.inverse;
        return axis.step == 0 ? INFINITY : (static_cast<float>(axis.step > 0 ? size : 0) - axis.origin) * axis.inverse;
    }
    VS_HD void advance(const Ints& does) {
        at += does & step;
        face += reinterpret_cast<Floats>(does & reinterpret_cast<Ints>(__builtin_convertvector(step, Floats)));
    }
};

/// `view` is placed relative to the slab, whose voxels an int can count.
VS_VECTORISED void walk(const Bundle& bundle, const View& view, float attenuation, const Volume slab) {
    const glm::vec3 eye = view.eye;
    Axes x{}, y{}, z{};
    Floats motion{}, distance{}, leave{};
    Ints is_inside{};
    bool goes_on = false;
    for (int lane = 0; lane < lanes; ++lane) {
        RayWalk first;
        if (bundle.motion[lane] == 0 || !first.start(eye, bundle.direction[lane], slab.size)) continue;
        leave[lane] = std::min(
            {x.set(lane, first.x, slab.size.x), y.set(lane, first.y, slab.size.y), z.set(lane, first.z, slab.size.z)});
        motion[lane] = bundle.motion[lane];
        distance[lane] = first.distance;
        is_inside[lane] = -1;
        goes_on = true;
    }
    const bool has_ground = view.ground.nearness != nullptr;
    constexpr int steps = 16;
    std::array<int, std::size_t{steps} * lanes> places;
    std::array<float, places.size()> amounts;
    while (goes_on) {
        for (std::size_t first = 0; first < places.size(); first += lanes) {
            const Ints brick = ((z.at >> 3) * slab.bricks.y + (y.at >> 3)) * slab.bricks.x + (x.at >> 3);
            const Ints slot =
                (x.at & 3) | (y.at & 3) << 2 | (z.at & 3) << 4 | (x.at & 4) << 4 | (y.at & 4) << 5 | (z.at & 4) << 6;
            const Ints place = (brick * brick_voxels + slot) | ~is_inside;
            const Floats amount = motion / (1 + attenuation * distance);
            std::memcpy(&places[first], &place, sizeof place);
            std::memcpy(&amounts[first], &amount, sizeof amount);

            const Floats to_x = (x.face - eye.x) * x.inverse;
            const Floats to_y = (y.face - eye.y) * y.inverse;
            const Floats to_z = (z.face - eye.z) * z.inverse;
            const Floats nearer = to_y < to_z ? to_y : to_z;
            const Floats nearest = to_x < nearer ? to_x : nearer;
            const Ints by_x = to_x < nearer;
            distance = distance < nearest ? nearest : distance;
            is_inside &= nearest < leave;
            x.advance(by_x);
            y.advance(~by_x & (to_y < to_z));
            z.advance(~by_x & ~(to_y < to_z));
        }
        for (int& place : std::span(places).first(has_ground ? places.size() : 0)) {
            if (place >= 0 &&
                is_behind_ground(view, slab.brick_corner(place / brick_voxels) + slot_voxel(place % brick_voxels)))
                place = -1;
        }
        // Lane by lane, since a sum would wait for its neighbour's, which is mostly in the same voxel.
        for (std::size_t lane = 0; lane < lanes; ++lane) {
#pragma GCC unroll 16
            for (std::size_t step = 0; step < steps; ++step) {
                const int place = places[step * lanes + lane];
                if (place < 0) continue;
                slab.values[place] += amounts[step * lanes + lane];
                slab.lit[static_cast<unsigned>(place) / brick_voxels] = all_cells;
            }
        }
        const Ints left = is_inside;
        goes_on = false;
        for (int lane = 0; lane < lanes; ++lane) goes_on = goes_on || left[lane] != 0;
    }
}

class CpuRays final : public RayKernels {
public:
    void project(std::span<const View> views, float attenuation, const Volume& volume) override {
        clear(volume);
        for (const View& view : views) {
            for (int y = 0; y < view.motion.tile_count.y; ++y) {
                for (int x = 0; x < view.motion.tile_count.x; ++x) {
                    for (int row = 0; view.motion.tile(x, y) != 0 && row < tile_side; row += bundle_rows)
                        bundles_.push_back({{x * tile_side, y * tile_side + row}});
                }
                if (bundles_.size() >= most_bundles) cast_bundles(view, attenuation, volume);
            }
            cast_bundles(view, attenuation, volume);
        }
    }

private:
    void cast_bundles(const View& view, float attenuation, const Volume& volume) {
        for_each_index(static_cast<int>(bundles_.size()), 128, [&](int index) {
            Bundle& bundle = bundles_[index];
            for (int lane = 0; lane < lanes; ++lane) {
                const glm::ivec2 pixel = bundle.corner + glm::ivec2(lane % tile_side, lane / tile_side);
                bundle.motion[lane] = ray_of_motion(view, pixel.x, pixel.y, bundle.direction[lane]);
            }
        });
        const int layers = divide_up(volume.bricks.z, most_slabs);
        for_each_index(divide_up(volume.bricks.z, layers), 1, [&](int index) {
            const int bottom = index * layers * brick_side;
            const int first_brick = volume.brick_of({0, 0, bottom});
            const glm::ivec3 size(volume.size.x, volume.size.y, std::min(layers * brick_side, volume.size.z - bottom));
            const Volume slab{size, bricks_for(size), volume.brick_values(first_brick), volume.lit + first_brick};
            View lowered = view;
            lowered.eye.z -= static_cast<float>(bottom);
            for (const Bundle& bundle : bundles_) walk(bundle, lowered, attenuation, slab);
        });
        bundles_.clear();
    }

    std::vector<Bundle> bundles_;
};

}  // namespace

std::shared_ptr<RayKernels> make_rays() {
    return std::make_shared<CpuRays>();
}

}  // namespace vs::cpu
