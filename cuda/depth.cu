// A block converts a tile of 32 x 32 pixels, and a thread four pixels of one column. The patch is summed in shared
// memory, along rows and then along columns, so each depth is read from device memory about once.
#include "core/stages/depth.hpp"
#include "cuda/device/launch.cuh"
#include "cuda/stages.hpp"

namespace vs::cuda {
namespace {

constexpr int tile = warp_lanes;
constexpr int rows_a_thread = tile / block_warps;
constexpr int any_reach = -1;

/// With the reach as a constant, the loops unroll and the division is a multiplication.
template <int known_reach>
__global__ void __launch_bounds__(block_threads)
    convert_tiles(const __grid_constant__ PerCamera<RgbdJob> jobs, int given_reach, float threshold, float blend) {
    constexpr int widest = tile + (known_reach == any_reach ? max_depth_patch - 1 : 2 * known_reach);
    __shared__ float excess[widest * widest];
    __shared__ float row_sums[widest * tile];

    const RgbdJob& job = jobs.items[blockIdx.z];
    const glm::ivec2 size = job.depth.size;
    const glm::ivec2 corner(blockIdx.x * tile, blockIdx.y * tile);
    if (corner.x >= size.x || corner.y >= size.y) return;
    const int reach = known_reach == any_reach ? given_reach : known_reach;
    const int side = tile + 2 * reach;
    const int warp = static_cast<int>(threadIdx.x) / warp_lanes;
    const bool filters = blend > 0 && job.previous != nullptr;

    if (filters) {
#pragma unroll
        for (int turn = 0; turn < divide_up(widest * widest, block_threads); ++turn) {
            const int at = turn * block_threads + static_cast<int>(threadIdx.x);
            const int x = corner.x - reach + at % side;
            const int y = corner.y - reach + at / side;
            // Loading from the nearest pixel instead of branching lets all of a thread's loads be in flight at once.
            const int u = clamped(x, 0, size.x - 1);
            const int v = clamped(y, 0, size.y - 1);
            const float change = excess_change(job.measured(u, v), job.previous[job.index(u, v)], threshold);
            if (at < side * side) excess[at] = u == x && v == y ? change : 0;
        }
        __syncthreads();
        for (int row = warp; row < side; row += block_warps) {
            float sum = 0;
            for (int step = 0; step <= 2 * reach; ++step) sum += excess[row * side + lane_index() + step];
            row_sums[row * tile + lane_index()] = sum;
        }
        __syncthreads();
    }

    const int x = corner.x + lane_index();
    if (x >= size.x) return;
    float depths[rows_a_thread];
    std::uint32_t colours[rows_a_thread];
#pragma unroll
    for (int turn = 0; turn < rows_a_thread; ++turn) {
        const int row = warp * rows_a_thread + turn;
        const int y = lesser(corner.y + row, size.y - 1);
        depths[turn] = job.measured(x, y);
        colours[turn] = job.colour_image.exists() ? job.colour_at(x, y) : 0;
        if (!filters) continue;
        float sum = 0;
        for (int step = 0; step <= 2 * reach; ++step) sum += row_sums[(row + step) * tile + lane_index()];
        depths[turn] = filtered_depth(depths[turn], job.previous[job.index(x, y)], sum, blend);
    }
#pragma unroll
    for (int turn = 0; turn < rows_a_thread; ++turn) {
        const int y = corner.y + warp * rows_a_thread + turn;
        if (y >= size.y) break;
        if (job.metres != nullptr) job.metres[job.index(x, y)] = depths[turn];
        if (job.depth_image.exists()) surf2Dwrite(job.depth_texel(depths[turn]), job.depth_image.surface, x * 4, y);
        if (job.colour_image.exists()) surf2Dwrite(colours[turn], job.colour_image.surface, x * 4, y);
    }
}

__global__ void survey_pixels(const __grid_constant__ SurveyJob job) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < job.lens.size.x && y < job.lens.size.y) survey_pixel(job, x, y);
}

class CudaDepth final : public DepthKernels {
public:
    explicit CudaDepth(Context& context) : context_(context) {}

    void convert(std::span<const RgbdJob> jobs, const DepthFilter& filter) override {
        if (jobs.empty()) return;
        const Queue queue = context_.queue();
        glm::ivec2 largest(1);
        for (const RgbdJob& job : jobs)
            largest = {std::max(largest.x, job.depth.size.x), std::max(largest.y, job.depth.size.y)};
        const PerCamera<RgbdJob> batch(jobs);
        const int reach = filter.patch / 2;
        const auto kernel = reach == 2 ? convert_tiles<2> : convert_tiles<any_reach>;
        kernel<<<dim3(divide_up(largest.x, tile), divide_up(largest.y, tile), batch.count), block_threads, 0,
                 queue.stream>>>(batch, reach, static_cast<float>(filter.threshold_m),
                                 static_cast<float>(filter.blend));
        check_launch("convert depth frames");
    }

    void survey(const SurveyJob& job) override {
        const Queue queue = context_.queue();
        const dim3 blocks(divide_up(job.lens.size.x, 32), divide_up(job.lens.size.y, 8));
        survey_pixels<<<blocks, dim3(32, 8), 0, queue.stream>>>(job);
        check_launch("survey a depth frame");
    }

private:
    Context& context_;
};

}  // namespace

std::shared_ptr<DepthKernels> make_depth(Context& context) {
    return std::make_shared<CudaDepth>(context);
}

}  // namespace vs::cuda
