// Consensus projection in two launches.
//
// 1. A thread tests one brick against every camera, and lists it if it may light or has to go dark.
// 2. Resident warps take bricks from that list. A warp first tests the brick's eight cells, four cameras at a
//    time. For each cell that survives, a lane gathers two voxels, with all lanes on the same camera: its
//    constants are then read once for the warp, and the table lookups fall close together. A cell is 256
//    contiguous bytes, and is written only if it is lit or was.
#include "core/consensus.hpp"
#include "cuda/launch.cuh"

namespace vs::cuda {
namespace {

__global__ void __launch_bounds__(block_threads)
    cull_bricks(const __grid_constant__ PerCamera<View> views, int min_cameras, Volume volume, BrickList list) {
    const int brick = blockIdx.x * block_threads + threadIdx.x;
    bool keep = false;
    if (brick < volume.brick_count()) {
        const glm::ivec3 corner = volume.brick_corner(brick);
        Sights sights;
        for (int camera = 0; camera < views.count; ++camera) {
            sights.add(camera, sight_of_cube(views.items[camera], corner, brick_side));
        }
        keep = sights.may_light(min_cameras) || volume.lit[brick] != 0;
    }
    append_brick(list, brick, keep);
}

/// Each lane returns the sights of cell `lane % 8`.
__device__ __forceinline__ Sights sights_of_cells(const View* views, int count, glm::ivec3 corner) {
    const glm::ivec3 mine = corner + cell_corner(lane_index() % brick_cells);
    Sights sights;
    for (int camera = lane_index() / brick_cells; camera < count; camera += warp_lanes / brick_cells) {
        sights.add(camera, sight_of_cube(views[camera], mine, cell_side));
    }
    for (int step = brick_cells; step < warp_lanes; step *= 2) {
        sights.some |= __shfl_xor_sync(all_lanes, sights.some, step);
        sights.all |= __shfl_xor_sync(all_lanes, sights.all, step);
        sights.moving |= __shfl_xor_sync(all_lanes, sights.moving, step);
    }
    return sights;
}

__global__ void __launch_bounds__(block_threads, 4)
    gather_bricks(const __grid_constant__ PerCamera<View> views, int min_cameras, Volume volume, BrickList list) {
    // Lanes that test cells read different cameras, which the constant bank would serve one after another.
    __shared__ alignas(View) unsigned words[max_cameras * sizeof(View) / sizeof(unsigned)];
    for (int i = threadIdx.x; i < views.count * sizeof(View) / sizeof(unsigned); i += block_threads) {
        words[i] = reinterpret_cast<const unsigned*>(views.items)[i];
    }
    __syncthreads();

    const int lane = lane_index();
    const int length = list.counters[0];
    for (;;) {
        int next = 0;
        if (lane == 0) next = atomicAdd(list.counters + 1, 1);
        next = __shfl_sync(all_lanes, next, 0);
        if (next >= length) return;
        const int brick = list.bricks[next];
        const glm::ivec3 corner = volume.brick_corner(brick);
        const unsigned was_lit = volume.lit[brick];
        const Sights sights = sights_of_cells(reinterpret_cast<const View*>(words), views.count, corner);
        const unsigned may_light = __ballot_sync(all_lanes, sights.may_light(min_cameras)) & all_cells;

        unsigned lit = 0;
        for (unsigned cells = may_light | was_lit; cells != 0; cells &= cells - 1) {
            const int cell = __ffs(cells) - 1;
            float first_value = 0;
            float second_value = 0;
            if ((may_light >> cell & 1U) != 0) {
                const glm::ivec3 voxel = corner + slot_voxel(cell * cell_voxels + lane);
                const glm::vec3 centre = glm::vec3(voxel) + 0.5F;
                Tally first{.seeing = __shfl_sync(all_lanes, sights.still(), cell)};
                Tally second = first;  // two voxels further along z
                for (unsigned ask = __shfl_sync(all_lanes, sights.to_ask(), cell); ask != 0; ask &= ask - 1) {
                    const View& view = views.items[__ffs(ask) - 1];
                    const glm::vec3 point = view.to_camera(centre);
                    first.ask(view, point);
                    second.ask(view, point + 2.0F * glm::vec3(view.right.z, view.down.z, view.forward.z));
                }
                first_value = volume.contains(voxel) ? first.value(min_cameras) : 0;
                second_value = volume.contains(voxel + glm::ivec3(0, 0, 2)) ? second.value(min_cameras) : 0;
            }
            if (__any_sync(all_lanes, first_value > 0 || second_value > 0)) lit |= 1U << cell;
            if (((lit | was_lit) >> cell & 1U) != 0) {
                float* values = volume.brick_values(brick) + cell * cell_voxels + lane;
                __stcs(values, first_value);  // streamed, so that the tables stay in cache
                __stcs(values + warp_lanes, second_value);
            }
        }
        if (lane == 0) volume.lit[brick] = static_cast<std::uint8_t>(lit);
    }
}

}  // namespace

void project_consensus(Queue queue, std::span<const View> views, int min_cameras, const Volume& volume,
                       BrickList list) {
    const PerCamera<View> batch(views);
    reset(queue, list);
    cull_bricks<<<divide_up(volume.brick_count(), block_threads), block_threads, 0, queue.stream>>>(batch, min_cameras,
                                                                                                    volume, list);
    gather_bricks<<<queue.multiprocessors * 4, block_threads, 0, queue.stream>>>(batch, min_cameras, volume, list);
    check_launch("project the motion");
}

}  // namespace vs::cuda
