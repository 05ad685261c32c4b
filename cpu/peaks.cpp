// One task takes a run of bricks, and skips those that are dark, or it screens a run of maxima.
#include <array>
#include <atomic>

#include "core/stages/consensus.hpp"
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

    void screen(std::span<const View> views, std::span<const Peak> peaks, std::span<const Mark> marks,
                const MarkEnds& ends, int min_cameras, std::span<bool> may_be_real) override {
        for_each_index(static_cast<int>(peaks.size()), 16, [&](int index) {
            const auto peak = static_cast<std::size_t>(index);
            std::array<Glimpse, max_cameras> glimpses{};
            int seeing = 0;
            for (const View& view : views) {
                const int* own = &ends.of_view[&view - views.data()];
                if (Footprint footprint; footprint_under(view, peaks[peak].at, footprint))
                    glimpses[static_cast<std::size_t>(seeing++)] =
                        glimpse_of(view, mark_under(view, footprint, marks.data() + own[0], marks.data() + own[1]));
            }
            const int needed = cameras_needed(seeing, min_cameras);
            int agreeing = 0;
            for (int ray = 0; ray < seeing; ++ray)
                agreeing += count_met(glimpses.data(), seeing, ray) >= needed ? 1 : 0;
            may_be_real[peak] = agreeing >= needed;
        });
    }
};

}  // namespace

std::shared_ptr<PeakKernels> make_peaks() {
    return std::make_shared<CpuPeaks>();
}

}  // namespace vs::cpu
