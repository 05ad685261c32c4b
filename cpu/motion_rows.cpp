// Highway compiles this file once for each instruction set, and picks one at the first call.
#include "cpu/motion_rows.hpp"

#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_AVX3_DL)  // they would add to the build's time, and not to the speed
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/motion_rows.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace vs::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void difference_row(const std::uint8_t* __restrict now, const std::uint8_t* __restrict before, int width,
                    const MotionRule& shared_rule, std::uint8_t* __restrict motion) {
    const MotionRule rule = shared_rule;
    const hn::ScalableTag<std::uint8_t> bytes;
    const int lanes = static_cast<int>(hn::Lanes(bytes));
    const auto threshold = hn::Set(bytes, static_cast<std::uint8_t>(lesser(rule.threshold, 255)));
    int x = 0;
    for (; x + lanes <= width; x += lanes) {
        const auto a = hn::LoadU(bytes, now + x);
        const auto b = hn::LoadU(bytes, before + x);
        const auto over = hn::SaturatedSub(hn::Or(hn::SaturatedSub(a, b), hn::SaturatedSub(b, a)), threshold);
        if (hn::AllTrue(bytes, hn::Eq(over, hn::Zero(bytes)))) {
            hn::StoreU(over, bytes, motion + x);
            continue;
        }
        for (int i = 0; i < lanes; ++i)
            motion[x + i] = static_cast<std::uint8_t>(plain_motion(magnitude(now[x + i] - before[x + i]), rule));
    }
    for (; x < width; ++x) motion[x] = static_cast<std::uint8_t>(plain_motion(magnitude(now[x] - before[x]), rule));
}

/// A tile's row of four pixels is one word, which is added in two halves of 16 bits.
template <class Words>
std::uint32_t sum_tiles(Words words, const std::uint8_t* pixels, int pitch, std::uint16_t* tiles) {
    const auto low_bytes = hn::Set(words, 0x00FF00FFU);
    const auto low_half = hn::Set(words, 0xFFFFU);
    auto sums = hn::Zero(words);
    for (int row = 0; row < tile_side; ++row) {
        const auto word = hn::LoadU(words, reinterpret_cast<const std::uint32_t*>(row_of(pixels, pitch, row)));
        sums = hn::Add(sums, hn::Add(hn::And(word, low_bytes), hn::And(hn::ShiftRight<8>(word), low_bytes)));
    }
    sums = hn::Add(hn::And(sums, low_half), hn::ShiftRight<16>(sums));
    const hn::Rebind<std::uint16_t, Words> halves;
    hn::StoreU(hn::DemoteTo(halves, hn::BitCast(hn::RebindToSigned<Words>(), sums)), halves, tiles);
    if (hn::AllTrue(words, hn::Eq(sums, hn::Zero(words)))) return 0;
    std::uint32_t changed = 0;
    for (int row = 0; row < tile_side; ++row) {
        for (std::size_t x = 0; x < tile_side * hn::Lanes(words); ++x)
            changed += row_of(pixels, pitch, row)[x] != 0 ? 1 : 0;
    }
    return changed;
}

std::uint32_t sum_tile_row(const MotionMap& map, int tile_y) {
    // The padding past the picture is never written, so whole tiles can be read.
    const std::uint8_t* pixels = row_of(map.pixels, map.pixel_pitch(), tile_y * tile_side);
    std::uint16_t* tiles = row_of(map.tiles, map.tile_pitch, tile_y);
    const hn::ScalableTag<std::uint32_t> words;
    const int lanes = static_cast<int>(hn::Lanes(words));
    std::uint32_t changed = 0;
    int x = 0;
    for (; x + lanes <= map.tile_count.x; x += lanes)
        changed += sum_tiles(words, row_of(pixels, tile_side, x), map.pixel_pitch(), tiles + x);
    for (; x < map.tile_count.x; ++x)
        changed +=
            sum_tiles(hn::CappedTag<std::uint32_t, 1>(), row_of(pixels, tile_side, x), map.pixel_pitch(), tiles + x);
    return changed;
}

}  // namespace vs::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vs::cpu {

HWY_EXPORT(difference_row);
HWY_EXPORT(sum_tile_row);

void difference_row(const std::uint8_t* now, const std::uint8_t* before, int width, const MotionRule& rule,
                    std::uint8_t* motion) {
    HWY_DYNAMIC_DISPATCH(difference_row)(now, before, width, rule, motion);
}

std::uint32_t sum_tile_row(const MotionMap& map, int tile_y) {
    return HWY_DYNAMIC_DISPATCH(sum_tile_row)(map, tile_y);
}

}  // namespace vs::cpu
#endif
