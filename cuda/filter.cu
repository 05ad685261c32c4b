// A warp takes one brick at a time, and never visits a dark one. Where it needs the whole brick, each lane loads
// four rows of four voxels, so the warp reads the brick's 2 kB in four contiguous sweeps.
#include "core/stages/filter.hpp"
#include "cuda/device/copies.hpp"
#include "cuda/device/launch.cuh"
#include "cuda/filter.hpp"
#include "cuda/stages.hpp"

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

class CudaFilter final : public FilterKernels {
public:
    explicit CudaFilter(Context& context) : context_(context) { context.reserve(context.counters, sizeof(Histogram)); }

    void clear(const Volume& volume) override { cuda::clear(context_.queue(), volume); }

    void blur(const Volume& from, const BlurPass& pass, const Volume& to) override {
        const Queue queue = context_.queue();
        const std::array kernels{blur_bricks<0>, blur_bricks<1>, blur_bricks<2>};
        kernels[pass.axis]<<<divide_up(from.brick_count(), block_warps), block_threads, 0, queue.stream>>>(from, pass,
                                                                                                           to);
        check_launch("blur the volume");
    }

    void fade(const Volume& present, const Volume& past, float keep, bool remember) override {
        const Queue queue = context_.queue();
        fade_bricks<<<brick_blocks(queue, present), block_threads, 0, queue.stream>>>(present, past, keep, remember);
        check_launch("fade the volume");
    }

    void start_histogram(const Volume& volume) override {
        const Queue queue = context_.queue();
        auto* counts = context_.counters.as<std::uint32_t>();
        check(cudaMemsetAsync(counts, 0, sizeof(Histogram), queue.stream), "reset the histogram");
        count_values<<<brick_blocks(queue, volume), block_threads, 0, queue.stream>>>(volume, counts);
        check_launch("count the voxels");
        copy_bytes(queue, counts, counted_.open<void>(sizeof(Histogram::counts)), sizeof(Histogram::counts));
        counted_.close(queue);
    }
    Histogram finish_histogram() override {
        return {*counted_.collect<decltype(Histogram::counts)>("count the voxels")};
    }

private:
    Context& context_;
    Mailbox counted_;
};

}  // namespace

void clear(Queue queue, const Volume& volume) {
    clear_bricks<<<brick_blocks(queue, volume), block_threads, 0, queue.stream>>>(volume);
    check_launch("clear the volume");
}

std::shared_ptr<FilterKernels> make_filter(Context& context) {
    return std::make_shared<CudaFilter>(context);
}

}  // namespace vs::cuda
