// To find maxima, a warp takes one lit brick at a time. To screen a maximum, a warp has a lane for each of 32
// cameras at a time, which finds its ray and then counts the rays that it may meet.
#include "core/stages/consensus.hpp"
#include "core/stages/peaks.hpp"
#include "cuda/device/launch.cuh"
#include "cuda/stages.hpp"

namespace vs::cuda {
namespace {

__global__ void __launch_bounds__(block_threads)
    find_maxima(Volume volume, float floor, Peak* peaks, unsigned capacity, std::uint32_t* count) {
    const auto wanted = [&](int brick) { return volume.lit[brick] != 0; };
    for_each_brick(volume, wanted, [&](int brick) {
        const glm::ivec3 corner = volume.brick_corner(brick);
        for (unsigned cells = volume.lit[brick]; cells != 0; cells &= cells - 1) {
            for (int half = 0; half < 2; ++half) {
                const int slot = (__ffs(cells) - 1) * cell_voxels + half * warp_lanes + lane_index();
                const float value = volume.brick_values(brick)[slot];
                Peak peak;
                if (value <= floor || !find_peak(volume, corner + slot_voxel(slot), value, peak)) continue;
                if (const unsigned index = atomicAdd(count, 1); index < capacity) peaks[index] = peak;
            }
        }
    });
}

template <class Views>
__global__ void __launch_bounds__(block_threads)
    screen_peaks(const __grid_constant__ Views views, const Peak* peaks, int count, const Mark* marks,
                 const __grid_constant__ MarkEnds ends, int min_cameras, bool* may_be_real) {
    constexpr int turns = Views::Set::word_count;
    __shared__ Glimpse all_glimpses[block_warps][turns * warp_lanes];
    Glimpse* glimpses = all_glimpses[threadIdx.x / warp_lanes];
    const int index = blockIdx.x * block_warps + threadIdx.x / warp_lanes;
    if (index >= count) return;
    int seeing = 0;
    for (int turn = 0; turn < turns; ++turn) {
        const int camera = turn * warp_lanes + lane_index();
        Footprint footprint;
        const bool sees = camera < views.count && footprint_under(views.items[camera], peaks[index].at, footprint);
        glimpses[camera] = sees ? glimpse_of(views.items[camera],
                                             mark_under(views.items[camera], footprint, marks + ends.of_view[camera],
                                                        marks + ends.of_view[camera + 1]))
                                : Glimpse{{}, {}, -1};
        seeing += __popc(__ballot_sync(all_lanes, sees));
    }
    __syncwarp();
    const int needed = cameras_needed(seeing, min_cameras);
    int agreeing = 0;
    for (int turn = 0; turn < turns; ++turn) {
        const int met = count_met(glimpses, views.count, turn * warp_lanes + lane_index());
        agreeing += __popc(__ballot_sync(all_lanes, met >= needed));
    }
    if (lane_index() == 0) may_be_real[index] = agreeing >= needed;
}

class CudaPeaks final : public PeakKernels {
public:
    explicit CudaPeaks(Context& context) : context_(context) {
        context.reserve(context.counters, sizeof(std::uint32_t));
    }

    std::size_t find(const Volume& volume, float floor, std::span<Peak> peaks) override {
        context_.reserve(context_.results, peaks.size_bytes());
        const Queue queue = context_.queue();
        auto* counter = context_.counters.as<std::uint32_t>();
        auto* found = context_.results.as<Peak>();
        check(cudaMemsetAsync(counter, 0, sizeof *counter, queue.stream), "reset the count of maxima");
        find_maxima<<<brick_blocks(queue, volume), block_threads, 0, queue.stream>>>(
            volume, floor, found, static_cast<unsigned>(peaks.size()), counter);
        check_launch("find maxima");

        std::uint32_t count = 0;
        // With the count come about as many as last time. Asking again could mean waiting for Vulkan's turn to end.
        const std::span<Peak> likely = peaks.first(std::min(last_count_ + last_count_ / 4 + 64, peaks.size()));
        context_.fetch({{counter, std::as_writable_bytes(std::span<std::uint32_t>(&count, 1))},
                        {found, std::as_writable_bytes(likely)}});
        last_count_ = std::min<std::size_t>(count, peaks.size());
        if (last_count_ > likely.size()) context_.fetch(context_.results, peaks.first(last_count_));
        return count;
    }

    void screen(std::span<const View> views, std::span<const Peak> peaks, std::span<const Mark> marks,
                const MarkEnds& ends, int min_cameras, std::span<bool> may_be_real) override {
        constexpr std::size_t worth_a_wait = 64;
        if (peaks.size() < worth_a_wait) return;
        context_.reserve(context_.results, may_be_real.size_bytes());
        const Peak* sent = context_.send(peaks);
        const Mark* sent_marks = context_.send(marks, context_.lists);
        const Queue queue = context_.queue();
        const int count = static_cast<int>(peaks.size());
        with_cameras(context_, views, views_, [&](const auto& batch) {
            screen_peaks<<<divide_up(count, block_warps), block_threads, 0, queue.stream>>>(
                batch, sent, count, sent_marks, ends, min_cameras, context_.results.as<bool>());
        });
        check_launch("screen the maxima");
        context_.fetch(context_.results, may_be_real);
    }

private:
    Context& context_;
    Buffer views_;
    std::size_t last_count_ = 0;
};

}  // namespace

std::shared_ptr<PeakKernels> make_peaks(Context& context) {
    return std::make_shared<CudaPeaks>(context);
}

}  // namespace vs::cuda
