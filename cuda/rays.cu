// Ray projection, one camera after another, in one of two ways.
//
// Gathering (rays_outline.hpp) takes three launches: a block sums four rows of pixels across; a thread lists a brick
// that motion may reach; a thread sums one voxel's outline. A block keeps to one brick, whose outlines overlap in
// cache.
//
// Where that would not be exact, a thread walks the ray of one pixel and adds to the voxels atomically. A warp takes
// a patch of 8 x 4 pixels, which tend to change together.
#include <cub/block/block_scan.cuh>

#include "core/stages/rays.hpp"
#include "cuda/device/launch.cuh"
#include "cuda/filter.hpp"
#include "cuda/rays_outline.hpp"
#include "cuda/stages.hpp"

namespace vs::cuda {
namespace {

/// The bricks that a camera's rays may reach.
struct BrickList {
    int* bricks = nullptr;   ///< Room for every brick.
    int* lengths = nullptr;  ///< Of the part that grows from the front, and of that from the back.
};

__global__ void __launch_bounds__(block_threads) sum_rows(MotionMap map, RowSums rows) {
    using Scan = cub::BlockScan<unsigned, block_threads, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ typename Scan::TempStorage scratch[tile_side];
    const int tile_y = blockIdx.x;
    unsigned left[tile_side] = {};
    for (int start = 0; start < map.tile_pitch; start += block_threads) {
        const int tile_x = start + threadIdx.x;
        const bool moving = tile_x < map.tile_count.x && map.tile(tile_x, tile_y) != 0;
        unsigned sums[tile_side][tile_side];
#pragma unroll
        for (int row = 0; row < tile_side; ++row) {
            const auto* words = reinterpret_cast<const unsigned*>(map.pixels);
            const unsigned pixels = moving ? words[(tile_y * tile_side + row) * map.tile_pitch + tile_x] : 0;
            unsigned sum = 0;
            unsigned total = 0;
            Scan(scratch[row]).ExclusiveSum(__dp4a(pixels, 0x01010101U, 0U), sum, total);
            sum += left[row];
            left[row] += total;
#pragma unroll
            for (int i = 0; i < tile_side; ++i) {
                sums[i][row] = sum;
                sum += pixels >> (8 * i) & 0xFFU;
            }
        }
#pragma unroll
        for (int i = 0; i < tile_side && tile_x < map.tile_pitch; ++i) {
            reinterpret_cast<uint4&>(rows.at(tile_x * tile_side + i, tile_y * tile_side)) = {sums[i][0], sums[i][1],
                                                                                             sums[i][2], sums[i][3]};
        }
        __syncthreads();
    }
}

/// Voxels close to the eye have outlines of thousands of rows. They go first, or they would finish long after the rest.
__global__ void list_reached_bricks(const __grid_constant__ View view, Volume volume, BrickList list) {
    constexpr float close_voxels = 40;
    const glm::ivec3 corner = corner_of(glm::ivec3(blockIdx.x, blockIdx.y, blockIdx.z), threadIdx.x);
    if (!volume.contains(corner) || !rays_may_reach(view, corner, brick_side)) return;
    if (view.to_camera(corner).z < close_voxels) {
        list.bricks[atomicAdd(list.lengths, 1)] = volume.brick_of(corner);
    } else {
        list.bricks[volume.brick_count() - 1 - atomicAdd(list.lengths + 1, 1)] = volume.brick_of(corner);
    }
}

__global__ void __launch_bounds__(brick_voxels, 2)
    gather_outlines(const __grid_constant__ View view, RowSums rows, Volume volume, BrickList list) {
    const int close = list.lengths[0];
    for (int index = blockIdx.x, end = close + list.lengths[1]; index < end; index += gridDim.x) {
        const int brick = list.bricks[index < close ? index : volume.brick_count() - 1 - (index - close)];
        const glm::ivec3 voxel = volume.brick_corner(brick) + slot_voxel(threadIdx.x);
        const float sum = volume.contains(voxel) ? gather_rays(view, rows, voxel) : 0;
        if (sum == 0 || is_behind_ground(view, voxel)) continue;
        atomicAdd(volume.brick_values(brick) + threadIdx.x, sum);  // uncontended, and does not wait for a load
        volume.lit[brick] = all_cells;
    }
}

__global__ void cast_rays(const __grid_constant__ View view, float attenuation, Volume volume) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= view.motion.size.x || y >= view.motion.size.y) return;
    int last_brick = -1;
    cast_pixel(view, x, y, volume.size, attenuation, [&](glm::ivec3 voxel, float amount) {
        if (is_behind_ground(view, voxel)) return;
        const int brick = volume.brick_of(voxel);
        atomicAdd(volume.brick_values(brick) + slot_of(voxel), amount);
        if (brick != last_brick) volume.lit[brick] = all_cells;
        last_brick = brick;
    });
}

bool can_gather(const View& view, float attenuation) {
    return attenuation == 0 && !view.lens.distorted;
}

std::size_t row_sums_bytes(std::span<const View> views, float attenuation) {
    std::size_t pixels = 0;
    for (const View& view : views) {
        if (!can_gather(view, attenuation)) continue;
        pixels = std::max<std::size_t>(pixels, view.motion.pixel_pitch() * view.motion.tile_count.y * tile_side);
    }
    return pixels * sizeof(std::uint32_t);
}

class CudaRays final : public RayKernels {
public:
    explicit CudaRays(Context& context) : context_(context) { context.reserve(context.counters, 2 * sizeof(int)); }

    void project(std::span<const View> views, float attenuation, const Volume& volume) override {
        context_.reserve(row_sums_, row_sums_bytes(views, attenuation));
        context_.reserve(context_.lists, static_cast<std::size_t>(volume.brick_count()) * sizeof(int));
        const BrickList list{context_.lists.as<int>(), context_.counters.as<int>()};
        const Queue queue = context_.queue();
        clear(queue, volume);
        for (const View& view : views) {
            const MotionMap& map = view.motion;
            if (!can_gather(view, attenuation)) {
                const dim3 blocks(divide_up(map.size.x, 8), divide_up(map.size.y, 16));
                cast_rays<<<blocks, dim3(8, 16), 0, queue.stream>>>(view, attenuation, volume);
                continue;
            }
            const RowSums rows{row_sums_.as<std::uint32_t>(), map.pixel_pitch()};
            const int blocks = std::min(volume.brick_count(), queue.multiprocessors * 64);
            check(cudaMemsetAsync(list.lengths, 0, 2 * sizeof(int), queue.stream), "reset the list of bricks");
            sum_rows<<<map.tile_count.y, block_threads, 0, queue.stream>>>(map, rows);
            list_reached_bricks<<<regions_of(volume), region_bricks, 0, queue.stream>>>(view, volume, list);
            gather_outlines<<<blocks, brick_voxels, 0, queue.stream>>>(view, rows, volume, list);
        }
        check_launch("cast rays");
    }

private:
    Context& context_;
    Buffer row_sums_;
};

}  // namespace

std::shared_ptr<RayKernels> make_rays(Context& context) {
    return std::make_shared<CudaRays>(context);
}

}  // namespace vs::cuda
