// One task takes a run of tile rows of one camera. It works a whole pixel row at a time, in loops without branches
// that the compiler turns into vector code, and sums each row of tiles while its pixels are still in cache.
#include <algorithm>
#include <atomic>

#include "cpu/kernels.hpp"

namespace vs::cpu {
namespace {

template <class Sample>
const Sample* samples_of(const std::uint8_t* luma, int pitch, int y) {
    return reinterpret_cast<const Sample*>(row_of(luma, pitch, y));
}

template <class Sample>
VS_HD void background_row(const MotionJob& job, int y, std::uint8_t* __restrict motion) {
    const Planes& now = job.now;
    const int width = now.size.x;
    const Sample* above = samples_of<Sample>(now.luma, now.luma_pitch, std::max(y - 1, 0));
    const Sample* level = samples_of<Sample>(now.luma, now.luma_pitch, y);
    const Sample* below = samples_of<Sample>(now.luma, now.luma_pitch, std::min(y + 1, now.size.y - 1));
    std::array<int, max_picture_side + 2> padded;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled below
    int* __restrict columns = padded.data() + 1;
    for (int x = 0; x < width; ++x) columns[x] = above[x] + 2 * level[x] + below[x];
    columns[-1] = columns[0];
    columns[width] = columns[width - 1];

    const MotionRule rule = job.rule;
    auto* __restrict states = row_of(static_cast<Background<Sample>*>(job.background), job.map.pixel_pitch(), y);
    const auto value = [&](int x) { return smoothed(columns[x - 1], columns[x], columns[x + 1]); };
    if (rule.first) {
        for (int x = 0; x < width; ++x) states[x].set(value(x), 0);
    }
    const auto compare = [&](auto learn) {
        for (int x = 0; x < width; ++x) {
            auto mean = static_cast<int>(states[x].mean);
            auto noise = static_cast<int>(states[x].noise);
            motion[x] = static_cast<std::uint8_t>(background_motion(value(x), mean, noise, rule));
            if constexpr (learn) states[x].set(mean, noise);
        }
    };
    rule.learn ? compare(std::true_type()) : compare(std::false_type());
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
            for (int x = 0; x < width; ++x) {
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
    }
    // Four pixels at a time as one word, in two halves of 16 bits. The padding past the picture is never written.
    const std::uint8_t* __restrict pixels = row_of(map.pixels, map.pixel_pitch(), tile_y * tile_side);
    std::uint16_t* __restrict tiles = row_of(map.tiles, map.tile_pitch, tile_y);
    std::uint32_t changed = 0;
    for (int x = 0; x < map.tile_count.x; ++x) {
        std::uint32_t sums = 0;
        std::uint32_t counts = 0;
        for (int row = 0; row < tile_side; ++row) {
            std::uint32_t word = 0;
            std::memcpy(&word, row_of(row_of(pixels, map.pixel_pitch(), row), tile_side, x), sizeof word);
            const std::uint32_t even = word & 0x00FF00FFU;
            const std::uint32_t odd = (word >> 8U) & 0x00FF00FFU;
            sums += even + odd;
            counts += ((even + 0x00FF00FFU) & 0x01000100U) + ((odd + 0x00FF00FFU) & 0x01000100U);
        }
        tiles[x] = static_cast<std::uint16_t>(sums + (sums >> 16U));
        changed += ((counts >> 8U) + (counts >> 24U)) & 0xFFU;
    }
    return changed;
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

}  // namespace

void find_motion(MotionModel model, std::span<const MotionJob> jobs) {
    for_each_index(static_cast<int>(jobs.size()), 1, [&](int camera) {
        const MotionJob& job = jobs[static_cast<std::size_t>(camera)];
        std::atomic<std::uint32_t> changed = 0;
        for_each_index(job.map.tile_count.y, 16, [&](int y) { changed += motion_of_tile_row(model, job, y); });
        *job.changed = changed;
        sum_tiles(job.map);
    });
}

}  // namespace vs::cpu
