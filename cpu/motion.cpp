// One task takes a run of tile rows of one camera. It works a whole pixel row at a time, in loops without branches
// that the compiler turns into vector code, and sums each row of tiles while its pixels are still in cache.
#include <algorithm>
#include <atomic>

#include "core/stages/background.hpp"
#include "cpu/background.hpp"
#include "cpu/motion_rows.hpp"
#include "cpu/parallel.hpp"
#include "cpu/stages.hpp"

namespace vs::cpu {
namespace {

template <class Sample>
const Sample* samples_of(const std::uint8_t* luma, int pitch, int y) {
    return reinterpret_cast<const Sample*>(row_of(luma, pitch, y));
}

template <class Sample>
VS_HD void motion_row(MotionModel model, const MotionJob& job, int y, std::uint8_t* __restrict motion) {
    const MotionRule rule = job.rule;
    const int width = job.now.size.x;
    const Sample* now = samples_of<Sample>(job.now.luma, job.now.luma_pitch, y);
    const Sample* before = samples_of<Sample>(job.before, job.before_pitch, y);
    if (model == MotionModel::none) {
        for (int x = 0; x < width; ++x) motion[x] = static_cast<std::uint8_t>(plain_motion(now[x] - rule.dark, rule));
    } else if constexpr (sizeof(Sample) == 1) {
        difference_row(now, before, width, rule, motion);
    } else {
        for (int x = 0; x < width; ++x)
            motion[x] = static_cast<std::uint8_t>(plain_motion(std::abs(now[x] - before[x]), rule));
    }
}

/// Under the `difference` and `none` models. Returns the number of changed pixels.
VS_VECTORISED std::uint32_t find_plain_motion(MotionModel model, const MotionJob& job, int tile_y) {
    const MotionMap map = job.map;
    for (int y = tile_y * tile_side; y < std::min((tile_y + 1) * tile_side, map.size.y); ++y) {
        std::uint8_t* motion = row_of(map.pixels, map.pixel_pitch(), y);
        if (job.now.sample_bytes == 1) {
            motion_row<std::uint8_t>(model, job, y, motion);
        } else {
            motion_row<std::uint16_t>(model, job, y, motion);
        }
        for (int x = 0; job.mask.words != nullptr && x < map.tile_count.x; ++x) {
            std::uint32_t word = 0;
            std::memcpy(&word, row_of(motion, tile_side, x), sizeof word);
            word &= job.mask.kept(x, tile_y, y % tile_side);
            std::memcpy(row_of(motion, tile_side, x), &word, sizeof word);
        }
    }
    return sum_tile_row(map, tile_y);
}

VS_VECTORISED void sum_tiles(const MotionMap& map) {
    for (int y = 0; y < map.tile_count.y; ++y) {
        const std::uint16_t* tiles = row_of(map.tiles, map.tile_pitch, y);
        const std::uint32_t* above = row_of(map.sums, map.tile_pitch, y);
        std::uint32_t* sums = row_of(map.sums, map.tile_pitch, y + 1);
        std::uint32_t left = 0;
        for (int x = 0, end = map.tile_count.x; x < end;) {
            // Most runs are still, and no sum in those has to wait for the one before it.
            constexpr int run = 16;
            int any = x + run > end ? 1 : 0;
            for (int at = 0; at < run && x + run <= end; ++at) any |= tiles[x + at];
            if (any == 0) {
#pragma GCC ivdep
                for (int at = 1; at <= run; ++at) sums[x + at] = above[x + at] + left;
                x += run;
                continue;
            }
            for (const int stop = std::min(x + run, end); x < stop; ++x) {
                left += tiles[x];
                sums[x + 1] = above[x + 1] + left;
            }
        }
    }
}

class CpuMotion final : public MotionKernels {
public:
    void hold(std::span<const MotionJob> jobs, std::span<const Hold> holds) override {
        for (const Hold& one : holds) {
            const TileRect tiles = tiles_of(one);
            for (int y = tiles.low.y; y < tiles.high.y; ++y) {
                std::uint32_t* words = words_of_row(jobs[static_cast<std::size_t>(one.job)], y);
                for (int x = tiles.low.x; x < tiles.high.x; ++x) words[x] |= TileState::held_bit;
            }
        }
    }

    void find(MotionModel model, std::span<const MotionJob> jobs) override {
        for_each_index(static_cast<int>(jobs.size()), 1, [&](int camera) {
            const MotionJob& job = jobs[static_cast<std::size_t>(camera)];
            std::atomic<std::uint32_t> changed = 0;
            for_each_index(job.map.tile_count.y, 16, [&](int y) {
                changed += model == MotionModel::background ? find_background_motion(job, y)
                                                            : find_plain_motion(model, job, y);
            });
            *job.changed = changed;
            sum_tiles(job.map);
        });
    }
};

}  // namespace

std::shared_ptr<MotionKernels> make_motion() {
    return std::make_shared<CpuMotion>();
}

}  // namespace vs::cpu
