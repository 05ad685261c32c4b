// A warp takes one brick at a time, and never visits a dark one. Where it needs the whole brick, each lane loads
// four rows of four voxels, so the warp reads the brick's 2 kB in four contiguous sweeps.
#include "cuda/launch.cuh"

namespace vs::cuda {
namespace {

__device__ __forceinline__ void clear_brick(const Volume& volume, int brick) {
    for (int turn = 0; turn < quads_a_lane; ++turn) lane_quad(volume, brick, turn) = {};
    if (lane_index() == 0) volume.lit[brick] = 0;
}

__global__ void __launch_bounds__(block_threads) clear_bricks(Volume volume) {
    for_each_brick(
        volume, [&](int brick) { return volume.lit[brick] != 0; }, [&](int brick) { clear_brick(volume, brick); });
}

/// Bricks are taken in memory order, so that a brick's neighbours are still in cache.
template <int axis>
__global__ void __launch_bounds__(block_threads)
    blur_bricks(Volume from, const __grid_constant__ BlurPass pass, Volume to) {
    static_assert(brick_patches == warp_lanes);
    const int brick = blockIdx.x * block_warps + threadIdx.x / warp_lanes;
    if (brick >= from.brick_count()) return;
    if (from.lit[brick] == 0 && to.lit[brick] == 0 && !blur_reaches(from, pass, brick)) return;
    const bool lit = __any_sync(all_lanes, blur_patch<axis>(from, pass, to, brick, lane_index()));
    if (lane_index() == 0) to.lit[brick] = lit ? all_cells : 0;
}

__global__ void __launch_bounds__(block_threads) fade_bricks(Volume present, Volume past, float keep, bool remember) {
    const auto wanted = [&](int brick) { return (present.lit[brick] | past.lit[brick]) != 0; };
    for_each_brick(present, wanted, [&](int brick) {
        bool lit = false;
        for (int turn = 0; turn < quads_a_lane; ++turn) {
            const float4 now = lane_quad(present, brick, turn);
            const float4 before = lane_quad(past, brick, turn);
            const float4 shown{faded(now.x, before.x, keep), faded(now.y, before.y, keep), faded(now.z, before.z, keep),
                               faded(now.w, before.w, keep)};
            lane_quad(present, brick, turn) = shown;
            if (remember) lane_quad(past, brick, turn) = shown;
            lit = lit || largest_of(shown) > 0;
        }
        const std::uint8_t cells = __any_sync(all_lanes, lit) ? all_cells : 0;
        if (lane_index() == 0) present.lit[brick] = cells;
        if (lane_index() == 0 && remember) past.lit[brick] = cells;
    });
}

__global__ void __launch_bounds__(block_threads) count_values(Volume volume, std::uint32_t* counts) {
    static_assert(Histogram::bins == block_threads);
    __shared__ unsigned bins[Histogram::bins];
    bins[threadIdx.x] = 0;
    __syncthreads();
    const auto wanted = [&](int brick) { return volume.lit[brick] != 0; };
    for_each_brick(volume, wanted, [&](int brick) {
        float4 quads[quads_a_lane];
        for (int turn = 0; turn < quads_a_lane; ++turn) quads[turn] = lane_quad(volume, brick, turn);
        const auto count = [&](float value) {
            if (value > 0) atomicAdd(bins + Histogram::bin_of(value), 1);
        };
        for (const float4 quad : quads) count(quad.x), count(quad.y), count(quad.z), count(quad.w);
    });
    __syncthreads();
    if (bins[threadIdx.x] != 0) atomicAdd(counts + threadIdx.x, bins[threadIdx.x]);
}

__global__ void __launch_bounds__(block_threads)
    find_maxima(Volume volume, float floor, Peak* peaks, unsigned capacity, std::uint32_t* count) {
    const auto wanted = [&](int brick) { return volume.lit[brick] != 0; };
    for_each_brick(volume, wanted, [&](int brick) {
        const glm::ivec3 corner = volume.brick_corner(brick);
        for (unsigned cells = volume.lit[brick]; cells != 0; cells &= cells - 1) {
            for (int half = 0; half < 2; ++half) {
                const int slot = (__ffs(cells) - 1) * cell_voxels + half * warp_lanes + lane_index();
                const float value = volume.brick_values(brick)[slot];
                Peak peak;
                if (value <= floor || !find_peak(volume, corner + slot_voxel(slot), value, peak)) continue;
                if (const unsigned index = atomicAdd(count, 1); index < capacity) peaks[index] = peak;
            }
        }
    });
}

}  // namespace

void clear(Queue queue, const Volume& volume) {
    clear_bricks<<<brick_blocks(queue, volume), block_threads, 0, queue.stream>>>(volume);
    check_launch("clear the volume");
}

void blur(Queue queue, const Volume& from, const BlurPass& pass, const Volume& to) {
    const std::array kernels{blur_bricks<0>, blur_bricks<1>, blur_bricks<2>};
    kernels[pass.axis]<<<divide_up(from.brick_count(), block_warps), block_threads, 0, queue.stream>>>(from, pass, to);
    check_launch("blur the volume");
}

void fade(Queue queue, const Volume& present, const Volume& past, float keep, bool remember) {
    fade_bricks<<<brick_blocks(queue, present), block_threads, 0, queue.stream>>>(present, past, keep, remember);
    check_launch("fade the volume");
}

void histogram(Queue queue, const Volume& volume, std::uint32_t* counts) {
    check(cudaMemsetAsync(counts, 0, sizeof(Histogram), queue.stream), "reset the histogram");
    count_values<<<brick_blocks(queue, volume), block_threads, 0, queue.stream>>>(volume, counts);
    check_launch("count the voxels");
}

void find_peaks(Queue queue, const Volume& volume, float floor, std::span<Peak> peaks, std::uint32_t* count) {
    check(cudaMemsetAsync(count, 0, sizeof *count, queue.stream), "reset the count of maxima");
    find_maxima<<<brick_blocks(queue, volume), block_threads, 0, queue.stream>>>(
        volume, floor, peaks.data(), static_cast<unsigned>(peaks.size()), count);
    check_launch("find maxima");
}

}  // namespace vs::cuda
