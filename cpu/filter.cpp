// One task takes a run of bricks, and skips those that are dark.
#include "cpu/filter.hpp"

#include <algorithm>
#include <mutex>

#include "core/stages/filter.hpp"
#include "cpu/parallel.hpp"
#include "cpu/stages.hpp"

namespace vs::cpu {
namespace {

constexpr int bricks_a_task = 64;

void clear_brick(const Volume& volume, int brick) {
    if (volume.lit[brick] != 0) std::fill_n(volume.brick_values(brick), brick_voxels, 0.0F);
    volume.lit[brick] = 0;
}

VS_VECTORISED void blur_brick(const Volume& from, const BlurPass& pass, const Volume& to, int brick) {
    if (!blur_reaches(from, pass, brick)) return clear_brick(to, brick);
    bool lit = false;
    for (int patch = 0; patch < brick_patches; ++patch) {
        if (pass.axis == 0) lit |= blur_patch<0>(from, pass, to, brick, patch);
        if (pass.axis == 1) lit |= blur_patch<1>(from, pass, to, brick, patch);
        if (pass.axis == 2) lit |= blur_patch<2>(from, pass, to, brick, patch);
    }
    to.lit[brick] = lit ? all_cells : 0;
}

class CpuFilter final : public FilterKernels {
public:
    void clear(const Volume& volume) override { cpu::clear(volume); }

    void blur(const Volume& from, const BlurPass& pass, const Volume& to) override {
        for_each_index(from.brick_count(), bricks_a_task, [&](int brick) { blur_brick(from, pass, to, brick); });
    }

    void fade(const Volume& present, const Volume& past, float keep, bool remember) override {
        for_each_index(present.brick_count(), bricks_a_task, [&](int brick) {
            if ((present.lit[brick] | past.lit[brick]) == 0) return;
            float* now = present.brick_values(brick);
            float* before = past.brick_values(brick);
            std::transform(now, now + brick_voxels, before, now, [=](float a, float b) { return faded(a, b, keep); });
            present.lit[brick] =
                std::any_of(now, now + brick_voxels, [](float value) { return value > 0; }) ? all_cells : 0;
            if (!remember) return;
            std::copy_n(now, brick_voxels, before);
            past.lit[brick] = present.lit[brick];
        });
    }

    void start_histogram(const Volume& volume) override {
        struct {
            Histogram total;
            std::mutex mutex;
        } shared;
        run_ranges(volume.brick_count(), 1024, [&](int begin, int end) {
            Histogram part;
            for (int brick = begin; brick < end; ++brick) {
                if (volume.lit[brick] == 0) continue;
                for (const float value : std::span(volume.brick_values(brick), brick_voxels)) {
                    if (value > 0) ++part.counts[static_cast<std::size_t>(Histogram::bin_of(value))];
                }
            }
            const std::lock_guard lock(shared.mutex);
            for (std::size_t bin = 0; bin < Histogram::bins; ++bin) shared.total.counts[bin] += part.counts[bin];
        });
        counted_ = shared.total;
    }
    Histogram finish_histogram() override { return counted_; }

private:
    Histogram counted_;
};

}  // namespace

void clear(const Volume& volume) {
    for_each_index(volume.brick_count(), bricks_a_task, [&](int brick) { clear_brick(volume, brick); });
}

std::shared_ptr<FilterKernels> make_filter() {
    return std::make_shared<CpuFilter>();
}

}  // namespace vs::cpu
