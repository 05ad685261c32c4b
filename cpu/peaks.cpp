// One task takes a run of bricks, and skips those that are dark.
#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <vector>

#include "core/stages/peaks.hpp"
#include "cpu/parallel.hpp"
#include "cpu/stages.hpp"

namespace vs::cpu {
namespace {

constexpr int bricks_a_task = 64;

class CpuPeaks final : public PeakKernels {
public:
    void start(const Volume& volume, float floor, std::size_t wanted) override {
        // The strongest of each brick go down from the middle, and the others up. Those are needed only if fewer than
        // `wanted` bricks have any.
        const auto middle = static_cast<std::size_t>(volume.brick_count());
        const std::size_t room = std::min(wanted, middle) * (most_peaks_a_brick - 1);
        if (peaks_.size() < middle + room) peaks_.resize(middle + room);
        std::atomic<std::size_t> firsts = 0;
        std::atomic<std::size_t> others = 0;
        for_each_index(volume.brick_count(), bricks_a_task, [&](int brick) {
            if (volume.lit[brick] == 0) return;
            const glm::ivec3 corner = volume.brick_corner(brick);
            const float* values = volume.brick_values(brick);
            thread_local std::array<Peak, most_peaks_a_brick> own;
            int count = 0;
            for (unsigned cells = volume.lit[brick]; cells != 0; cells &= cells - 1) {
                const int first = std::countr_zero(cells) * cell_voxels;
                for (int slot = first; slot < first + cell_voxels; ++slot) {
                    if (values[slot] > floor && count < most_peaks_a_brick &&
                        find_peak(volume, corner + slot_voxel(slot), values[slot], own[count]))
                        ++count;
                }
            }
            for (int index = 0; index < count; ++index) {
                const Peak peak = with_place(own.data(), count, index);
                if (peak.place == 0)
                    peaks_[middle - ++firsts] = peak;
                else if (const std::size_t slot = others++; slot < room)
                    peaks_[middle + slot] = peak;
            }
        });
        found_ = {std::span(peaks_).subspan(middle - firsts, firsts + (firsts < wanted ? others.load() : 0)),
                  firsts + others};
    }

    Found finish() override { return found_; }

private:
    std::vector<Peak> peaks_;
    Found found_;
};

}  // namespace

std::shared_ptr<PeakKernels> make_peaks() {
    return std::make_shared<CpuPeaks>();
}

}  // namespace vs::cpu
