// A block fuses a tile of 1024 samples of one cloud, and a thread four of them. Tiles learn where their points go
// from the tiles before them, by Merrill and Garland's decoupled look-back, so one launch keeps the order. A warp
// lays out its points in shared memory, and so writes whole lines whatever the fields.
#include <cuda/atomic>

#include "core/backend/surfaces.hpp"
#include "core/stages/fusion.hpp"
#include "cuda/device/launch.cuh"
#include "cuda/stages.hpp"

namespace vs::cuda {
namespace {

constexpr int turns = 4;
constexpr int warp_samples = turns * warp_lanes;
constexpr int tile_samples = turns * block_threads;

// A tile's state is 0 until it has counted. Then it holds its own count, and at last the count up to its end.
constexpr std::uint32_t has_own = 1U << 30U;
constexpr std::uint32_t has_total = 1U << 31U;
constexpr std::uint32_t count_bits = has_own - 1;
static_assert(max_cloud_points <= count_bits);

using State = ::cuda::atomic_ref<std::uint32_t, ::cuda::thread_scope_device>;

struct Batch {
    FusionPlan plan;
    int tile_ends[max_clouds];
    const CloudJob* jobs;
    std::uint32_t* ticket;
    std::uint32_t* states;
    std::uint8_t* fused;
    std::uint32_t* ends;
};

int tiles_of(const CloudJob& job) {
    return divide_up(static_cast<int>(job.samples), tile_samples);
}

/// For a whole warp. Publishes the tile's count, and returns that of all tiles before it.
__device__ std::uint32_t look_back(std::uint32_t* states, int tile, std::uint32_t own) {
    if (lane_index() == 0) State(states[tile]).store(own | has_own, ::cuda::memory_order_relaxed);
    std::uint32_t before = 0;
    for (int other = tile - 1 - lane_index();; other -= warp_lanes) {
        std::uint32_t state = other < 0 ? has_total : 0;
        while (state == 0) state = State(states[other]).load(::cuda::memory_order_relaxed);
        const unsigned totals = __ballot_sync(all_lanes, (state & has_total) != 0);
        std::uint32_t sum = totals == 0 || lane_index() < __ffs(totals) ? state & count_bits : 0;
        for (int step = warp_lanes / 2; step > 0; step /= 2) sum += __shfl_xor_sync(all_lanes, sum, step);
        before += sum;
        if (totals != 0) break;
    }
    if (lane_index() == 0) State(states[tile]).store((before + own) | has_total, ::cuda::memory_order_relaxed);
    return before;
}

__global__ void __launch_bounds__(block_threads) fuse_tiles(const __grid_constant__ Batch batch) {
    extern __shared__ std::uint64_t staging[];
    __shared__ std::uint64_t job_words[sizeof(CloudJob) / 8];
    __shared__ std::uint32_t warp_counts[block_warps];
    __shared__ std::uint32_t tile_start;
    __shared__ int ticket;

    // Tickets, not block numbers, so that a tile only ever waits for tiles that are running already.
    if (threadIdx.x == 0) ticket = static_cast<int>(atomicAdd(batch.ticket, 1));
    __syncthreads();
    const int tile = ticket;
    int cloud = 0;
    while (tile >= batch.tile_ends[cloud]) ++cloud;
    if (threadIdx.x < sizeof(CloudJob) / 8)
        job_words[threadIdx.x] = reinterpret_cast<const std::uint64_t*>(batch.jobs + cloud)[threadIdx.x];
    __syncthreads();
    const CloudJob& job = *reinterpret_cast<const CloudJob*>(job_words);

    const int warp = static_cast<int>(threadIdx.x) / warp_lanes;
    const std::uint32_t first =
        (tile - (cloud == 0 ? 0 : batch.tile_ends[cloud - 1])) * tile_samples + warp * warp_samples + lane_index();
    const std::uint8_t* points[turns];
    glm::dvec3 places[turns];
    unsigned kept[turns];
    std::uint32_t count = 0;
#pragma unroll
    for (int turn = 0; turn < turns; ++turn) {
        points[turn] = job.sample(lesser(first + turn * warp_lanes, job.samples - 1));
        asm volatile("prefetch.global.L2 [%0];" ::"l"(points[turn]));
    }
#pragma unroll
    for (int turn = 0; turn < turns; ++turn) {
        places[turn] = job.place(points[turn]);
        const bool keeps = first + turn * warp_lanes < job.samples && batch.plan.crop.contains(places[turn]);
        kept[turn] = __ballot_sync(all_lanes, keeps);
        count += __popc(kept[turn]);
    }
    if (lane_index() == 0) warp_counts[warp] = count;
    __syncthreads();
    if (warp == 0) {
        std::uint32_t own = 0;
        for (const std::uint32_t warp_count : warp_counts) own += warp_count;
        const std::uint32_t before = look_back(batch.states, tile, own);
        if (lane_index() == 0) tile_start = before;
        if (lane_index() == 0 && tile + 1 == batch.tile_ends[cloud]) batch.ends[cloud] = before + own;
    }
    __syncthreads();

    std::size_t start = tile_start;
    for (int other = 0; other < warp; ++other) start += warp_counts[other];
    const int words = batch.plan.stride / 4;
    std::uint32_t* stage = reinterpret_cast<std::uint32_t*>(staging) + warp * warp_lanes * words;
    std::uint32_t* to = reinterpret_cast<std::uint32_t*>(batch.fused) + start * words;
    // Every point of a cloud has the same gaps, so they are cleared once.
    for (int word = lane_index(); word < warp_lanes * words; word += warp_lanes) stage[word] = 0;
#pragma unroll
    for (int turn = 0; turn < turns; ++turn) {
        __syncwarp();
        if ((kept[turn] >> lane_index() & 1U) != 0) {
            const int rank = __popc(kept[turn] & ((1U << lane_index()) - 1));
            write_fused(job, batch.plan, points[turn], places[turn],
                        reinterpret_cast<std::uint8_t*>(stage + rank * words));
        }
        __syncwarp();
        const int written = __popc(kept[turn]) * words;
        for (int word = lane_index(); word < written; word += warp_lanes) to[word] = stage[word];
        to += written;
    }
}

__global__ void deposit_points(const ViewPoint* points, int count, float voxels_per_m, Volume volume) {
    const int index = blockIdx.x * blockDim.x + threadIdx.x;
    glm::ivec3 voxel;
    if (index >= count || !voxel_of(points[index], volume, voxels_per_m, voxel)) return;
    atomicAdd(&volume.at(voxel), 1.0F);
    volume.lit[volume.brick_of(voxel)] = all_cells;
}

__global__ void paint_point_texels(const uint4* points, int count, Canvas image) {
    const int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < count) surf2Dwrite(points[index], image.surface, index % image.size.x * 16, index / image.size.x);
}

std::size_t scratch_bytes(std::span<const CloudJob> jobs) {
    std::size_t words = 1;
    for (const CloudJob& job : jobs) words += tiles_of(job);
    return jobs.size_bytes() + words * sizeof(std::uint32_t);
}

class CudaFusion final : public FusionKernels {
public:
    CudaFusion(Backend& backend, Context& context) : backend_(backend), context_(context) {}

    void fuse(std::span<const CloudJob> jobs, const FusionPlan& plan, std::uint8_t* fused,
              std::uint32_t* ends) override {
        if (jobs.empty()) return;
        make_room(backend_, scratch_, scratch_bytes(jobs));
        const Queue queue = context_.queue();
        static_assert(sizeof(CloudJob) % 8 == 0 && sizeof(CloudJob) / 8 <= block_threads);
        auto* sent = scratch_.as<CloudJob>();
        auto* ticket = reinterpret_cast<std::uint32_t*>(sent + jobs.size());
        Batch batch{plan, {}, sent, ticket, ticket + 1, fused, ends};
        int tiles = 0;
        for (std::size_t job = 0; job < jobs.size(); ++job) batch.tile_ends[job] = tiles += tiles_of(jobs[job]);
        check(cudaMemcpyAsync(sent, jobs.data(), jobs.size_bytes(), cudaMemcpyHostToDevice, queue.stream),
              "fuse clouds");
        check(cudaMemsetAsync(ticket, 0, (tiles + 1) * sizeof(std::uint32_t), queue.stream), "fuse clouds");
        fuse_tiles<<<tiles, block_threads, block_threads * plan.stride, queue.stream>>>(batch);
        check_launch("fuse clouds");
    }

    void deposit(std::span<const ViewPoint> points, float voxels_per_m, const Volume& volume) override {
        if (points.empty()) return;
        const Queue queue = context_.queue();
        const auto count = static_cast<int>(points.size());
        deposit_points<<<divide_up(count, block_threads), block_threads, 0, queue.stream>>>(points.data(), count,
                                                                                            voxels_per_m, volume);
        check_launch("add points to the volume");
    }

    void paint_points(std::span<const ViewPoint> points, const Canvas& image) override {
        if (points.empty()) return;
        const Queue queue = context_.queue();
        const auto count = static_cast<int>(points.size());
        paint_point_texels<<<divide_up(count, block_threads), block_threads, 0, queue.stream>>>(
            reinterpret_cast<const uint4*>(points.data()), count, image);
        check_launch("paint points");
    }

private:
    Backend& backend_;
    Context& context_;
    Buffer scratch_;
};

}  // namespace

std::shared_ptr<FusionKernels> make_fusion(Backend& backend, Context& context) {
    return std::make_shared<CudaFusion>(backend, context);
}

}  // namespace vs::cuda
