// One task takes a run of tile rows of one camera. It works a whole pixel row at a time, in loops without branches
// that the compiler turns into vector code, and sums each row of tiles while its pixels are still in cache.
#include <algorithm>
#include <atomic>

#include "core/stages/motion.hpp"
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
VS_HD void background_row(const MotionJob& job, int y, std::uint8_t* __restrict motion) {
    // Sums of bytes fit in 16 bits, which doubles the width of the vectors.
    using Sum = std::conditional_t<sizeof(Sample) == 1, std::uint16_t, std::uint32_t>;
    using Slope = std::make_signed_t<Sum>;
    const Planes& now = job.now;
    const int width = now.size.x;
    std::array<const Sample*, 2 * surround_reach + 1> rows{};
    for (std::size_t row = 0; row < rows.size(); ++row) {
        rows[row] = samples_of<Sample>(now.luma, now.luma_pitch,
                                       std::clamp(y + static_cast<int>(row) - surround_reach, 0, now.size.y - 1));
    }
    std::array<std::array<Sum, max_picture_side + 2 * surround_reach>, 3> columns;
    Sum* __restrict narrow = columns[0].data() + surround_reach;
    Sum* __restrict wide = columns[1].data() + surround_reach;
    Sum* __restrict rise = columns[2].data() + surround_reach;
#pragma GCC ivdep
    for (int x = 0; x < width; ++x) {
        const auto inner = static_cast<Sum>(rows[3][x] + rows[4][x] + rows[5][x]);
        narrow[x] = static_cast<Sum>(inner + rows[4][x]);
        wide[x] =
            static_cast<Sum>(2 * (inner + rows[1][x] + rows[2][x] + rows[6][x] + rows[7][x]) + rows[0][x] + rows[8][x]);
        rise[x] = static_cast<Sum>(rows[5][x] - rows[3][x]);
    }
    for (Sum* sums : {narrow, wide, rise}) {
        std::fill_n(sums - surround_reach, surround_reach, sums[0]);
        std::fill_n(sums + width, surround_reach, sums[width - 1]);
    }

    const MotionRule rule = job.rule;
    auto* __restrict states = row_of(static_cast<Background<Sample>*>(job.background), job.map.pixel_pitch(), y);
    const auto value = [&](int x) __attribute__((always_inline)) {
        const Sum inner = wide[x - 3] + wide[x - 2] + wide[x - 1] + wide[x] + wide[x + 1] + wide[x + 2] + wide[x + 3];
        return Texture::of(static_cast<Sum>(narrow[x - 1] + 2 * narrow[x] + narrow[x + 1]),
                           static_cast<Sum>(2 * inner + wide[x - 4] + wide[x + 4]),
                           static_cast<Slope>(narrow[x + 1] - narrow[x - 1]),
                           static_cast<Slope>(rise[x - 1] + 2 * rise[x] + rise[x + 1]));
    };
    if (rule.first) {
        for (int x = 0; x < width; ++x) states[x].set(value(x).contrast, 0);
    }
    if (job.evidence != nullptr) {
        std::int8_t* __restrict evidence = row_of(job.evidence, job.map.pixel_pitch(), y);
#pragma GCC ivdep
        for (int x = 0; x < width; ++x)
            evidence[x] = evidence_of(value(x), states[x].mean, static_cast<int>(states[x].noise), rule);
    }
    const auto compare = [&](auto learn, int begin, int end) __attribute__((always_inline)) {
#pragma GCC ivdep
        for (int x = begin; x < end; ++x) {
            auto mean = static_cast<int>(states[x].mean);
            auto noise = static_cast<int>(states[x].noise);
            motion[x] = static_cast<std::uint8_t>(background_motion(value(x), mean, noise, rule));
            if constexpr (learn) states[x].set(mean, noise);
        }
    };
    constexpr int run = sizeof(Sample) == 1 ? 64 : max_picture_side;
    for (int x = 0; x < width; x += run) {
        if constexpr (sizeof(Sample) == 1) x = pass_still_pixels({narrow, wide, rise}, x, width, rule, states, motion);
        const int end = std::min(x + run, width);
        rule.learn ? compare(std::true_type(), x, end) : compare(std::false_type(), x, end);
    }
}

template <class Sample>
VS_HD void motion_row(MotionModel model, const MotionJob& job, int y, std::uint8_t* __restrict motion) {
    const MotionRule rule = job.rule;
    const int width = job.now.size.x;
    const Sample* now = samples_of<Sample>(job.now.luma, job.now.luma_pitch, y);
    const Sample* before = samples_of<Sample>(job.before, job.before_pitch, y);
    switch (model) {
        case MotionModel::background:
            background_row<Sample>(job, y, motion);
            break;
        case MotionModel::difference:
            if constexpr (sizeof(Sample) == 1) {
                difference_row(now, before, width, rule, motion);
            } else {
                for (int x = 0; x < width; ++x)
                    motion[x] = static_cast<std::uint8_t>(plain_motion(std::abs(now[x] - before[x]), rule));
            }
            break;
        case MotionModel::none:
            for (int x = 0; x < width; ++x)
                motion[x] = static_cast<std::uint8_t>(plain_motion(now[x] - rule.dark, rule));
            break;
    }
}

/// Returns the number of changed pixels.
VS_VECTORISED std::uint32_t motion_of_tile_row(MotionModel model, const MotionJob& job, int tile_y) {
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

void sum_tiles(const MotionMap& map) {
    for (int y = 0; y < map.tile_count.y; ++y) {
        const std::uint16_t* tiles = row_of(map.tiles, map.tile_pitch, y);
        const std::uint32_t* above = row_of(map.sums, map.tile_pitch, y);
        std::uint32_t* sums = row_of(map.sums, map.tile_pitch, y + 1);
        std::uint32_t left = 0;
        for (int x = 0, end = map.tile_count.x; x < end; ++x) {
            left += tiles[x];
            sums[x + 1] = above[x + 1] + left;
        }
    }
}

class CpuMotion final : public MotionKernels {
public:
    void hold(std::span<const MotionJob> jobs, std::span<const Hold> holds) override {
        for (const Hold& one : holds) {
            for (int y = one.low.y; y < one.high.y; ++y) {
                for (int x = one.low.x; x < one.high.x; ++x) jobs[static_cast<std::size_t>(one.job)].hold(x, y);
            }
        }
    }

    void find(MotionModel model, std::span<const MotionJob> jobs) override {
        for_each_index(static_cast<int>(jobs.size()), 1, [&](int camera) {
            const MotionJob& job = jobs[static_cast<std::size_t>(camera)];
            std::atomic<std::uint32_t> changed = 0;
            for_each_index(job.map.tile_count.y, 16, [&](int y) { changed += motion_of_tile_row(model, job, y); });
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
