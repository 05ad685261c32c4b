// Motion and its summed-area table, for all cameras in three launches.
//
// 1. A thread walks down one band of one column of tiles. Neighbouring threads read neighbouring words of each
//    pixel row. It writes each tile's sum and the band's, and pixels only where something changed.
// 2. A thread turns one column of band sums into the sum of everything above each band.
// 3. A block takes one band, and scans its rows across. The tiles are thus read once more, and the table is
//    written once and never read back.
#include <cub/block/block_scan.cuh>

#include "cuda/launch.cuh"

namespace vs::cuda {
namespace {

constexpr int motion_threads = 128;

/// A tile's row of samples, which loads as one word.
template <class Sample>
struct alignas(tile_side * sizeof(Sample)) Quad {
    Sample at[tile_side];
};

/// Rows are padded to 16 bytes, so a quad that overhangs the picture is still readable.
template <class Sample>
__device__ __forceinline__ Quad<Sample> load_quad(const std::uint8_t* luma, int pitch, int tile_x, int y) {
    using Word = std::conditional_t<sizeof(Sample) == 1, unsigned, uint2>;
    const Word word = __ldg(reinterpret_cast<const Word*>(row_of(luma, pitch, y)) + tile_x);
    Quad<Sample> quad;
    memcpy(&quad, &word, sizeof word);
    return quad;
}

/// The motion of a tile: one word a row, one byte a pixel.
struct TileMotion {
    unsigned rows[tile_side];
};

template <class Sample, MotionModel model>
__device__ __forceinline__ TileMotion plain_tile(const MotionJob& job, int tile_x, int tile_y) {
    Quad<Sample> now[tile_side];
    Quad<Sample> before[tile_side];
#pragma unroll
    for (int row = 0; row < tile_side; ++row) {
        const int y = min(tile_y * tile_side + row, job.now.size.y - 1);
        now[row] = load_quad<Sample>(job.now.luma, job.now.luma_pitch, tile_x, y);
        if (model == MotionModel::difference) before[row] = load_quad<Sample>(job.before, job.before_pitch, tile_x, y);
    }
    TileMotion tile{};
    if constexpr (sizeof(Sample) == 1 && model == MotionModel::difference) {
        // Almost every tile is still, which four bytes at a time can tell.
        unsigned over = 0;
#pragma unroll
        for (int row = 0; row < tile_side; ++row) {
            const unsigned change =
                __vabsdiffu4(*reinterpret_cast<unsigned*>(&now[row]), *reinterpret_cast<unsigned*>(&before[row]));
            over |= __vsetgtu4(change, min(job.rule.threshold, 255) * 0x01010101U);
        }
        if (over == 0) return tile;
    }
#pragma unroll
    for (int row = 0; row < tile_side; ++row) {
#pragma unroll
        for (int i = 0; i < tile_side; ++i) {
            const int codes = model == MotionModel::difference ? abs(now[row].at[i] - before[row].at[i])
                                                               : now[row].at[i] - job.rule.dark;
            tile.rows[row] |= static_cast<unsigned>(plain_motion(codes, job.rule)) << (8 * i);
        }
    }
    return tile;
}

template <class Sample>
__device__ __forceinline__ TileMotion background_tile(const MotionJob& job, int tile_x, int tile_y) {
    struct alignas(16) States {
        Background<Sample> at[tile_side];
    };
    const Planes& now = job.now;
    const int x = tile_x * tile_side;
    const auto states_at = [&](int row) {
        return row_of(static_cast<States*>(job.background), job.map.tile_pitch, tile_y * tile_side + row) + tile_x;
    };
    States states[tile_side];
#pragma unroll
    for (int row = 0; row < tile_side; ++row) states[row] = *states_at(row);

    int around[tile_side + 2][tile_side + 2];
#pragma unroll
    for (int row = 0; row < tile_side + 2; ++row) {
        const int y = clamped(tile_y * tile_side + row - 1, 0, now.size.y - 1);
        const auto* samples = reinterpret_cast<const Sample*>(row_of(now.luma, now.luma_pitch, y));
        const Quad<Sample> quad = load_quad<Sample>(now.luma, now.luma_pitch, tile_x, y);
        around[row][0] = __ldg(samples + max(x - 1, 0));
        around[row][tile_side + 1] = __ldg(samples + min(x + tile_side, now.size.x - 1));
#pragma unroll
        for (int i = 0; i < tile_side; ++i)
            around[row][i + 1] = x + i < now.size.x ? quad.at[i] : around[row][tile_side + 1];
    }

    TileMotion tile{};
#pragma unroll
    for (int row = 0; row < tile_side; ++row) {
        int columns[tile_side + 2];
#pragma unroll
        for (int i = 0; i < tile_side + 2; ++i)
            columns[i] = around[row][i] + 2 * around[row + 1][i] + around[row + 2][i];
#pragma unroll
        for (int i = 0; i < tile_side; ++i) {
            const int value = smoothed(columns[i], columns[i + 1], columns[i + 2]);
            int mean = job.rule.first ? value : static_cast<int>(states[row].at[i].mean);
            int noise = job.rule.first ? 0 : static_cast<int>(states[row].at[i].noise);
            tile.rows[row] |= static_cast<unsigned>(background_motion(value, mean, noise, job.rule)) << (8 * i);
            states[row].at[i].set(mean, noise);
        }
        if (job.rule.learn) *states_at(row) = states[row];
    }
    return tile;
}

template <class Sample, MotionModel model>
__global__ void __launch_bounds__(motion_threads)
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
        for (int tile_y = band * band_tiles; tile_y < min((band + 1) * band_tiles, map.tile_count.y); ++tile_y) {
            TileMotion tile;
            if constexpr (model == MotionModel::background) {
                tile = background_tile<Sample>(job, tile_x, tile_y);
            } else {
                tile = plain_tile<Sample, model>(job, tile_x, tile_y);
            }
            unsigned sum = 0;
            if ((tile.rows[0] | tile.rows[1] | tile.rows[2] | tile.rows[3]) != 0) {
#pragma unroll
                for (int row = 0; row < tile_side; ++row) {
                    const int y = tile_y * tile_side + row;
                    const unsigned pixels = y < map.size.y ? tile.rows[row] & in_picture : 0;
                    sum = __dp4a(pixels, 0x01010101U, sum);
                    changed += __popc(__vsetne4(pixels, 0));
                    reinterpret_cast<unsigned*>(map.pixels)[y * map.tile_pitch + tile_x] = pixels;
                }
            }
            map.tiles[tile_y * map.tile_pitch + tile_x] = static_cast<std::uint16_t>(sum);
            band_sum += sum;
        }
        map.bands[band * map.tile_pitch + tile_x] = band_sum;
    }
    if (!__any_sync(all_lanes, changed != 0)) return;
    for (int step = warp_lanes / 2; step > 0; step /= 2) changed += __shfl_down_sync(all_lanes, changed, step);
    if (lane_index() == 0) atomicAdd(tallies + blockIdx.z, changed);
}

__global__ void scan_bands(const __grid_constant__ PerCamera<MotionJob> jobs, std::uint32_t* tallies) {
    constexpr int in_flight = 16;
    const MotionJob& job = jobs.items[blockIdx.y];
    const MotionMap& map = job.map;
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    if (x == 0) *job.changed = atomicExch(tallies + blockIdx.y, 0);
    if (x >= map.tile_count.x) return;
    unsigned above = 0;
    for (int first = 0; first < map.band_count(); first += in_flight) {
        unsigned sums[in_flight];
#pragma unroll
        for (int i = 0; i < in_flight; ++i) {
            sums[i] = first + i < map.band_count() ? map.bands[(first + i) * map.tile_pitch + x] : 0;
        }
#pragma unroll
        for (int i = 0; i < in_flight; ++i) {
            if (first + i < map.band_count()) map.bands[(first + i) * map.tile_pitch + x] = above;
            above += sums[i];
        }
    }
}

constexpr int scan_threads = 512;

__global__ void __launch_bounds__(scan_threads) sum_tiles(const __grid_constant__ PerCamera<MotionJob> jobs) {
    using Scan = cub::BlockScan<unsigned, scan_threads, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ typename Scan::TempStorage scratch[band_tiles];
    const MotionMap& map = jobs.items[blockIdx.y].map;
    const int band = blockIdx.x;
    if (band >= map.band_count()) return;
    const int first_y = band * band_tiles;
    const int rows = min(band_tiles, map.tile_count.y - first_y);

    unsigned left[band_tiles] = {};
    for (int start = 0; start < map.tile_pitch; start += 4 * scan_threads) {
        const int x = start + 4 * threadIdx.x;
        const bool inside = x < map.tile_pitch;
        uint4 column = inside ? *reinterpret_cast<const uint4*>(map.bands + band * map.tile_pitch + x) : uint4{};
        ushort4 tiles[band_tiles] = {};
#pragma unroll
        for (int row = 0; row < band_tiles; ++row) {
            if (inside && row < rows)
                tiles[row] = *reinterpret_cast<const ushort4*>(map.tiles + (first_y + row) * map.tile_pitch + x);
        }
#pragma unroll
        for (int row = 0; row < band_tiles; ++row) {
            column = {column.x + tiles[row].x, column.y + tiles[row].y, column.z + tiles[row].z,
                      column.w + tiles[row].w};
            unsigned sum = 0;
            unsigned total = 0;
            Scan(scratch[row]).ExclusiveSum(column.x + column.y + column.z + column.w, sum, total);
            sum += left[row];
            left[row] += total;
            if (inside && row < rows) {
                *reinterpret_cast<uint4*>(map.sums + (first_y + row + 1) * map.tile_pitch + x) = {
                    sum, sum + column.x, sum + column.x + column.y, sum + column.x + column.y + column.z};
            }
        }
        __syncthreads();
    }
}

template <class Sample>
auto tile_kernel(MotionModel model) {
    switch (model) {
        case MotionModel::background:
            return find_tile_motion<Sample, MotionModel::background>;
        case MotionModel::difference:
            return find_tile_motion<Sample, MotionModel::difference>;
        default:
            return find_tile_motion<Sample, MotionModel::none>;
    }
}

}  // namespace

void find_motion(Queue queue, MotionModel model, std::span<const MotionJob> jobs, std::uint32_t* tallies) {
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
        tile_kernel<std::uint8_t>(model)<<<blocks, motion_threads, 0, queue.stream>>>(batch, tallies);
    if ((depths & 2) != 0)
        tile_kernel<std::uint16_t>(model)<<<blocks, motion_threads, 0, queue.stream>>>(batch, tallies);
    scan_bands<<<dim3(divide_up(columns, 64), batch.count), 64, 0, queue.stream>>>(batch, tallies);
    sum_tiles<<<dim3(bands, batch.count), scan_threads, 0, queue.stream>>>(batch);
    check_launch("find motion");
}

}  // namespace vs::cuda
