// One task owns a slab of the volume and walks every ray through it, so that adding needs no atomics.
#include <algorithm>

#include "core/stages/rays.hpp"
#include "cpu/filter.hpp"
#include "cpu/parallel.hpp"
#include "cpu/stages.hpp"

namespace vs::cpu {
namespace {

/// More slabs share the work out better, but each sets up every ray again.
constexpr int most_slabs = 16;

VS_VECTORISED void cast_view(const View& view, float attenuation, const Volume volume) {
    const auto add = [&](glm::ivec3 voxel, float amount) {
        if (is_behind_ground(view, voxel)) return;
        volume.at(voxel) += amount;
        volume.lit[volume.brick_of(voxel)] = all_cells;
    };
    const MotionMap map = view.motion;
    for (int y = 0; y < map.tile_count.y; ++y) {
        for (int x = 0; x < map.tile_count.x; ++x) {
            if (map.tile(x, y) == 0) continue;
            for (int pixel = 0; pixel < square(tile_side); ++pixel) {
                cast_pixel(view, x * tile_side + pixel % tile_side, y * tile_side + pixel / tile_side, volume.size,
                           attenuation, add);
            }
        }
    }
}

class CpuRays final : public RayKernels {
public:
    void project(std::span<const View> views, float attenuation, const Volume& volume) override {
        clear(volume);
        const int layers = divide_up(volume.bricks.z, most_slabs);
        for_each_index(divide_up(volume.bricks.z, layers), 1, [&](int index) {
            const int bottom = index * layers * brick_side;
            const int first_brick = volume.brick_of({0, 0, bottom});
            const glm::ivec3 size(volume.size.x, volume.size.y, std::min(layers * brick_side, volume.size.z - bottom));
            const Volume slab{size, bricks_for(size), volume.brick_values(first_brick), volume.lit + first_brick};
            for (View view : views) {
                view.eye.z -= static_cast<float>(bottom);
                cast_view(view, attenuation, slab);
            }
        });
    }
};

}  // namespace

std::shared_ptr<RayKernels> make_rays() {
    return std::make_shared<CpuRays>();
}

}  // namespace vs::cpu
