// A thread takes a column of pixels of evidence. A warp takes one probe, and shares out its lattice, or one ray, and
// shares out its steps so that neighbouring lanes look at neighbouring pixels.
//
// A warp also takes one brick. Few of its cells deserve the fine search, so it queues them in shared memory until
// there is one for every lane.
#include "core/stages/faint_rays.hpp"
#include "cuda/device/launch.cuh"
#include "cuda/faint_pixels.cuh"
#include "cuda/filter.hpp"
#include "cuda/stages.hpp"

namespace vs::cuda {
namespace {

constexpr int column_threads = 128;
/// Few warps then have to add to a camera's sums.
constexpr int bands_a_thread = 4;

template <class Work>
__device__ __forceinline__ void for_each_band(const EvidenceMap& map, int tile_x, const Work& work) {
    const int first = blockIdx.y * bands_a_thread;
    const int end = tile_x * tile_side < map.size.x ? min(first + bands_a_thread, map.band_count()) : 0;
#pragma unroll 1
    for (int band = first; band < end; ++band) work(band);
}

__device__ __forceinline__ void add_over_warp(unsigned long long& total, unsigned part) {
    for (int step = warp_lanes / 2; step > 0; step /= 2) part += __shfl_down_sync(all_lanes, part, step);
    if (lane_index() == 0 && part != 0) atomicAdd(&total, part);
}

template <class Views>
__global__ void __launch_bounds__(column_threads)
    match_pixels(const __grid_constant__ Views views, Loudness* loudness) {
    const EvidenceMap& map = views.items[blockIdx.z].evidence;
    const int tile_x = blockIdx.x * column_threads + threadIdx.x;
    unsigned squares = 0;
    unsigned pixels = 0;
    for_each_band(map, tile_x, [&](int band) { match_column(map, tile_x, band, squares, pixels); });
    add_over_warp(loudness[blockIdx.z].squares, squares);
    add_over_warp(loudness[blockIdx.z].pixels, pixels);
}

template <class Views>
__global__ void __launch_bounds__(column_threads) pool_pixels(const __grid_constant__ Views views, Loudness* loudness) {
    const EvidenceMap& map = views.items[blockIdx.z].evidence;
    const int tile_x = blockIdx.x * column_threads + threadIdx.x;
    unsigned spans = 0;
    for_each_band(map, tile_x, [&](int band) { spans += pool_column(map, tile_x, band); });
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

__device__ __forceinline__ BestStep best_of_warp(BestStep best) {
    for (int step = warp_lanes / 2; step > 0; step /= 2)
        best.merge({__shfl_xor_sync(all_lanes, best.sigmas, step), __shfl_xor_sync(all_lanes, best.step, step)});
    return best;
}

__device__ __forceinline__ int strongest_rank(const EvidenceMap& map, const PixelPatch& patch) {
    int rank = 0;
    for (int x = patch.low.x + lane_index(); x < patch.high.x; x += warp_lanes) {
#pragma unroll 8
        for (int y = patch.low.y; y < patch.high.y; ++y)
            rank = max(rank, patch.rank(map.matched[y * map.pitch + x], x, y));
    }
    for (int step = warp_lanes / 2; step > 0; step /= 2) rank = max(rank, __shfl_xor_sync(all_lanes, rank, step));
    return rank;
}

/// A block is one warp, which tells the compiler that its lanes take the same path and read the same camera.
template <class Views>
__global__ void __launch_bounds__(warp_lanes)
    follow_patch_rays(const __grid_constant__ Views views, FaintSearch search, glm::ivec3 grid_size, Peak* found) {
    __shared__ int firsts[max_cameras], ends[max_cameras];
    const int own = blockIdx.y;
    const FaintView& from = views.items[own];
    const PixelPatch patch(from.evidence.size, search.patch_side, blockIdx.x);
    const FaintRay ray(from, patch, strongest_rank(from.evidence, patch), search, grid_size);
    for (int view = lane_index(); view < views.count; view += warp_lanes) {
        const StepRange range = view == own ? StepRange{} : ray.steps_in(views.items[view].view);
        firsts[view] = range.first;
        ends[view] = range.end;
    }
    __syncwarp();
    BestStep best;
    for (int first = 0; first < ray.steps; first += stretch_steps) {
        RaySums<stretch_steps / warp_lanes, warp_lanes> sums{first + lane_index()};
        for (int base = 0; base < views.count; base += warp_lanes) {
            const int mine = base + lane_index();
            const bool sees = mine < views.count && StepRange{firsts[mine], ends[mine]}.meets(first, stretch_steps);
            for (unsigned left = __ballot_sync(all_lanes, sees); left != 0; left &= left - 1)
                sums.add(views.items[base + __ffs(left) - 1], ray);
        }
        sums.offer(ray, best);
    }
    best = best_of_warp(best);
    Peak peak;
    if (best.step >= 0) {
        const int index = min(lane_index(), places_around - 1);
        const glm::vec3 at = place_around(ray.at(best.step), search, index);
        BestStep around;
        around.merge({sigmas_of_place(views.items, views.count, ray, at, grid_size), index});
        around = best_of_warp(around);
        peak = {place_around(ray.at(best.step), search, around.step), faint_value(around.sigmas, search.floor)};
    }
    if (lane_index() == 0) found[own * gridDim.x + blockIdx.x] = peak;
}

__global__ void light_voxels(const Peak* places, int count, Volume volume) {
    const int index = blockIdx.x * block_threads + threadIdx.x;
    if (index >= count) return;
    const Peak place = places[index];
    volume.at(place.at) = place.value;
    volume.lit[volume.brick_of(place.at)] = all_cells;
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
        glm::ivec2 largest(1);
        for (const FaintView& view : views) {
            largest = {std::max(largest.x, view.evidence.size.x), std::max(largest.y, view.evidence.size.y)};
        }
        const dim3 blocks(divide_up(largest.x, column_threads * tile_side),
                          divide_up(largest.y, bands_a_thread * EvidenceMap::band_rows), views.size());
        check(cudaMemsetAsync(sums, 0, views.size() * sizeof(Loudness), queue.stream), "reset the sums of evidence");
        with_cameras(context_, views, views_, [&](const auto& batch) {
            match_pixels<<<blocks, column_threads, 0, queue.stream>>>(batch, sums);
            if (views[0].evidence.pooled != nullptr)
                pool_pixels<<<blocks, column_threads, 0, queue.stream>>>(batch, sums);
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

    void follow_rays(std::span<const FaintView> views, const FaintSearch& search, glm::ivec3 grid_size,
                     std::span<Peak> found) override {
        if (found.empty()) return;
        context_.reserve(context_.results, found.size_bytes());
        const Queue queue = context_.queue();
        with_cameras(context_, views, views_, [&](const auto& batch) {
            follow_patch_rays<<<dim3(search.most_patches(views), views.size()), warp_lanes, 0, queue.stream>>>(
                batch, search, grid_size, context_.results.as<Peak>());
        });
        check_launch("follow rays to faint targets");
        context_.fetch(context_.results, found);
    }

    void light(std::span<const Peak> places, const Volume& volume) override {
        const Queue queue = context_.queue();
        clear(queue, volume);
        if (places.empty()) return;
        const int count = static_cast<int>(places.size());
        const Peak* sent = context_.send(places);
        light_voxels<<<divide_up(count, block_threads), block_threads, 0, queue.stream>>>(sent, count, volume);
        check_launch("light faint targets");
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
