// To find maxima, a warp takes one lit brick at a time.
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

private:
    Context& context_;
    std::size_t last_count_ = 0;
};

}  // namespace

std::shared_ptr<PeakKernels> make_peaks(Context& context) {
    return std::make_shared<CudaPeaks>(context);
}

}  // namespace vs::cuda
