// Blobs in four launches, each over a list that the one before has made, as nearly all of a picture is still.
//
// 1. A thread reads eight tiles, and lists those that move.
// 2. A thread takes one pixel of such a tile, and lists it if it is a maximum. The tile itself is treated likewise.
// 3. A warp grows one blob, with a lane for each row of its window, and then measures it.
// 4. The blobs are copied to the host's memory, as only the device knows how many there are.
#include "core/stages/blobs.hpp"
#include "cuda/device/launch.cuh"
#include "cuda/stages.hpp"

namespace vs::cuda {
namespace {

constexpr int tiles_a_thread = 8;
/// A tile has at most four maxima of its pixels, and may be one itself.
constexpr int seeds_a_tile = 5;

struct alignas(16) Counts {
    std::uint32_t tiles[max_cameras], seeds[max_cameras], blobs[max_cameras], changed[max_cameras], all_blobs;
};

/// A job's part of the lists has room for this many tiles, and their seeds.
struct Lists {
    std::uint32_t* tiles;
    std::uint32_t* seeds;
    int room;
};

/// A place is x and y in 15 bits each, and a bit for whether they count tiles.
constexpr std::uint32_t of_tiles = 1U << 30U;
static_assert(max_picture_side <= 1 << 15);

__device__ __forceinline__ std::uint32_t packed(glm::ivec2 at) {
    return at.y << 15 | at.x;
}

__device__ __forceinline__ glm::ivec2 unpacked(std::uint32_t place) {
    return {place & 0x7FFFU, place >> 15U & 0x7FFFU};
}

template <class Jobs>
__global__ void __launch_bounds__(block_threads)
    list_moving_tiles(const __grid_constant__ Jobs jobs, Lists lists, Counts* counts) {
    const int job = blockIdx.y;
    const MotionMap& map = jobs.items[job].map;
    const int first = (blockIdx.x * block_threads + threadIdx.x) * tiles_a_thread;
    if (first >= map.tile_pitch * map.tile_count.y) return;
    const uint4 words = *reinterpret_cast<const uint4*>(map.tiles + first);
    if ((words.x | words.y | words.z | words.w) == 0) return;
    for (int index = first; index < first + tiles_a_thread; ++index) {
        const glm::ivec2 tile(index % map.tile_pitch, index / map.tile_pitch);
        if (tile.x >= map.tile_count.x || map.tiles[index] == 0) continue;
        if (const unsigned slot = atomicAdd(counts->tiles + job, 1); slot < lists.room)
            row_of(lists.tiles, lists.room, job)[slot] = packed(tile);
    }
}

template <class Jobs>
__global__ void __launch_bounds__(block_threads)
    list_seeds(const __grid_constant__ Jobs jobs, Lists lists, Counts* counts) {
    const int job = blockIdx.y;
    const MotionMap map = jobs.items[job].map;
    const unsigned tiles = counts->tiles[job];
    if (tiles > max_moving_tiles) return;
    std::uint32_t* seeds = row_of(lists.seeds, lists.room * seeds_a_tile, job);
    for (int index = blockIdx.x * block_threads + threadIdx.x; index < tiles * tile_pixels;
         index += gridDim.x * block_threads) {
        const glm::ivec2 tile = unpacked(row_of(lists.tiles, lists.room, job)[index / tile_pixels]);
        const glm::ivec2 pixel = tile * tile_side + glm::ivec2(index % tile_side, index / tile_side % tile_side);
        if (is_maximum({map}, pixel)) seeds[atomicAdd(counts->seeds + job, 1)] = packed(pixel);
        if (index % tile_pixels == 0 && is_maximum({map, 2}, tile))
            seeds[atomicAdd(counts->seeds + job, 1)] = packed(tile) | of_tiles;
    }
}

struct Warp {
    static constexpr int size = warp_lanes;
    __device__ static int rank() { return lane_index(); }
    __device__ static std::int64_t sum(std::int64_t value) {
        for (int step = warp_lanes / 2; step > 0; step /= 2) value += __shfl_xor_sync(all_lanes, value, step);
        return value;
    }
    __device__ static int most(int value) {
        for (int step = warp_lanes / 2; step > 0; step /= 2)
            value = max(value, __shfl_xor_sync(all_lanes, value, step));
        return value;
    }

    /// False if it is outdone.
    __device__ static bool grow(const MotionCells& cells, Growth& growth) {
        static_assert(2 * growth_reach < warp_lanes);
        std::uint32_t met = rank() == growth_reach ? 1U << growth_reach : 0;
        for (std::uint32_t waiting = met; __any_sync(all_lanes, waiting != 0); met |= waiting) {
            std::uint32_t beside = 0;
            for (; waiting != 0; waiting &= waiting - 1) {
                const int column = __ffs(waiting) - 1;
                if (growth.take(cells, column, rank())) beside |= 7U << (column - 1);
            }
            if (__any_sync(all_lanes, growth.is_outdone)) return false;
            waiting = (beside | __shfl_up_sync(all_lanes, beside, 1) | __shfl_down_sync(all_lanes, beside, 1)) & ~met;
        }
        growth.sums.pool<Warp>();
        growth.low = {-most(-growth.low.x), -most(-growth.low.y)};
        growth.high = {most(growth.high.x), most(growth.high.y)};
        growth.is_open = __any_sync(all_lanes, growth.is_open);
        return true;
    }
};

template <class Jobs>
__global__ void __launch_bounds__(block_threads, 3)
    grow_blobs(const __grid_constant__ Jobs jobs, Lists lists, Counts* counts, Blob* blobs) {
    const int job = blockIdx.y;
    const int seeds = counts->seeds[job];
    for (int index = blockIdx.x * block_warps + threadIdx.x / warp_lanes; index < seeds;
         index += gridDim.x * block_warps) {
        const std::uint32_t seed = row_of(lists.seeds, lists.room * seeds_a_tile, job)[index];
        Blob blob;
        const bool is_found = (seed & of_tiles) != 0 ? find_large_blob<Warp>(jobs.items[job], unpacked(seed), blob)
                                                     : find_small_blob<Warp>(jobs.items[job], unpacked(seed), blob);
        if (!is_found || lane_index() != 0) continue;
        blob.job = static_cast<std::uint8_t>(job);
        if (atomicAdd(counts->blobs + job, 1) < max_blobs) blobs[atomicAdd(&counts->all_blobs, 1)] = blob;
    }
}

/// `to` has the counts, and the blobs after them.
__global__ void __launch_bounds__(block_threads)
    hand_over(const Counts* counts, const std::uint32_t* changed, const uint4* blobs, Counts* to) {
    const int first = blockIdx.x * block_threads + threadIdx.x;
    if (first < max_cameras) {
        to->tiles[first] = counts->tiles[first];
        to->blobs[first] = counts->blobs[first];
        to->changed[first] = changed[first];
    }
    if (first == 0) to->all_blobs = counts->all_blobs;
    const int words = divide_up(counts->all_blobs * sizeof(Blob), sizeof(uint4));
    for (int word = first; word < words; word += gridDim.x * block_threads)
        reinterpret_cast<uint4*>(to + 1)[word] = blobs[word];
}

class CudaSpots final : public SpotKernels {
public:
    explicit CudaSpots(Context& context) : context_(context) { context.reserve(context.counters, sizeof(Counts)); }

    void start(std::span<const SpotJob> jobs, const std::uint32_t* changed) override {
        const Queue queue = context_.queue();
        const std::size_t blob_bytes = jobs.size() * max_blobs * sizeof(Blob);
        if (on_host_.bytes < sizeof(Counts) + blob_bytes) on_host_ = allocate_pinned(sizeof(Counts) + blob_bytes);
        context_.reserve(context_.results, blob_bytes);
        auto* counted = context_.counters.as<Counts>();
        check(cudaMemsetAsync(counted, 0, sizeof *counted, queue.stream), "reset the counts of blobs");
        if (!jobs.empty()) launch(queue, jobs);
        hand_over<<<queue.multiprocessors / 2 + 1, block_threads, 0, queue.stream>>>(
            counted, changed, context_.results.as<uint4>(), on_host_.as<Counts>());
        check_launch("find blobs");
        check(cudaEventRecord(handed_over_.get(), queue.stream), "record an event");
    }

    const Found& finish() override {
        check(cudaEventSynchronize(handed_over_.get()), "find blobs");
        const Counts* totals = on_host_.as<Counts>();
        found_.blobs = {reinterpret_cast<const Blob*>(totals + 1), totals->all_blobs};
        for (std::size_t index = 0; index < max_cameras; ++index) {
            found_.counts[index] = totals->tiles[index] > max_moving_tiles ? max_blobs + 1 : totals->blobs[index];
            found_.changed[index] = totals->changed[index];
        }
        return found_;
    }

private:
    void launch(Queue queue, std::span<const SpotJob> jobs) {
        int tiles = 0;
        for (const SpotJob& job : jobs) tiles = std::max(tiles, job.map.tile_pitch * job.map.tile_count.y);
        const int room = std::min(tiles, max_moving_tiles);
        context_.reserve(context_.lists, jobs.size() * room * (1 + seeds_a_tile) * sizeof(std::uint32_t));
        auto* words = context_.lists.as<std::uint32_t>();
        const Lists lists{words, words + jobs.size() * room, room};
        auto* counted = context_.counters.as<Counts>();
        auto* found = context_.results.as<Blob>();

        with_cameras(context_, jobs, jobs_, [&](const auto& batch) {
            const dim3 blocks(divide_up(8 * queue.multiprocessors, batch.count), batch.count);
            list_moving_tiles<<<dim3(divide_up(tiles, block_threads * tiles_a_thread), batch.count), block_threads, 0,
                                queue.stream>>>(batch, lists, counted);
            list_seeds<<<blocks, block_threads, 0, queue.stream>>>(batch, lists, counted);
            grow_blobs<<<blocks, block_threads, 0, queue.stream>>>(batch, lists, counted, found);
        });
    }

    Context& context_;
    Buffer on_host_, jobs_;
    Event handed_over_ = make_event(cudaEventDisableTiming);
    Found found_;
};

}  // namespace

std::shared_ptr<SpotKernels> make_spots(Context& context) {
    return std::make_shared<CudaSpots>(context);
}

}  // namespace vs::cuda
