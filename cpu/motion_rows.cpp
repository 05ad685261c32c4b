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

#if HWY_TARGET == HWY_SCALAR
int pass_still_pixels(const ColumnSums<std::uint16_t>& /*sums*/, int x, int /*width*/, const MotionRule& /*rule*/,
                      Background<std::uint8_t>* /*states*/, std::uint8_t* /*motion*/) {
    return x;
}
#else
using Shorts = hn::ScalableTag<std::int16_t>;
using Vector = hn::Vec<Shorts>;

HWY_INLINE Vector all(int value) {
    return hn::Set(Shorts(), static_cast<std::int16_t>(value));
}

HWY_INLINE Vector load(const void* from) {
    return hn::LoadU(Shorts(), static_cast<const std::int16_t*>(from));
}

HWY_INLINE auto as_unsigned(Vector value) {
    return hn::BitCast(hn::RebindToUnsigned<Shorts>(), value);
}

HWY_INLINE Vector blurred(const std::uint16_t* sums) {
    return hn::Add(hn::Add(load(sums - 1), load(sums + 1)), hn::ShiftLeft<1>(load(sums)));
}

/// Sums wrap round on the way, but the result fits.
HWY_INLINE Vector contrast_of(const std::uint16_t* narrow, const std::uint16_t* wide) {
    Vector inner = load(wide);
    for (int away = 1; away < surround_reach; ++away)
        inner = hn::Add(inner, hn::Add(load(wide - away), load(wide + away)));
    const auto rim =
        hn::AverageRound(as_unsigned(load(wide - surround_reach)), as_unsigned(load(wide + surround_reach)));
    return hn::Sub(hn::ShiftLeft<3>(blurred(narrow)), hn::Add(inner, hn::BitCast(Shorts(), rim)));
}

int pass_still_pixels(const ColumnSums<std::uint16_t>& shared_sums, int x, int width, const MotionRule& shared_rule,
                      Background<std::uint8_t>* states, std::uint8_t* motion) {
    constexpr int sigma_bits = 12;     // four sigmas then fit, with room to spare
    constexpr int most_limit = 32766;  // below a change that has saturated
    const MotionRule rule = shared_rule;
    const auto [narrow, wide, rise] = shared_sums;
    if (rule.rate > 255 || rule.noise_floor >> sigma_bits != 0) return x;
    const Shorts shorts;
    const int lanes = static_cast<int>(hn::Lanes(shorts));
    const hn::Rebind<std::uint8_t, Shorts> bytes;
    // Too low a limit only leaves the pixels to the caller.
    const Vector threshold = all(lesser(rule.threshold, most_limit));
    const auto margin = as_unsigned(all(lesser(rule.margin, 255) << 8));
    for (; x + lanes <= width; x += lanes) {
        const Vector low = load(states + x);
        const Vector high = load(states + x + lanes / 2);
        const Vector mean = hn::ConcatEven(shorts, high, low);
        const Vector flagged_noise = hn::ConcatOdd(shorts, high, low);
        const Vector noise = hn::And(flagged_noise, all(~1));
        const Vector sigma = hn::Max(noise, all(rule.noise_floor));
        const Vector contrast = contrast_of(narrow + x, wide + x);
        const Vector change = hn::Max(hn::SaturatedSub(contrast, mean), all(-most_limit - 1));
        const Vector size = hn::Abs(change);

        const auto scaled = hn::MulHigh(as_unsigned(hn::ShiftLeft<16 - sigma_bits>(sigma)), margin);
        Vector limit = hn::SaturatedAdd(threshold, hn::BitCast(shorts, hn::Min(scaled, as_unsigned(all(most_limit)))));
        const auto is_noisy = hn::Ne(hn::ShiftRight<sigma_bits>(noise), all(0));
        if (!hn::AllFalse(shorts, hn::Or(is_noisy, hn::Gt(size, hn::Min(limit, all(most_limit)))))) {
            const Vector slopes =
                hn::Add(hn::Abs(hn::Sub(load(narrow + x + 1), load(narrow + x - 1))), hn::Abs(blurred(rise + x)));
            const Vector leeway = hn::Add(hn::ShiftLeft<2>(slopes), hn::ShiftRight<2>(hn::Abs(mean)));
            limit = hn::SaturatedAdd(limit, hn::Mul(leeway, all(rule.leeway)));
            if (!hn::AllFalse(shorts, hn::Or(is_noisy, hn::Gt(size, hn::Min(limit, all(most_limit)))))) break;
        }
        hn::StoreU(hn::Zero(bytes), bytes, motion + x);
        if (!rule.learn) continue;

        const auto has_left = hn::Lt(hn::Abs(contrast), hn::Abs(mean));
        const Vector rate =
            hn::IfThenZeroElse(hn::AndNot(has_left, hn::TestBit(flagged_noise, all(1))), all(rule.rate));
        const Vector clip = hn::ShiftLeft<2>(sigma);
        const Vector usual =
            hn::IfThenElse(hn::AndNot(has_left, hn::Gt(size, clip)), hn::Add(sigma, hn::ShiftRight<1>(sigma)),
                           hn::Min(size, hn::Sub(clip, sigma)));
        const Vector clipped = hn::Min(hn::Max(change, hn::Sub(all(1), clip)), hn::Sub(clip, all(1)));
        const Vector surprise = hn::Sub(hn::Add(usual, hn::ShiftRight<2>(usual)), noise);
        hn::StoreInterleaved2(hn::Add(mean, hn::MulFixedPoint15(clipped, hn::ShiftLeft<7>(rate))),
                              hn::Add(noise, hn::ShiftLeft<1>(hn::MulFixedPoint15(surprise, hn::ShiftLeft<6>(rate)))),
                              shorts, &states[x].mean);
    }
    return x;
}
#endif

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
HWY_EXPORT(pass_still_pixels);
HWY_EXPORT(sum_tile_row);

void difference_row(const std::uint8_t* now, const std::uint8_t* before, int width, const MotionRule& rule,
                    std::uint8_t* motion) {
    HWY_DYNAMIC_DISPATCH(difference_row)(now, before, width, rule, motion);
}

int pass_still_pixels(const ColumnSums<std::uint16_t>& sums, int x, int width, const MotionRule& rule,
                      Background<std::uint8_t>* states, std::uint8_t* motion) {
    return HWY_DYNAMIC_DISPATCH(pass_still_pixels)(sums, x, width, rule, states, motion);
}

std::uint32_t sum_tile_row(const MotionMap& map, int tile_y) {
    return HWY_DYNAMIC_DISPATCH(sum_tile_row)(map, tile_y);
}

}  // namespace vs::cpu
#endif
