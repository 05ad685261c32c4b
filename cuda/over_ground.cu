// A lane tests one brick. For each that survives, eight lanes test its cells, and a lane then gathers two voxels of
// each cell that is left. The volume starts dark, so only lit cells are written.
#include "core/stages/over_ground.hpp"
#include "cuda/launch.cuh"
#include "cuda/world_kernels.hpp"

namespace vs::cuda {
namespace {

__global__ void __launch_bounds__(block_threads)
    gather_over_ground(const __grid_constant__ PerCamera<View> views, int min_cameras, Volume volume) {
    const auto wanted = [&](int brick) {
        return may_light_over_ground(views.items, views.count, volume.brick_corner(brick), brick_side);
    };
    for_each_brick(volume, wanted, [&](int brick) {
        const glm::ivec3 corner = volume.brick_corner(brick);
        const bool may_light =
            lane_index() < brick_cells &&
            may_light_over_ground(views.items, views.count, corner + cell_corner(lane_index()), cell_side);
        unsigned lit = 0;
        for (unsigned cells = __ballot_sync(all_lanes, may_light); cells != 0; cells &= cells - 1) {
            const int cell = __ffs(cells) - 1;
            for (int slot = cell * cell_voxels + lane_index(); slot < (cell + 1) * cell_voxels; slot += warp_lanes) {
                const glm::ivec3 voxel = corner + slot_voxel(slot);
                const float value =
                    volume.contains(voxel) ? value_over_ground(views.items, views.count, min_cameras, voxel) : 0;
                if (value > 0) volume.brick_values(brick)[slot] = value;
                if (__any_sync(all_lanes, value > 0)) lit |= 1U << cell;
            }
        }
        if (lane_index() == 0) volume.lit[brick] = static_cast<std::uint8_t>(lit);
    });
}

}  // namespace

void project_over_ground(Queue queue, std::span<const View> views, int min_cameras, const Volume& volume) {
    clear(queue, volume);
    gather_over_ground<<<brick_blocks(queue, volume), block_threads, 0, queue.stream>>>(PerCamera<View>(views),
                                                                                        min_cameras, volume);
    check_launch("project the motion over terrain");
}

}  // namespace vs::cuda
