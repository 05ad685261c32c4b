// Blobs in three launches, each over a list that the one before has made, as nearly all of a picture is still.
//
// 1. A thread reads eight tiles, and lists those that move.
// 2. A thread takes one pixel of such a tile, and lists it if it is a maximum. The tile itself is treated likewise.
// 3. A thread grows one blob. Its walk is serial and branches at every step, so only a few lanes of a warp take one.
#include "core/stages/spots.hpp"
#include "cuda/device/launch.cuh"
#include "cuda/stages.hpp"

namespace vs::cuda {
namespace {

constexpr int tiles_a_thread = 8;
constexpr int tile_pixels = tile_side * tile_side;
/// A tile has at most four maxima of its pixels, and may be one itself.
constexpr int seeds_a_tile = 5;
constexpr int lanes_a_seed = 8;

struct Counts {
    std::uint32_t tiles[max_cameras], seeds[max_cameras], blobs[max_cameras], all_blobs;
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

__global__ void __launch_bounds__(block_threads)
    list_moving_tiles(const __grid_constant__ PerCamera<SpotJob> jobs, Lists lists, Counts* counts) {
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

__global__ void __launch_bounds__(block_threads)
    list_seeds(const __grid_constant__ PerCamera<SpotJob> jobs, Lists lists, Counts* counts) {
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

__global__ void __launch_bounds__(block_threads)
    grow_blobs(const __grid_constant__ PerCamera<SpotJob> jobs, Lists lists, Counts* counts, Blob* blobs) {
    if (threadIdx.x % lanes_a_seed != 0) return;
    const int job = blockIdx.y;
    const int seeds = counts->seeds[job];
    for (int index = (blockIdx.x * block_threads + threadIdx.x) / lanes_a_seed; index < seeds;
         index += gridDim.x * block_threads / lanes_a_seed) {
        const std::uint32_t seed = row_of(lists.seeds, lists.room * seeds_a_tile, job)[index];
        Blob blob;
        if (!((seed & of_tiles) != 0 ? find_large_blob(jobs.items[job], unpacked(seed), blob)
                                     : find_small_blob(jobs.items[job], unpacked(seed), blob)))
            continue;
        blob.job = static_cast<std::uint8_t>(job);
        if (atomicAdd(counts->blobs + job, 1) < max_blobs) blobs[atomicAdd(&counts->all_blobs, 1)] = blob;
    }
}

class CudaSpots final : public SpotKernels {
public:
    explicit CudaSpots(Context& context) : context_(context) { context.reserve(context.counters, sizeof(Counts)); }

    void find(std::span<const SpotJob> jobs, std::vector<Blob>& blobs, std::span<std::uint32_t> counts) override {
        if (jobs.empty()) return blobs.clear();
        int tiles = 0;
        for (const SpotJob& job : jobs) tiles = std::max(tiles, job.map.tile_pitch * job.map.tile_count.y);
        const int room = std::min(tiles, max_moving_tiles);
        context_.reserve(context_.lists, jobs.size() * room * (1 + seeds_a_tile) * sizeof(std::uint32_t));
        context_.reserve(context_.results, jobs.size() * max_blobs * sizeof(Blob));
        auto* words = context_.lists.as<std::uint32_t>();
        const Lists lists{words, words + jobs.size() * room, room};
        auto* counted = context_.counters.as<Counts>();
        auto* found = context_.results.as<Blob>();

        const Queue queue = context_.queue();
        const PerCamera<SpotJob> batch(jobs);
        const dim3 blocks(divide_up(8 * queue.multiprocessors, batch.count), batch.count);
        check(cudaMemsetAsync(counted, 0, sizeof *counted, queue.stream), "reset the counts of blobs");
        list_moving_tiles<<<dim3(divide_up(tiles, block_threads * tiles_a_thread), batch.count), block_threads, 0,
                            queue.stream>>>(batch, lists, counted);
        list_seeds<<<blocks, block_threads, 0, queue.stream>>>(batch, lists, counted);
        grow_blobs<<<blocks, block_threads, 0, queue.stream>>>(batch, lists, counted, found);
        check_launch("find blobs");

        // With the counts come about as many as last time, which nearly always spares a second wait.
        Counts totals{};
        blobs.resize(std::min(last_count_ + last_count_ / 8 + 64, jobs.size() * max_blobs));
        context_.fetch({{counted, std::as_writable_bytes(std::span<Counts>(&totals, 1))},
                        {found, std::as_writable_bytes(std::span<Blob>(blobs))}});
        last_count_ = totals.all_blobs;
        const bool has_all = last_count_ <= blobs.size();
        blobs.resize(last_count_);
        if (!has_all) context_.fetch(context_.results, std::span<Blob>(blobs));
        for (std::size_t job = 0; job < jobs.size(); ++job)
            counts[job] = totals.tiles[job] > max_moving_tiles ? max_blobs + 1 : totals.blobs[job];
    }

private:
    Context& context_;
    std::size_t last_count_ = 0;
};

}  // namespace

std::shared_ptr<SpotKernels> make_spots(Context& context) {
    return std::make_shared<CudaSpots>(context);
}

}  // namespace vs::cuda
