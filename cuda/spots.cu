// Blobs in five launches, each over a list that the one before has made, as nearly all of a picture is still.
//
// 1. A thread reads eight tiles, and lists those that move.
// 2. A thread takes such a tile with the pixels around it, and lists its maxima. The tile itself may be one too.
// 3. A warp grows a blob from each of a tile's maxima, with a lane for each row of its window, and then measures it.
// 4. A thread takes a blob, and counts those that go before it. That is quicker than sorting so few.
// 5. The blobs are copied in that order to the host's memory, as only the device knows how many there are.
#include <cub/warp/warp_scan.cuh>

#include "cuda/spots_warp.cuh"
#include "cuda/stages.hpp"

namespace vs::cuda {
namespace {

constexpr int tiles_a_thread = 8;

struct alignas(16) Counts {
    std::uint32_t tiles[max_cameras], seeds[max_cameras], blobs[max_cameras], changed[max_cameras];
};

/// Those of one tile.
struct alignas(8) Seeds {
    std::uint32_t tile;
    std::uint32_t maxima;  ///< A bit for each pixel, and after them one for the tile.
};

/// A job's part of each list has room for this many tiles.
struct Lists {
    Seeds* seeds;
    std::uint32_t* tiles;
    int room;
};

/// Each job has room for `max_blobs` in each.
struct Results {
    Blob* blobs;
    std::uint32_t *ranks, *order;
};

/// A place is x and y in 15 bits each.
static_assert(max_picture_side <= 1 << 15);

__device__ __forceinline__ std::uint32_t packed(glm::ivec2 at) {
    return at.y << 15 | at.x;
}

__device__ __forceinline__ glm::ivec2 unpacked(std::uint32_t place) {
    return {place & 0x7FFFU, place >> 15U & 0x7FFFU};
}

/// The first of `count` new places in a list. The whole warp calls it, and adds to the counter once.
__device__ __forceinline__ unsigned claim_places(std::uint32_t* counter, unsigned count) {
    if (!__any_sync(all_lanes, count != 0)) return 0;
    using Scan = cub::WarpScan<unsigned>;
    __shared__ Scan::TempStorage scratch[block_warps];
    unsigned end = 0;
    Scan(scratch[threadIdx.x / warp_lanes]).InclusiveSum(count, end);
    const unsigned first = lane_index() == warp_lanes - 1 ? atomicAdd(counter, end) : 0;
    return __shfl_sync(all_lanes, first, warp_lanes - 1) + end - count;
}

template <class Jobs>
__global__ void __launch_bounds__(block_threads)
    list_moving_tiles(const __grid_constant__ Jobs jobs, Lists lists, Counts* counts) {
    const int job = blockIdx.y;
    const MotionMap& map = jobs.items[job].map;
    const int first = (blockIdx.x * block_threads + threadIdx.x) * tiles_a_thread;
    // The pitch is a multiple of these, so they are all in one row.
    alignas(uint4) std::uint16_t sums[tiles_a_thread] = {};
    auto& words = reinterpret_cast<uint4&>(sums);
    if (first < map.tile_pitch * map.tile_count.y) words = *reinterpret_cast<const uint4*>(map.tiles + first);
    if (!__any_sync(all_lanes, (words.x | words.y | words.z | words.w) != 0)) return;
    const glm::ivec2 tile(first % map.tile_pitch, first / map.tile_pitch);
    unsigned moving = 0;
#pragma unroll
    for (int index = 0; index < tiles_a_thread; ++index)
        moving |= sums[index] != 0 && tile.x + index < map.tile_count.x ? 1U << index : 0;
    for (unsigned slot = claim_places(counts->tiles + job, __popc(moving)); moving != 0 && slot < lists.room;
         moving &= moving - 1)
        row_of(lists.tiles, lists.room, job)[slot++] = packed({tile.x + __ffs(moving) - 1, tile.y});
}

/// A tile and those around it, which count from -1.
struct NearTiles {
    int sums[3][3];

    __device__ __forceinline__ NearTiles(const MotionMap& map, glm::ivec2 tile) {
#pragma unroll
        for (int index = 0; index < 9; ++index)
            sums[index / 3][index % 3] = MotionCells{map, 2}.at(tile.x + index % 3 - 1, tile.y + index / 3 - 1);
    }
    __device__ __forceinline__ int at(int x, int y) const {
        return sums[y + 1][x + 1];
    }
};

/// The same for a tile's pixels.
struct NearPixels {
    unsigned words[tile_side + 2][3];

    __device__ __forceinline__ NearPixels(const MotionMap& map, glm::ivec2 tile, const NearTiles& tiles) {
        const auto* first = row_of(reinterpret_cast<const unsigned*>(map.pixels), map.tile_pitch, tile.y * tile_side);
#pragma unroll
        for (int index = 0; index < 3 * (tile_side + 2); ++index) {
            const int x = index % 3 - 1;
            const int y = index / 3 - 1;
            words[y + 1][x + 1] = tiles.at(x, y >> 2) != 0 ? first[y * map.tile_pitch + tile.x + x] : 0;
        }
    }
    __device__ __forceinline__ int at(int x, int y) const {
        return words[y + 1][(x >> 2) + 1] >> 8 * (x & 3) & 0xFFU;
    }
};

template <class Jobs>
__global__ void __launch_bounds__(block_threads)
    list_seeds(const __grid_constant__ Jobs jobs, Lists lists, Counts* counts) {
    const int job = blockIdx.y;
    const MotionMap map = jobs.items[job].map;
    const unsigned tiles = counts->tiles[job];
    if (tiles > max_moving_tiles) return;
    for (int index = blockIdx.x * block_threads + threadIdx.x; index - lane_index() < tiles;
         index += gridDim.x * block_threads) {
        const glm::ivec2 tile = unpacked(row_of(lists.tiles, lists.room, job)[min(index, tiles - 1)]);
        const NearTiles near_tiles(map, tile);
        const NearPixels near_pixels(map, tile, near_tiles);
        unsigned maxima = is_maximum(near_tiles, {0, 0}) ? 1U << tile_pixels : 0;
#pragma unroll
        for (int pixel = 0; pixel < tile_pixels; ++pixel)
            maxima |= is_maximum(near_pixels, {pixel % tile_side, pixel / tile_side}) ? 1U << pixel : 0;
        const bool is_listed = index < tiles && maxima != 0;
        const unsigned slot = claim_places(counts->seeds + job, is_listed ? 1 : 0);
        if (is_listed) row_of(lists.seeds, lists.room, job)[slot] = {packed(tile), maxima};
    }
}

template <class Jobs>
__global__ void __launch_bounds__(block_threads, 3)
    grow_blobs(const __grid_constant__ Jobs jobs, Lists lists, Counts* counts, Results results) {
    const int job = blockIdx.y;
    const int seeds = counts->seeds[job];
    for (int index = blockIdx.x * block_warps + threadIdx.x / warp_lanes; index < seeds;
         index += gridDim.x * block_warps) {
        const Seeds own = row_of(lists.seeds, lists.room, job)[index];
        const glm::ivec2 tile = unpacked(own.tile);
        for (std::uint32_t maxima = own.maxima; maxima != 0; maxima &= maxima - 1) {
            const int bit = __ffs(maxima) - 1;
            const glm::ivec2 pixel = tile * tile_side + glm::ivec2(bit % tile_side, bit / tile_side);
            Blob blob;
            const bool is_found = bit == tile_pixels ? find_large_blob<Warp>(jobs.items[job], tile, blob)
                                                     : find_small_blob<Warp>(jobs.items[job], pixel, blob);
            const unsigned slot = is_found && lane_index() == 0 ? atomicAdd(counts->blobs + job, 1) : max_blobs;
            if (slot < max_blobs) {
                row_of(results.blobs, max_blobs, job)[slot] = blob;
                row_of(results.ranks, max_blobs, job)[slot] = blob.rank();
            }
        }
    }
}

VS_HD int blobs_given(const Counts& counts, int job) {
    return counts.blobs[job] > max_blobs ? 0 : static_cast<int>(counts.blobs[job]);
}

__global__ void __launch_bounds__(block_threads) order_blobs(const Counts* counts, Results results) {
    __shared__ alignas(uint4) std::uint32_t others[block_threads];
    const int job = blockIdx.y;
    const int count = blobs_given(*counts, job);
    const int own_first = blockIdx.x * block_threads;
    if (own_first >= count) return;
    const auto rank_of = [&](int index) { return index < count ? row_of(results.ranks, max_blobs, job)[index] : ~0U; };
    const std::uint32_t own = rank_of(own_first + threadIdx.x);
    int place = 0;
    for (int first = 0; first < count; first += block_threads) {
        __syncthreads();
        others[threadIdx.x] = rank_of(first + threadIdx.x);
        __syncthreads();
        // Of equals, the one that is listed first goes first.
        const std::uint32_t bar = own + (first < own_first ? 1 : 0);
#pragma unroll 32
        for (const std::uint32_t other : others) place += other < bar ? 1 : 0;
        for (int index = 0; first == own_first && index < threadIdx.x; ++index) place += others[index] == own ? 1 : 0;
    }
    if (own_first + threadIdx.x < count) row_of(results.order, max_blobs, job)[place] = own_first + threadIdx.x;
}

/// `to` has the counts, and after them each job's room for blobs.
__global__ void __launch_bounds__(block_threads)
    hand_over(const Counts* counts, const std::uint32_t* changed, Results results, Counts* to) {
    const int job = blockIdx.y;
    const int first = blockIdx.x * block_threads + threadIdx.x;
    if (job == 0 && first < max_cameras) {
        to->tiles[first] = counts->tiles[first];
        to->blobs[first] = counts->blobs[first];
        to->changed[first] = changed[first];
    }
    constexpr int words = sizeof(Blob) / sizeof(uint2);
    static_assert(alignof(Blob) == sizeof(uint2));
    auto* out = reinterpret_cast<uint2*>(row_of(reinterpret_cast<Blob*>(to + 1), max_blobs, job));
    for (int word = first; word < blobs_given(*counts, job) * words; word += gridDim.x * block_threads) {
        const Blob* blob = row_of(results.blobs, max_blobs, job) + row_of(results.order, max_blobs, job)[word / words];
        out[word] = reinterpret_cast<const uint2*>(blob)[word % words];
    }
}

class CudaSpots final : public SpotKernels {
public:
    explicit CudaSpots(Context& context) : context_(context) { context.reserve(context.counters, sizeof(Counts)); }

    void start(std::span<const SpotJob> jobs, const std::uint32_t* changed) override {
        const Queue queue = context_.queue();
        const std::size_t room = jobs.size() * max_blobs;
        auto* on_host = mailbox_.open<Counts>(sizeof(Counts) + room * sizeof(Blob));
        context_.reserve(context_.results, room * (sizeof(Blob) + 2 * sizeof(std::uint32_t)));
        Results results{context_.results.as<Blob>()};
        results.ranks = reinterpret_cast<std::uint32_t*>(results.blobs + room);
        results.order = results.ranks + room;
        auto* counted = context_.counters.as<Counts>();
        check(cudaMemsetAsync(counted, 0, sizeof *counted, queue.stream), "reset the counts of blobs");
        if (!jobs.empty()) launch(queue, jobs, results);
        const int count = std::max(static_cast<int>(jobs.size()), 1);
        hand_over<<<dim3(divide_up(queue.multiprocessors, count), count), block_threads, 0, queue.stream>>>(
            counted, changed, results, on_host);
        check_launch("find blobs");
        mailbox_.close(queue);
    }

    const Found& finish() override {
        const Counts* totals = mailbox_.collect<Counts>("find blobs");
        const auto* blobs = reinterpret_cast<const Blob*>(totals + 1);
        for (int index = 0; index < max_cameras; ++index) {
            const auto count = static_cast<std::size_t>(blobs_given(*totals, index));
            found_.blobs[index] = {count > 0 ? row_of(blobs, max_blobs, index) : nullptr, count};
            found_.counts[index] = totals->tiles[index] > max_moving_tiles ? max_blobs + 1 : totals->blobs[index];
            found_.changed[index] = totals->changed[index];
        }
        return found_;
    }

private:
    void launch(Queue queue, std::span<const SpotJob> jobs, Results results) {
        int tiles = 0;
        for (const SpotJob& job : jobs) tiles = std::max(tiles, job.map.tile_pitch * job.map.tile_count.y);
        const int room = std::min(tiles, max_moving_tiles);
        context_.reserve(context_.lists, jobs.size() * room * (sizeof(Seeds) + sizeof(std::uint32_t)));
        auto* seeds = context_.lists.as<Seeds>();
        const Lists lists{seeds, reinterpret_cast<std::uint32_t*>(seeds + jobs.size() * room), room};
        auto* counted = context_.counters.as<Counts>();

        with_cameras(context_, jobs, jobs_, [&](const auto& batch) {
            const dim3 blocks(divide_up(8 * queue.multiprocessors, batch.count), batch.count);
            list_moving_tiles<<<dim3(divide_up(tiles, block_threads * tiles_a_thread), batch.count), block_threads, 0,
                                queue.stream>>>(batch, lists, counted);
            list_seeds<<<blocks, block_threads, 0, queue.stream>>>(batch, lists, counted);
            grow_blobs<<<blocks, block_threads, 0, queue.stream>>>(batch, lists, counted, results);
        });
        order_blobs<<<dim3(max_blobs / block_threads, jobs.size()), block_threads, 0, queue.stream>>>(counted, results);
    }

    Context& context_;
    Buffer jobs_;
    Mailbox mailbox_;
    Found found_;
};

}  // namespace

std::shared_ptr<SpotKernels> make_spots(Context& context) {
    return std::make_shared<CudaSpots>(context);
}

}  // namespace vs::cuda
