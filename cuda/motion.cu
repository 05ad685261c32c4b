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

/// A tile's row and the quads on either side.
template <class Sample>
struct Strip {
    using Word = std::conditional_t<sizeof(Sample) == 1, unsigned, unsigned long long>;
    static constexpr int bits = 8 * sizeof(Sample);
    static constexpr Word sample_mask = (Word{1} << bits) - 1;
    Word quads[3];

    /// Fills what lies beyond the picture with its edge. `inside` counts the samples up to the right edge.
    __device__ __forceinline__ void repeat_edges(bool at_left, int inside) {
        constexpr Word ones = ~Word{0} / sample_mask;
        if (at_left) quads[0] = (quads[1] & sample_mask) * ones;
        const Word edge = (quads[2] >> (bits * ((inside - 1) & 3)) & sample_mask) * ones;
#pragma unroll
        for (int part = 1; part < 3; ++part) {
            const int kept = clamped(inside - part * tile_side, 0, tile_side);
            const Word beyond = kept == tile_side ? 0 : ~Word{0} << (bits * kept);
            quads[part] = (quads[part] & ~beyond) | (edge & beyond);
        }
    }
    /// The sum of the samples around pixel `i` of the tile, each times `weight(offset)`. With constant arguments,
    /// that is one instruction for each quad of bytes that it touches.
    template <class Weight>
    __device__ __forceinline__ int weigh(int i, Weight weight) const {
        int sum = 0;
#pragma unroll
        for (int part = 0; part < 3; ++part) {
            unsigned weights = 0;
#pragma unroll
            for (int k = 0; k < tile_side; ++k) {
                const int factor = weight((part - 1) * tile_side + k - i);
                weights |= static_cast<unsigned>(factor & 0xFF) << (8 * k);
                if constexpr (sizeof(Sample) == 2)
                    sum += factor * static_cast<int>(quads[part] >> (bits * k) & sample_mask);
            }
            if (sizeof(Sample) == 1 && weights != 0) {
                asm("dp4a.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(static_cast<unsigned>(quads[part])), "r"(weights));
            }
        }
        return sum;
    }
};

template <class Sample, bool with_evidence>
__device__ __forceinline__ TileMotion background_tile(const MotionJob& job, int tile_x, int tile_y) {
    struct alignas(16) States {
        Background<Sample> at[tile_side];
    };
    const auto states_at = [&](int row) {
        return row_of(static_cast<States*>(job.background), job.map.tile_pitch, tile_y * tile_side + row) + tile_x;
    };
    States states[tile_side];
#pragma unroll
    for (int row = 0; row < tile_side; ++row) states[row] = *states_at(row);
    Strip<Sample> strips[tile_side + 2 * surround_reach];
    const auto y_of = [&](int row) {
        return clamped(tile_y * tile_side + row - surround_reach, 0, job.now.size.y - 1);
    };
    // Quads past the picture's edge are loaded as their neighbour, and mended afterwards.
    const int last_quad = job.map.tile_count.x - 1;
#pragma unroll
    for (int row = 0; row < tile_side + 2 * surround_reach; ++row) {
#pragma unroll
        for (int part = 0; part < 3; ++part) {
            const auto* words = reinterpret_cast<const typename Strip<Sample>::Word*>(
                row_of(job.now.luma, job.now.luma_pitch, y_of(row)));
            strips[row].quads[part] = __ldg(words + clamped(tile_x + part - 1, 0, last_quad));
        }
    }
    if (tile_x == 0 || tile_x >= last_quad - 1) {
#pragma unroll
        for (auto& strip : strips) strip.repeat_edges(tile_x == 0, job.now.size.x - (tile_x - 1) * tile_side);
    }

    const auto narrow = [](int offset) { return greater(2 - magnitude(offset), 0); };
    const auto wide = [](int offset) { return clamped(surround_reach + 1 - magnitude(offset), 0, 2); };
    const auto slope = [](int offset) { return magnitude(offset) == 1 ? offset : 0; };
    TileMotion tile{};
#pragma unroll
    for (int i = 0; i < tile_side; ++i) {
        int above[tile_side + 2 * surround_reach + 1] = {};  // running sums of the rows' surroundings
        int centres[tile_side + 2];
        int slopes[tile_side + 2];
#pragma unroll
        for (int row = 0; row < tile_side + 2 * surround_reach; ++row)
            above[row + 1] = above[row] + strips[row].weigh(i, wide);
#pragma unroll
        for (int row = 0; row < tile_side + 2; ++row) {
            centres[row] = strips[row + surround_reach - 1].weigh(i, narrow);
            slopes[row] = strips[row + surround_reach - 1].weigh(i, slope);
        }
#pragma unroll
        for (int row = 0; row < tile_side; ++row) {
            const int last = row + 2 * surround_reach;
            const Texture now =
                Texture::of(centres[row] + 2 * centres[row + 1] + centres[row + 2],
                            above[last + 1] + above[last] - above[row + 1] - above[row],
                            slopes[row] + 2 * slopes[row + 1] + slopes[row + 2], centres[row + 2] - centres[row]);
            int mean = job.rule.first ? now.contrast : static_cast<int>(states[row].at[i].mean);
            int noise = job.rule.first ? 0 : static_cast<int>(states[row].at[i].noise);
            if constexpr (with_evidence) {
                row_of(job.evidence, job.map.pixel_pitch(), tile_y * tile_side + row)[tile_x * tile_side + i] =
                    evidence_of(now, mean, noise, job.rule);
            }
            tile.rows[row] |= static_cast<unsigned>(background_motion(now, mean, noise, job.rule)) << (8 * i);
            states[row].at[i].set(mean, noise);
        }
    }
#pragma unroll
    for (int row = 0; row < tile_side; ++row) {
        if (job.rule.learn) *states_at(row) = states[row];
    }
    return tile;
}

/// Holds may overlap, but every thread that writes a pixel writes the same value.
__global__ void hold_pixels(const __grid_constant__ PerCamera<MotionJob> jobs, const Hold* holds) {
    const Hold one = holds[blockIdx.x];
    for (int y = one.low.y + threadIdx.y; y < one.high.y; y += blockDim.y) {
        for (int x = one.low.x + threadIdx.x; x < one.high.x; x += blockDim.x) jobs.items[one.job].hold(x, y);
    }
}

template <class Sample, MotionModel model, bool with_evidence = false>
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
                tile = background_tile<Sample, with_evidence>(job, tile_x, tile_y);
            } else {
                tile = plain_tile<Sample, model>(job, tile_x, tile_y);
            }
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
auto tile_kernel(MotionModel model, bool with_evidence) {
    if (with_evidence) return find_tile_motion<Sample, MotionModel::background, true>;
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

void hold(Queue queue, std::span<const MotionJob> jobs, std::span<const Hold> holds) {
    hold_pixels<<<holds.size(), dim3(16, 4), 0, queue.stream>>>(PerCamera<MotionJob>(jobs), holds.data());
    check_launch("hold the background");
}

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
        tile_kernel<std::uint8_t>(model, jobs[0].evidence != nullptr)<<<blocks, motion_threads, 0, queue.stream>>>(
            batch, tallies);
    if ((depths & 2) != 0)
        tile_kernel<std::uint16_t>(model, jobs[0].evidence != nullptr)<<<blocks, motion_threads, 0, queue.stream>>>(
            batch, tallies);
    scan_bands<<<dim3(divide_up(columns, 64), batch.count), 64, 0, queue.stream>>>(batch, tallies);
    sum_tiles<<<dim3(bands, batch.count), scan_threads, 0, queue.stream>>>(batch);
    check_launch("find motion");
}

}  // namespace vs::cuda
