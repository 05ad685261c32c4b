// A thread takes a short column of pixels of evidence. A warp takes one probe, and shares out its lattice.
//
// A warp also takes one brick. Few of its cells deserve the fine search, so it queues them in shared memory until
// there is one for every lane.
#include "core/stages/faint.hpp"
#include "cuda/device/launch.cuh"
#include "cuda/stages.hpp"

namespace vs::cuda {
namespace {

constexpr int rows_a_thread = 8;

__device__ __forceinline__ void add_over_warp(unsigned long long& total, unsigned part) {
    for (int step = warp_lanes / 2; step > 0; step /= 2) part += __shfl_down_sync(all_lanes, part, step);
    if (lane_index() == 0 && part != 0) atomicAdd(&total, part);
}

template <class Views>
__global__ void match_pixels(const __grid_constant__ Views views, Loudness* loudness) {
    const EvidenceMap& map = views.items[blockIdx.z].evidence;
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned squares = 0;
    unsigned pixels = 0;
    for (int y = blockIdx.y * rows_a_thread; x < map.size.x && y < min((blockIdx.y + 1) * rows_a_thread, map.size.y);
         ++y) {
        const int value = matched_evidence(map, x, y);
        row_of(map.matched, map.pitch, y)[x] = static_cast<std::int8_t>(value);
        squares += value * value;
        pixels += value != 0;
    }
    add_over_warp(loudness[blockIdx.z].squares, squares);
    add_over_warp(loudness[blockIdx.z].pixels, pixels);
}

template <class Views>
__global__ void pool_pixels(const __grid_constant__ Views views, Loudness* loudness) {
    const EvidenceMap& map = views.items[blockIdx.z].evidence;
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned spans = 0;
    for (int y = blockIdx.y * rows_a_thread; x < map.size.x && y < min((blockIdx.y + 1) * rows_a_thread, map.size.y);
         ++y) {
        const EvidenceMap::Extremes extremes = row_of(map.pooled, map.pitch, y)[x] = pooled_evidence(map, x, y);
        spans += extremes.high - extremes.low;
    }
    add_over_warp(loudness[blockIdx.z].spans, spans);
}

constexpr int search_warps = 4;

template <class Views>
__device__ __forceinline__ bool is_promising(const Views& views, glm::vec3 middle, float floor) {
    CoarseLook look;
    for (int index = 0; index < views.count; ++index) {
        const FaintView& view = views.items[index];
        if (glm::vec2 pixel; view.locate(middle, pixel)) look.add(view, view.evidence.pooled[view.nearest(pixel)]);
    }
    return look.is_promising(floor);
}

template <class Views>
__global__ void __launch_bounds__(search_warps* warp_lanes)
    search_bricks(const __grid_constant__ Views views, FaintSearch search, Volume volume) {
    __shared__ unsigned all_values[search_warps][brick_voxels];  // bits, which order as the floats do
    __shared__ int queues[search_warps][2 * warp_lanes];
    const int warp = threadIdx.x / warp_lanes;
    const int brick = blockIdx.x * search_warps + warp;
    if (brick >= volume.brick_count()) return;
    unsigned* values = all_values[warp];
    int* queue = queues[warp];
    for (int slot = lane_index(); slot < brick_voxels; slot += warp_lanes) values[slot] = 0;

    const glm::ivec3 corner = volume.brick_corner(brick);
    const auto voxel_of = [&](int task) { return corner + slot_voxel(task % brick_voxels); };
    const auto middle_of = [&](int task) {
        return glm::vec3(voxel_of(task)) + search.cell_middle(task / brick_voxels);
    };
    const int tasks = search.cell_count() * brick_voxels;
    bool lit = false;
    for (int first = 0, queued = 0; first < tasks || queued > 0;) {
        for (; first < tasks && queued < warp_lanes; first += warp_lanes) {
            const int task = first + lane_index();
            const bool wanted = volume.contains(voxel_of(task)) && is_promising(views, middle_of(task), search.floor);
            const unsigned lanes = __ballot_sync(all_lanes, wanted);
            if (wanted) queue[queued + __popc(lanes & ((1U << lane_index()) - 1))] = task;
            queued += __popc(lanes);
        }
        __syncwarp();
        if (lane_index() < queued) {
            const int task = queue[queued - 1 - lane_index()];
            const float sigmas =
                search_cell(views.items, views.count, middle_of(task), search.cell_width(), search.fine);
            const float value = faint_value(sigmas, search.floor);
            if (value > 0) atomicMax(values + task % brick_voxels, bits_of(value));
            lit = lit || value > 0;
        }
        queued = max(queued - warp_lanes, 0);
        __syncwarp();
    }
    if (!__any_sync(all_lanes, lit || volume.lit[brick] != 0)) return;
    unsigned cells = 0;
    for (int slot = lane_index(); slot < brick_voxels; slot += warp_lanes) {
        volume.brick_values(brick)[slot] = float_of(values[slot]);
        if (__any_sync(all_lanes, values[slot] != 0)) cells |= 1U << (slot / cell_voxels);
    }
    if (lane_index() == 0) volume.lit[brick] = static_cast<std::uint8_t>(cells);
}

template <class Views>
__global__ void __launch_bounds__(warp_lanes)
    answer_probes(const __grid_constant__ Views views, const Probe* probes, Posterior* posteriors) {
    const Probe probe = probes[blockIdx.x];
    ProbeSums sums;
    for (int index = lane_index(); index < probe_side * square(probe_side); index += warp_lanes) {
        sums.add_point(views.items, views.count, probe, index);
    }
    for (int step = warp_lanes / 2; step > 0; step /= 2) {
        float words[sizeof sums / sizeof(float)];
        memcpy(words, &sums, sizeof sums);
        for (float& word : words) word = __shfl_xor_sync(all_lanes, word, step);
        ProbeSums other;
        memcpy(&other, words, sizeof other);
        sums.merge(other);
    }
    if (lane_index() == 0) posteriors[blockIdx.x] = sums.finish(views.items, views.count, probe);
}

class CudaFaint final : public FaintKernels {
public:
    explicit CudaFaint(Context& context) : context_(context) {}

    void match_evidence(std::span<const FaintView> views, std::span<Loudness> loudness) override {
        if (views.empty()) return;
        context_.reserve(context_.results, views.size() * sizeof(Loudness));
        auto* sums = context_.results.as<Loudness>();
        const Queue queue = context_.queue();
        constexpr int threads = 128;
        glm::ivec2 largest(1);
        for (const FaintView& view : views) {
            largest = {std::max(largest.x, view.evidence.size.x), std::max(largest.y, view.evidence.size.y)};
        }
        const dim3 blocks(divide_up(largest.x, threads), divide_up(largest.y, rows_a_thread), views.size());
        check(cudaMemsetAsync(sums, 0, views.size() * sizeof(Loudness), queue.stream), "reset the sums of evidence");
        with_cameras(context_, views, views_, [&](const auto& batch) {
            match_pixels<<<blocks, threads, 0, queue.stream>>>(batch, sums);
            pool_pixels<<<blocks, threads, 0, queue.stream>>>(batch, sums);
        });
        check_launch("match the evidence");
        context_.fetch(context_.results, loudness.first(views.size()));
    }

    void project(std::span<const FaintView> views, const FaintSearch& search, const Volume& volume) override {
        const Queue queue = context_.queue();
        with_cameras(context_, views, views_, [&](const auto& batch) {
            search_bricks<<<divide_up(volume.brick_count(), search_warps), search_warps * warp_lanes, 0,
                            queue.stream>>>(batch, search, volume);
        });
        check_launch("search for faint targets");
    }

    void probe(std::span<const FaintView> views, std::span<const Probe> probes,
               std::span<Posterior> posteriors) override {
        if (probes.empty()) return;
        context_.reserve(context_.results, posteriors.size_bytes());
        const Probe* sent = context_.send(probes);
        const Queue queue = context_.queue();
        with_cameras(context_, views, views_, [&](const auto& batch) {
            answer_probes<<<probes.size(), warp_lanes, 0, queue.stream>>>(batch, sent,
                                                                          context_.results.as<Posterior>());
        });
        check_launch("probe for faint targets");
        context_.fetch(context_.results, posteriors);
    }

private:
    Context& context_;
    Buffer views_;
};

}  // namespace

std::shared_ptr<FaintKernels> make_faint(Context& context) {
    return std::make_shared<CudaFaint>(context);
}

}  // namespace vs::cuda
