// Ray projection by beams (core/stages/beams.hpp), with a launch for each camera and a block for each patch.
//
// One warp plans the patch's beams while another sums its rows into shared memory. Then a thread takes one voxel of a
// beam. All threads go through all of the beam's rows together, so their loads fall into different banks. At the end, a
// thread walks the ray of each pixel that no beam took.
#include <cub/block/block_scan.cuh>

#include "cuda/device/launch.cuh"
#include "cuda/filter.hpp"
#include "cuda/rays_patch.hpp"
#include "cuda/stages.hpp"

namespace vs::cuda {
namespace {

struct SweptBeam {
    Beam beam;
    Sweep sweep;
};

/// One thread's additions to the volume.
struct Adder {
    const View& view;
    const Volume& volume;
    int last_brick = -1;

    __device__ __forceinline__ void operator()(glm::ivec3 voxel, float amount) {
        if (is_behind_ground(view, voxel)) return;
        const int brick = volume.brick_of(voxel);
        atomicAdd(volume.brick_values(brick) + slot_of(voxel), amount);
        if (brick != last_brick) volume.lit[brick] = all_cells;
        last_brick = brick;
    }
};

template <class Sums>
__device__ __forceinline__ void sweep_beam(const View& view, const SweptBeam& swept, const Sums& sums,
                                           float attenuation, const Volume& volume) {
    using Scan = cub::BlockScan<int, block_threads, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ typename Scan::TempStorage scratch;
    __shared__ cub::Uninitialized<VoxelBox[block_threads]> slab_store;
    __shared__ int starts[block_threads];
    VoxelBox* slabs = slab_store.Alias();
    for (int first = 0; first < swept.sweep.slab_count(); first += block_threads) {
        const int mine = first + threadIdx.x;
        slabs[threadIdx.x] = mine < swept.sweep.slab_count() ? swept.sweep.slab(mine) : VoxelBox{};
        int total = 0;
        Scan(scratch).ExclusiveSum(slabs[threadIdx.x].count(), starts[threadIdx.x], total);
        __syncthreads();
        for (int index = threadIdx.x; index < total; index += block_threads) {
            int slab = 0;
#pragma unroll
            for (int step = block_threads / 2; step > 0; step /= 2) slab += starts[slab + step] <= index ? step : 0;
            const glm::ivec3 voxel = voxel_of_slab(slabs[slab], index - starts[slab]);
            const float amount = gather_rays(sums, swept.beam, view.eye, voxel, attenuation);
            if (amount != 0) Adder{view, volume}(voxel, amount);
        }
        __syncthreads();
    }
}

template <class Sums>
__global__ void __launch_bounds__(block_threads, 4)
    project_patches(const __grid_constant__ View view, float attenuation, Volume volume) {
    constexpr glm::ivec2 size(Sums::width, patch_rows);
    constexpr int parts = part_count<Sums>;
    static_assert(parts <= warp_lanes && patch_rows == warp_lanes);
    __shared__ Sums sums;
    __shared__ cub::Uninitialized<SweptBeam[parts]> beam_store;
    __shared__ unsigned to_sweep, to_walk;  // a bit for each part
    SweptBeam* beams = beam_store.Alias();

    const glm::ivec2 corner = glm::ivec2(blockIdx.x, blockIdx.y) * size;
    const glm::ivec2 end = glm::min((corner + size) / tile_side, view.motion.tile_count);
    if (view.motion.sum({corner / tile_side, end}) == 0) return;

    const int lane = lane_index();
    if (threadIdx.x < warp_lanes) {
        const glm::ivec2 pixel = corner + corner_of_part<Sums>(lane);
        Beam beam;
        const BeamPlan plan =
            lane < parts ? plan_part<Sums>(view, pixel, volume.size, attenuation, beam) : BeamPlan::skip;
        if (plan == BeamPlan::sweep) beams[lane] = {beam, Sweep(beam, view.eye, {{0, 0, 0}, volume.size})};
        const unsigned swept = __ballot_sync(all_lanes, plan == BeamPlan::sweep);
        const unsigned walked = __ballot_sync(all_lanes, plan == BeamPlan::walk);
        if (lane == 0) {
            to_sweep = swept;
            to_walk = walked;
        }
    } else if (threadIdx.x < 2 * warp_lanes) {
        sums.fill_row(view.motion, corner, lane);
    }
    __syncthreads();

    for (unsigned left = to_sweep; left != 0; left &= left - 1)
        sweep_beam(view, beams[__ffs(left) - 1], sums, attenuation, volume);

    for (int index = threadIdx.x; index < size.x * size.y; index += block_threads) {
        const int part = index / square(part_px);
        const glm::ivec2 pixel =
            corner + corner_of_part<Sums>(part) + glm::ivec2(index % part_px, index / part_px % part_px);
        if ((to_walk >> part & 1) == 0 || pixel.x >= view.motion.size.x || pixel.y >= view.motion.size.y) continue;
        cast_pixel(view, pixel.x, pixel.y, volume.size, attenuation, Adder{view, volume});
    }
}

template <class Sums>
void project_view(Queue queue, const View& view, float attenuation, const Volume& volume) {
    const dim3 blocks(divide_up(view.motion.size.x, Sums::width), divide_up(view.motion.size.y, patch_rows));
    project_patches<Sums><<<blocks, block_threads, 0, queue.stream>>>(view, attenuation, volume);
}

class CudaRays final : public RayKernels {
public:
    explicit CudaRays(Context& context) : context_(context) {}

    void project(std::span<const View> views, float attenuation, const Volume& volume) override {
        const Queue queue = context_.queue();
        const auto launch = attenuation == 0 ? project_view<PlainSums> : project_view<AttenuatedSums>;
        clear(queue, volume);
        for (const View& view : views) launch(queue, view, attenuation, volume);
        check_launch("cast rays");
    }

private:
    Context& context_;
};

}  // namespace

std::shared_ptr<RayKernels> make_rays(Context& context) {
    return std::make_shared<CudaRays>(context);
}

}  // namespace vs::cuda
