// Consensus projection in two launches. Its cost is in looking up the summed-area tables, which together are larger
// than the cache. So both launches sweep the volume region by region, and what runs at one time looks at one part of
// each picture.
//
// 1. A block tests the 64 bricks of a region against every camera. A thread then tests one cell of a brick that
//    survived, and lists it if it may light or has to go dark.
// 2. A warp takes a listed cell, and a lane gathers two of its voxels. All lanes are on the same camera, whose
//    constants are then read once for the warp. A cell is 256 contiguous bytes, written only if it is lit or was.
#include "core/consensus.hpp"
#include "cuda/launch.cuh"

namespace vs::cuda {
namespace {

constexpr int region_cells = region_bricks * brick_cells;
constexpr int region_warps = region_cells / warp_lanes;
// Larger blocks share more of the cache; more blocks a region keep fewer regions in flight, but find empty lists.
constexpr int gather_threads = 512;
constexpr int blocks_a_region = 8;

struct alignas(8) CellTask {
    std::uint32_t to_ask;  ///< None, if it only has to go dark.
    std::uint16_t cell;    ///< In its region.
    std::uint8_t still;
    std::uint8_t needed : 7;  ///< The fewest cameras that can light any of its voxels.
    std::uint8_t was_lit : 1;
};

/// Each region has a list of its own, which keeps them in order.
struct RegionTasks {
    int count;
    CellTask cells[region_cells];
};

__device__ __forceinline__ int index_of(glm::ivec3 region, int regions_x) {
    return (region.z * gridDim.y + region.y) * regions_x + region.x;
}

__global__ void __launch_bounds__(region_cells, 3)
    list_cells(const __grid_constant__ PerCamera<View> views, int min_cameras, Volume volume, RegionTasks* lists) {
    __shared__ unsigned some[region_bricks], all[region_bricks], moving[region_bricks];
    __shared__ int counts[region_warps];
    const glm::ivec3 region(blockIdx.x, blockIdx.y, blockIdx.z);
    const int warp = threadIdx.x / warp_lanes;
    if (threadIdx.x < region_bricks) some[threadIdx.x] = all[threadIdx.x] = moving[threadIdx.x] = 0;
    __syncthreads();
    for (int camera = threadIdx.x / region_bricks; camera < views.count; camera += brick_cells) {
        const int brick = threadIdx.x % region_bricks;
        const Sight sight = sight_of_cube(views.items[camera], corner_of(region, brick), brick_side);
        if (sight.some) atomicOr(some + brick, 1U << camera);
        if (sight.all) atomicOr(all + brick, 1U << camera);
        if (sight.moving) atomicOr(moving + brick, 1U << camera);
    }
    __syncthreads();

    const int brick = threadIdx.x / brick_cells;
    const int cell = threadIdx.x % brick_cells;
    const glm::ivec3 corner = corner_of(region, brick) + cell_corner(cell);
    const bool inside = volume.contains(corner_of(region, brick));
    const unsigned lit_cells = inside ? volume.lit[volume.brick_of(corner)] : 0;
    const Sights whole{some[brick], all[brick], moving[brick]};
    const unsigned to_test = inside && whole.may_light(min_cameras) ? whole.to_ask() : 0;
    Sights sights{.all = whole.all};
    for (int camera = 0; camera < views.count && to_test != 0; ++camera) {
        if ((to_test >> camera & 1U) != 0) sights.add(camera, sight_of_cube(views.items[camera], corner, cell_side));
    }
    const bool may_light = sights.may_light(min_cameras);
    const bool was_lit = (lit_cells >> cell & 1U) != 0;
    const unsigned listed = __ballot_sync(all_lanes, may_light || was_lit);
    if (lane_index() == 0) counts[warp] = __popc(listed);
    __syncthreads();

    if (cell == 0 && lit_cells != 0) volume.lit[volume.brick_of(corner)] = 0;
    int place = __popc(listed & ((1U << lane_index()) - 1));
    for (int before = 0; before < warp; ++before) place += counts[before];
    RegionTasks& list = lists[index_of(region, gridDim.x)];
    if (may_light || was_lit) {
        list.cells[place++] = {may_light ? sights.to_ask() : 0, static_cast<std::uint16_t>(threadIdx.x),
                               static_cast<std::uint8_t>(sights.still()),
                               static_cast<std::uint8_t>(cameras_needed(Sights::count(sights.all), min_cameras)),
                               was_lit};
    }
    if (threadIdx.x == region_cells - 1) list.count = place;
}

/// Tally::ask() for a lane's two voxels, the second two further along z, with all their lookups in flight together.
/// One with fewer than `needed_by_now` votes can no longer light, and spares the cache its lookup.
template <bool distorted>
__device__ __forceinline__ void ask_pair(const View& view, glm::vec3 centre, int needed_by_now, Tally (&tallies)[2]) {
    const glm::vec3 point = view.to_camera(centre);
    const glm::vec3 step = 2.0F * glm::vec3(view.right.z, view.down.z, view.forward.z);
    bool seen[2];
    TileRect rects[2];
    std::uint32_t sums[2];
#pragma unroll
    for (int i = 0; i < 2; ++i) {
        Footprint footprint;
        seen[i] = find_footprint<distorted>(view, i == 0 ? point : point + step, footprint);
        rects[i] = view.motion.tiles_around(footprint.centre, footprint.reach);
    }
    const MotionMap map = view.motion;
#pragma unroll
    for (int i = 0; i < 2; ++i) sums[i] = seen[i] && tallies[i].agreeing >= needed_by_now ? map.sum(rects[i]) : 0;
#pragma unroll
    for (int i = 0; i < 2; ++i) {
        tallies[i].add(sums[i], seen[i] ? rects[i].area() : 1);  // past a lens's fold, the area can be 0
        tallies[i].seeing -= seen[i] ? 0 : 1;
    }
}

__global__ void __launch_bounds__(gather_threads, 2)
    gather_cells(const __grid_constant__ PerCamera<View> views, int min_cameras, Volume volume,
                 const RegionTasks* lists) {
    constexpr int share = region_cells / blocks_a_region;
    const glm::ivec3 region(blockIdx.x / blocks_a_region, blockIdx.y, blockIdx.z);
    const RegionTasks& list = lists[index_of(region, gridDim.x / blocks_a_region)];
    const int begin = blockIdx.x % blocks_a_region * share;
    const int end = min(begin + share, list.count);
    for (int index = begin + threadIdx.x / warp_lanes; index < end; index += gather_threads / warp_lanes) {
        const CellTask task = list.cells[index];
        const glm::ivec3 corner = corner_of(region, task.cell / brick_cells);
        const int cell = task.cell % brick_cells;
        const int slot = cell * cell_voxels + lane_index();
        const glm::ivec3 voxel = corner + slot_voxel(slot);
        const glm::vec3 centre = glm::vec3(voxel) + 0.5F;
        Tally tallies[2] = {{.seeing = task.still}, {.seeing = task.still}};
        for (unsigned ask = task.to_ask; ask != 0; ask &= ask - 1) {
            const View& view = views.items[__ffs(ask) - 1];
            const int needed_by_now = task.needed - __popc(ask);
            if (view.lens.distorted) {
                ask_pair<true>(view, centre, needed_by_now, tallies);
            } else {
                ask_pair<false>(view, centre, needed_by_now, tallies);
            }
        }
        const float first_value = volume.contains(voxel) ? tallies[0].value(min_cameras) : 0;
        const float second_value = volume.contains(voxel + glm::ivec3(0, 0, 2)) ? tallies[1].value(min_cameras) : 0;
        const bool lit = __any_sync(all_lanes, first_value > 0 || second_value > 0);
        const int brick = volume.brick_of(corner);
        if (lit || task.was_lit) {
            __stcs(volume.brick_values(brick) + slot, first_value);  // streamed, so that the tables stay in cache
            __stcs(volume.brick_values(brick) + slot + warp_lanes, second_value);
        }
        if (lit && lane_index() == 0) {
            atomicOr(reinterpret_cast<unsigned*>(volume.lit) + brick / 4, 1U << (brick % 4 * brick_cells + cell));
        }
    }
}

}  // namespace

std::size_t consensus_scratch_bytes(const Volume& volume) {
    const dim3 regions = regions_of(volume);
    return sizeof(RegionTasks) * regions.x * regions.y * regions.z;
}

void project_consensus(Queue queue, std::span<const View> views, int min_cameras, const Volume& volume, void* scratch) {
    const PerCamera<View> batch(views);
    auto* lists = static_cast<RegionTasks*>(scratch);
    const dim3 regions = regions_of(volume);
    list_cells<<<regions, region_cells, 0, queue.stream>>>(batch, min_cameras, volume, lists);
    const dim3 blocks(regions.x * blocks_a_region, regions.y, regions.z);
    gather_cells<<<blocks, gather_threads, 0, queue.stream>>>(batch, min_cameras, volume, lists);
    check_launch("project the motion");
}

}  // namespace vs::cuda
