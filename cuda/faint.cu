// A thread takes one pixel of evidence, or one voxel. A warp takes one probe, and shares out its lattice.
#include "core/faint.hpp"
#include "cuda/launch.cuh"

namespace vs::cuda {
namespace {

using Views = PerCamera<FaintView>;
constexpr int rows_a_thread = 8;

__device__ __forceinline__ void add_over_warp(unsigned long long& total, unsigned part) {
    for (int step = warp_lanes / 2; step > 0; step /= 2) part += __shfl_down_sync(all_lanes, part, step);
    if (lane_index() == 0 && part != 0) atomicAdd(&total, part);
}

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

__global__ void __launch_bounds__(brick_voxels)
    search_bricks(const __grid_constant__ Views views, FaintSearch search, Volume volume) {
    const int brick = blockIdx.x;
    const bool was_lit = volume.lit[brick] != 0;
    const glm::ivec3 voxel = volume.brick_corner(brick) + slot_voxel(threadIdx.x);
    float value = 0;
    for (int cell = 0; cell < search.cell_count() && volume.contains(voxel); ++cell) {
        const glm::vec3 middle = glm::vec3(voxel) + search.cell_middle(cell);
        CoarseLook look;
        for (int index = 0; index < views.count; ++index) {
            const FaintView& view = views.items[index];
            if (glm::vec2 pixel; view.locate(middle, pixel)) look.add(view, view.evidence.pooled[view.nearest(pixel)]);
        }
        if (!look.is_promising(search.floor)) continue;
        value = fmaxf(
            value,
            faint_value(search_cell(views.items, views.count, middle, search.cell_width(), search.fine), search.floor));
    }
    const bool lit = __syncthreads_or(value > 0) != 0;
    if (lit || was_lit) volume.brick_values(brick)[threadIdx.x] = value;
    if (threadIdx.x == 0) volume.lit[brick] = lit ? all_cells : 0;
}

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

}  // namespace

void match_evidence(Queue queue, std::span<const FaintView> views, Loudness* loudness) {
    constexpr int threads = 128;
    const Views batch(views);
    glm::ivec2 largest(1);
    for (const FaintView& view : views) {
        largest = {std::max(largest.x, view.evidence.size.x), std::max(largest.y, view.evidence.size.y)};
    }
    const dim3 blocks(divide_up(largest.x, threads), divide_up(largest.y, rows_a_thread), batch.count);
    check(cudaMemsetAsync(loudness, 0, views.size() * sizeof(Loudness), queue.stream), "reset the sums of evidence");
    match_pixels<<<blocks, threads, 0, queue.stream>>>(batch, loudness);
    pool_pixels<<<blocks, threads, 0, queue.stream>>>(batch, loudness);
    check_launch("match the evidence");
}

void project_faint(Queue queue, std::span<const FaintView> views, const FaintSearch& search, const Volume& volume) {
    search_bricks<<<volume.brick_count(), brick_voxels, 0, queue.stream>>>(Views(views), search, volume);
    check_launch("search for faint targets");
}

void probe(Queue queue, std::span<const FaintView> views, std::span<const Probe> probes, Posterior* posteriors) {
    answer_probes<<<probes.size(), warp_lanes, 0, queue.stream>>>(Views(views), probes.data(), posteriors);
    check_launch("probe for faint targets");
}

}  // namespace vs::cuda
