// Motion and its summed-area table, for all cameras in three launches.
//
// 1. A thread walks down one band of one column of tiles. Neighbouring threads read neighbouring words of each
//    pixel row. It writes the band's sum, tiles only where there is or was motion, and pixels where there is.
// 2. A block turns columns of band sums into the sum of everything above each band.
// 3. A block takes one band, and scans its rows across. Tiles near motion are thus read once more, and the
//    table is written once and never read back.
#include <cub/warp/warp_scan.cuh>

#include "core/stages/motion.hpp"
#include "cuda/device/launch.cuh"
#include "cuda/motion_background.cuh"
#include "cuda/stages.hpp"

namespace vs::cuda {
namespace {

constexpr int motion_threads = 128;

// From compute capability 9.0, a kernel can be launched while the one before it still runs.
__device__ __forceinline__ void await_last_kernel() {
#if __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
#endif
}

/// For a kernel that starts with await_last_kernel().
template <class... Parameters, class... Arguments>
void launch_early(Queue queue, void (*kernel)(Parameters...), dim3 blocks, dim3 threads,
                  const Arguments&... arguments) {
    cudaFuncAttributes compiled{};
    check(cudaFuncGetAttributes(&compiled, kernel), "find motion");
    cudaLaunchAttribute early{cudaLaunchAttributeProgrammaticStreamSerialization};
    early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config{blocks, threads, 0, queue.stream, &early, compiled.ptxVersion >= 90 ? 1U : 0U};
    check(cudaLaunchKernelEx(&config, kernel, arguments...), "find motion");
}

/// A warp takes a hold. They may overlap, but every thread that writes a word writes the same value.
__global__ void hold_tiles(const __grid_constant__ PerCamera<MotionJob> jobs, const Hold* holds, int count) {
    const int index = blockIdx.x * block_warps + threadIdx.x / warp_lanes;
    if (index >= count) return;
    const Hold hold = holds[index];
    const TileRect tiles = tiles_of(hold);
    for (int y = tiles.low.y + lane_index() / 8; y < tiles.high.y; y += warp_lanes / 8) {
        for (int x = tiles.low.x + lane_index() % 8; x < tiles.high.x; x += 8)
            words_of_row(jobs.items[hold.job], y)[x] |= TileState::held_bit;
    }
}

template <class Sample, class Walk>
__global__ void __launch_bounds__(motion_threads, Walk::resident_blocks)
    find_tile_motion(const __grid_constant__ PerCamera<MotionJob> jobs, std::uint32_t* tallies) {
    const MotionJob& job = jobs.items[blockIdx.z];
    const MotionMap& map = job.map;
    const int band = blockIdx.y;
    if (job.now.sample_bytes != sizeof(Sample) || band >= map.band_count()) return;
    const int tile_x = blockIdx.x * motion_threads + threadIdx.x;

    unsigned changed = 0;
    if (tile_x < map.tile_count.x) {
        const unsigned in_picture = all_lanes >> (8 * max((tile_x + 1) * tile_side - map.size.x, 0));
        unsigned band_sum = 0;
        const TileRect column{{tile_x, band * band_tiles},
                              {tile_x + 1, min((band + 1) * band_tiles, map.tile_count.y)}};
        const bool was_still = map.sum(column) == 0;  // the table is still the last frame's
        Walk walk(job, tile_x, column.low.y);
        for (int tile_y = column.low.y; tile_y < column.high.y; ++tile_y) {
            const TileMotion tile = walk.next(tile_y);
            unsigned sum = 0;
            if ((tile.rows[0] | tile.rows[1] | tile.rows[2] | tile.rows[3]) != 0) {
#pragma unroll
                for (int row = 0; row < tile_side; ++row) {
                    const int y = tile_y * tile_side + row;
                    const unsigned pixels =
                        y < map.size.y ? tile.rows[row] & in_picture & job.mask.kept(tile_x, tile_y, row) : 0;
                    sum = __dp4a(pixels, 0x01010101U, sum);
                    changed += __popc(__vsetne4(pixels, 0));
                    reinterpret_cast<unsigned*>(map.pixels)[y * map.tile_pitch + tile_x] = pixels;
                }
            }
            if (sum != 0 || !was_still) map.tiles[tile_y * map.tile_pitch + tile_x] = static_cast<std::uint16_t>(sum);
            band_sum += sum;
        }
        map.bands[band * map.tile_pitch + tile_x] = band_sum;
    }
    if (!__any_sync(all_lanes, changed != 0)) return;
    for (int step = warp_lanes / 2; step > 0; step /= 2) changed += __shfl_down_sync(all_lanes, changed, step);
    if (lane_index() == 0) atomicAdd(tallies + blockIdx.z, changed);
}

constexpr int bands_a_thread = 16;
constexpr int most_runs = max_picture_side / tile_side / band_tiles / bands_a_thread;

__global__ void __launch_bounds__(warp_lanes* most_runs)
    scan_bands(const __grid_constant__ PerCamera<MotionJob> jobs, std::uint32_t* tallies) {
    __shared__ unsigned runs[most_runs][warp_lanes];
    await_last_kernel();
    const MotionJob& job = jobs.items[blockIdx.y];
    const MotionMap& map = job.map;
    const int x = blockIdx.x * warp_lanes + threadIdx.x;
    const int first = threadIdx.y * bands_a_thread;
    if (x == 0 && first == 0) *job.changed = atomicExch(tallies + blockIdx.y, 0);
    const int count = x < map.tile_count.x ? map.band_count() - first : 0;
    unsigned sums[bands_a_thread];
    unsigned total = 0;
#pragma unroll
    for (int i = 0; i < bands_a_thread; ++i) {
        sums[i] = i < count ? map.bands[(first + i) * map.tile_pitch + x] : 0;
        total += sums[i];
    }
    runs[threadIdx.y][threadIdx.x] = total;
    __syncthreads();
    unsigned above = 0;
    for (int run = 0; run < threadIdx.y; ++run) above += runs[run][threadIdx.x];
#pragma unroll
    for (int i = 0; i < bands_a_thread; ++i) {
        if (i < count) map.bands[(first + i) * map.tile_pitch + x] = above;
        above += sums[i];
    }
}

constexpr int scan_threads = 512;

__device__ __forceinline__ uint4 plus(uint4 column, ushort4 tiles) {
    return {column.x + tiles.x, column.y + tiles.y, column.z + tiles.z, column.w + tiles.w};
}

__global__ void __launch_bounds__(scan_threads, 2) sum_tiles(const __grid_constant__ PerCamera<MotionJob> jobs) {
    constexpr int warps = scan_threads / warp_lanes;
    using Scan = cub::WarpScan<unsigned>;
    __shared__ Scan::TempStorage scratch[warps];
    __shared__ unsigned parts[band_tiles][warps];  // each warp's sum of a row, and then the sum of all to its left
    await_last_kernel();
    const int warp = threadIdx.x / warp_lanes;
    const MotionMap& map = jobs.items[blockIdx.y].map;
    const int band = blockIdx.x;
    if (band >= map.band_count()) return;
    const int first_y = band * band_tiles;
    const int rows = min(band_tiles, map.tile_count.y - first_y);

    unsigned swept = 0;  // in the warp that scans a row's parts
    for (int start = 0; start < map.tile_pitch; start += 4 * scan_threads) {
        const int x = start + 4 * threadIdx.x;
        const bool inside = x < map.tile_pitch;
        uint4 column = inside ? *reinterpret_cast<const uint4*>(map.bands + band * map.tile_pitch + x) : uint4{};
        // Columns whose sums do not grow through the band are still, and their tiles need no reading.
        bool moves = inside;
        if (inside && band + 1 < map.band_count()) {
            const uint4 next = *reinterpret_cast<const uint4*>(map.bands + (band + 1) * map.tile_pitch + x);
            moves = next.x != column.x || next.y != column.y || next.z != column.z || next.w != column.w;
        }
        ushort4 tiles[band_tiles] = {};
#pragma unroll
        for (int row = 0; row < band_tiles; ++row) {
            if (moves && row < rows)
                tiles[row] = *reinterpret_cast<const ushort4*>(map.tiles + (first_y + row) * map.tile_pitch + x);
        }
        unsigned left[band_tiles];
        unsigned own = column.x + column.y + column.z + column.w;
#pragma unroll
        for (int row = 0; row < band_tiles; ++row) {
            own += tiles[row].x + tiles[row].y + tiles[row].z + tiles[row].w;
            Scan(scratch[warp]).ExclusiveSum(own, left[row]);
            if (lane_index() == warp_lanes - 1) parts[row][warp] = left[row] + own;
        }
        __syncthreads();
        if (warp < band_tiles) {
            unsigned before = 0;
            unsigned total = 0;
            Scan(scratch[warp]).ExclusiveSum(lane_index() < warps ? parts[warp][lane_index()] : 0, before, total);
            if (lane_index() < warps) parts[warp][lane_index()] = swept + before;
            swept += total;
        }
        __syncthreads();
#pragma unroll
        for (int row = 0; row < band_tiles; ++row) {
            column = plus(column, tiles[row]);
            const unsigned sum = parts[row][warp] + left[row];
            if (inside && row < rows) {
                *reinterpret_cast<uint4*>(map.sums + (first_y + row + 1) * map.tile_pitch + x) = {
                    sum, sum + column.x, sum + column.x + column.y, sum + column.x + column.y + column.z};
            }
        }
        __syncthreads();
    }
}

template <class Sample>
auto tile_kernel(MotionModel model, bool with_evidence) {
    if (with_evidence) return find_tile_motion<Sample, BackgroundWalk<Sample, true>>;
    switch (model) {
        case MotionModel::background:
            return find_tile_motion<Sample, BackgroundWalk<Sample, false>>;
        case MotionModel::difference:
            return find_tile_motion<Sample, PlainWalk<Sample, MotionModel::difference>>;
        default:
            return find_tile_motion<Sample, PlainWalk<Sample, MotionModel::none>>;
    }
}

class CudaMotion final : public MotionKernels {
public:
    explicit CudaMotion(Context& context) : context_(context) {}

    void hold(std::span<const MotionJob> jobs, std::span<const Hold> holds) override {
        if (holds.empty()) return;
        const Hold* sent = context_.send(holds);
        const Queue queue = context_.queue();
        const int count = static_cast<int>(holds.size());
        hold_tiles<<<divide_up(count, block_warps), block_threads, 0, queue.stream>>>(PerCamera<MotionJob>(jobs), sent,
                                                                                      count);
        check_launch("hold the background");
    }

    void find(MotionModel model, std::span<const MotionJob> jobs) override {
        const Queue queue = context_.queue();
        auto* tallies = tallies_.as<std::uint32_t>();
        const PerCamera<MotionJob> batch(jobs);
        int columns = 0;
        int bands = 0;
        int depths = 0;
        for (const MotionJob& job : jobs) {
            columns = std::max(columns, job.map.tile_count.x);
            bands = std::max(bands, job.map.band_count());
            depths |= job.now.sample_bytes;
        }
        const dim3 blocks(divide_up(columns, motion_threads), bands, batch.count);
        if ((depths & 1) != 0)
            tile_kernel<std::uint8_t>(model, jobs[0].evidence != nullptr)<<<blocks, motion_threads, 0, queue.stream>>>(
                batch, tallies);
        if ((depths & 2) != 0)
            tile_kernel<std::uint16_t>(model, jobs[0].evidence != nullptr)<<<blocks, motion_threads, 0, queue.stream>>>(
                batch, tallies);
        const dim3 runs(warp_lanes, divide_up(bands, bands_a_thread));
        launch_early(queue, scan_bands, dim3(divide_up(columns, warp_lanes), batch.count), runs, batch, tallies);
        launch_early(queue, sum_tiles, dim3(bands, batch.count), scan_threads, batch);
        check_launch("find motion");
    }

private:
    Context& context_;
    /// One zero for each job, which find() leaves so.
    Buffer tallies_ = context_.allocate(max_cameras * sizeof(std::uint32_t));
};

}  // namespace

std::shared_ptr<MotionKernels> make_motion(Context& context) {
    return std::make_shared<CudaMotion>(context);
}

}  // namespace vs::cuda
