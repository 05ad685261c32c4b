// One task takes a run of bricks, and skips those that are dark.
#include <atomic>

#include "core/stages/peaks.hpp"
#include "cpu/parallel.hpp"
#include "cpu/stages.hpp"

namespace vs::cpu {
namespace {

constexpr int bricks_a_task = 64;

class CpuPeaks final : public PeakKernels {
public:
    std::size_t find(const Volume& volume, float floor, std::span<Peak> peaks) override {
        std::atomic<std::size_t> count = 0;
        for_each_index(volume.brick_count(), bricks_a_task, [&](int brick) {
            if (volume.lit[brick] == 0) return;
            const glm::ivec3 corner = volume.brick_corner(brick);
            const float* values = volume.brick_values(brick);
            for (int slot = 0; slot < brick_voxels; ++slot) {
                Peak peak;
                if (values[slot] <= floor || !find_peak(volume, corner + slot_voxel(slot), values[slot], peak))
                    continue;
                if (const std::size_t index = count++; index < peaks.size()) peaks[index] = peak;
            }
        });
        return count;
    }
};

}  // namespace

std::shared_ptr<PeakKernels> make_peaks() {
    return std::make_shared<CpuPeaks>();
}

}  // namespace vs::cpu
