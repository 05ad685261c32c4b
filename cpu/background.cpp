// Nearly every tile is still, and learns as usual. So a stretch of a row of tiles first learns as if all were, in
// vector code without branches, and for 8-bit samples in 16-bit lanes. The few other tiles are then done again, one at
// a time. Highway compiles this file once for each instruction set, and picks one at the first call.
#include "cpu/background.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <utility>

#include "core/stages/background.hpp"

#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_AVX3_DL)  // they would add to the build's time, and not to the speed
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/background.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace vs::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// What a stretch works with fits the first cache.
constexpr int stretch_tiles = 96;
constexpr int stretch_pixels = stretch_tiles * tile_side;
constexpr int reach = surround_reach;
constexpr int pair_count = tile_side + 2 * reach - 1;

template <class Sample>
class Stretch {
public:
    Stretch(const MotionJob& job, int first_tile, int tile_y)
        : job_(job),
          rule_(job.rule),
          first_tile_(first_tile),
          tile_y_(tile_y),
          tiles_(std::min(stretch_tiles, job.map.tile_count.x - first_tile)),
          words_(words_of_row(job, tile_y) + first_tile) {}

    /// Returns the number of changed pixels.
    std::uint32_t run() {
        sum_columns();
        std::memcpy(old_words_.data(), words_, tiles_ * sizeof(std::uint32_t));
        std::fill_n(row_of(job_.map.tiles, job_.map.tile_pitch, tile_y_) + first_tile_, tiles_, 0);
        spread_steps();
        learn_means();
        if (rule_.first) {
            is_rare_.fill(1);
        } else {
            learn_noise();
            if (job_.evidence != nullptr) write_evidence();
        }
        std::uint32_t changed = 0;
        const std::uint8_t* end = is_rare_.data() + tiles_;
        for (const auto* at = is_rare_.data(); at < end; ++at) {
            at = static_cast<const std::uint8_t*>(std::memchr(at, 1, end - at));
            if (at == nullptr) break;
            changed += redo(static_cast<int>(at - is_rare_.data()));
        }
        return changed;
    }

private:
    static constexpr bool is_bytes = sizeof(Sample) == 1;
    using Lane = std::conditional_t<is_bytes, std::int16_t, std::int32_t>;
    using Lanes = hn::CappedTag<Lane, 32>;
    using Vector = hn::Vec<Lanes>;
    template <class Value, int Count>
    using Rows = std::array<std::array<Value, Count>, tile_side>;

    [[nodiscard]] int width() const { return tiles_ * tile_side; }
    [[nodiscard]] std::int8_t* steps(int row) const {
        return steps_of_row(job_, tile_y_ * tile_side + row) + first_tile_ * tile_side;
    }

    [[nodiscard]] const Sample* samples_of(int y) const {
        const Planes& now = job_.now;
        return reinterpret_cast<const Sample*>(row_of(now.luma, now.luma_pitch, std::clamp(y, 0, now.size.y - 1)));
    }

    using Sources = std::array<const Sample*, tile_side + 2 * reach>;

    template <class Tag>
    HWY_INLINE void sum_columns(Tag lanes, const Sources& rows, int x, int offset) {
        const auto samples = [&](int row) HWY_ATTR {
            return hn::PromoteTo(lanes, hn::LoadU(hn::Rebind<Sample, Tag>(), rows[row] + x));
        };
        hn::Vec<Tag> pairs[pair_count];  // NOLINT(modernize-avoid-c-arrays): std::array drops its alignment
        auto wide = hn::Zero(lanes);
        auto above = samples(0);
#pragma GCC unroll 16
        for (int row = 0; row < pair_count; ++row) {
            const auto below = samples(row + 1);
            pairs[row] = hn::Add(std::exchange(above, below), below);
            wide = hn::Add(wide, pairs[row]);
            const int done = row + 1 - 2 * reach;
            if (done < 0) continue;
            hn::StoreU(wide, lanes, &wide_[done][offset + x]);
            hn::StoreU(hn::Add(pairs[done + reach - 1], pairs[done + reach]), lanes, &narrow_[done][offset + x]);
            wide = hn::Sub(wide, pairs[done]);
        }
    }

    void sum_columns() {
        const int origin = first_tile_ * tile_side - reach;
        const int begin = std::max(-origin, 0);
        const int end = std::min(width() + 2 * reach, job_.now.size.x - origin);
        Sources rows{};
        for (int row = 0; row < std::ssize(rows); ++row)
            rows[row] = samples_of(tile_y_ * tile_side + row - reach) + origin + begin;
        const Lanes lanes;
        const int count = end - begin;
        if (const int step = static_cast<int>(hn::Lanes(lanes)); count >= step) {
            for (int x = 0; x < count; x += step) sum_columns(lanes, rows, std::min(x, count - step), begin);
        } else {
            for (int x = 0; x < count; ++x) sum_columns(hn::CappedTag<Lane, 1>(), rows, x, begin);
        }
        if (begin == 0 && end == width() + 2 * reach) return;
        for (auto* sums : {&narrow_, &wide_}) {
            for (auto& row : *sums) {
                std::fill_n(row.begin(), begin, row[begin]);
                std::fill(row.begin() + end, row.begin() + width() + 2 * reach, row[end - 1]);
            }
        }
    }

    /// Texture::of(), with sums that wrap round on the way.
    HWY_INLINE Vector contrasts_at(int row, int x) const {
        const Lane* narrow = &narrow_[row][reach + x];
        const Lane* wide = &wide_[row][reach + x];
        const auto pair = [](const Lane* sums, int away)
                              HWY_ATTR { return hn::Add(load(sums - away), load(sums + away)); };
        const Vector centre = hn::Add(pair(narrow, 1), pair(narrow, 0));
        const Vector inner = hn::Add(hn::Add(load(wide), pair(wide, 1)), hn::Add(pair(wide, 2), pair(wide, 3)));
        const Vector rim = hn::ShiftRight<1>(hn::Add(pair(wide, reach), hn::Set(Lanes(), 1)));
        return hn::Sub(hn::ShiftLeft<3>(centre), hn::Add(inner, rim));
    }
    HWY_INLINE static Vector load(const void* from) {
        return hn::LoadU(Lanes(), static_cast<const Lane*>(from));
    }

    void spread_steps() {
        for (int tile = 0, end = tiles_; tile < end; ++tile) {
            const std::int64_t shift = TileState::of(old_words_[tile]).shift;
            if constexpr (is_bytes) {
                constexpr std::uint64_t ones = 0x0001000100010001U;
                const std::uint64_t step = ones << shift;
                const std::uint64_t shrink = ones << (16 - shift);
                std::memcpy(&step_[tile * tile_side], &step, sizeof step);
                std::memcpy(&shrink_[tile * tile_side], &shrink, sizeof shrink);
            } else {
                std::fill_n(&step_[tile * tile_side], tile_side, 1 << shift);
                std::fill_n(&shrink_[tile * tile_side], tile_side, shift);
            }
        }
    }

    void write_evidence() {
        std::array<float, stretch_pixels> sigmas;
        for (int tile = 0; tile < tiles_; ++tile)
            std::fill_n(&sigmas[tile * tile_side], tile_side, TileState::of(old_words_[tile]).evidence_sigma(rule_));
        for (int row = 0; row < tile_side; ++row) {
            std::int8_t* to = evidence(row);
#pragma GCC ivdep
            for (int x = 0, end = width(); x < end; ++x)
                to[x] = evidence_of(contrasts_[row][x] - old_steps_[row][x] * step_[x], sigmas[x]);
        }
    }
    [[nodiscard]] std::int8_t* evidence(int row) const {
        return row_of(job_.evidence, job_.map.pixel_pitch(), tile_y_ * tile_side + row) + first_tile_ * tile_side;
    }

    /// learnt_of() for each pixel. It also finds each column's largest change, and its largest mean afterwards. The
    /// last vector may reach into the padding of the background's rows.
    void learn_means() {
        const Lanes lanes;
        const hn::Rebind<std::int8_t, Lanes> bytes;
        const Vector rate = hn::Set(lanes, static_cast<Lane>(rule_.rate));
        const Vector dither = hn::Set(lanes, static_cast<Lane>(rule_.dither));
        const std::array rows{steps(0), steps(1), steps(2), steps(3)};
        const bool learns = rule_.learn;
        // The processor does not foresee jumps between rows, so each vector asks for a part of the next row of tiles.
        std::array<const Sample*, tile_side> next{};
        for (int row = 0; row < tile_side; ++row)
            next[row] = samples_of((tile_y_ + 1) * tile_side + reach + row) + first_tile_ * tile_side;
        const int down = tile_side * job_.map.pixel_pitch();
        for (int x = 0, end = width(); x < end; x += static_cast<int>(hn::Lanes(lanes))) {
            __builtin_prefetch(next[x / 16 % tile_side] + x, 0, 2);
            __builtin_prefetch(rows[x / 16 % tile_side] + down + x, 1, 2);
            const Vector step = load(&step_[x]);
            const Vector shrink = load(&shrink_[x]);
            Vector rise = hn::Zero(lanes), fall = rise, largest = rise;
#pragma GCC unroll 4
            for (int row = 0; row < tile_side; ++row) {
                const Vector contrast = contrasts_at(row, x);
                hn::StoreU(contrast, lanes, &contrasts_[row][x]);
                const auto old = hn::LoadU(bytes, rows[row] + x);
                hn::StoreU(old, bytes, &old_steps_[row][x]);
                Vector count = hn::PromoteTo(lanes, old);
                Vector change, share;
                if constexpr (is_bytes) {
                    change = hn::SaturatedSub(contrast, hn::Mul(count, step));
                    share = hn::MulHigh(hn::Mul(change, rate), shrink);
                } else {
                    change = hn::Sub(contrast, hn::Mul(count, step));
                    share = hn::Shr(hn::Mul(change, rate), shrink);
                }
                count = hn::Add(count, hn::ShiftRight<8>(hn::Add(share, dither)));
                if (learns) hn::StoreU(hn::DemoteTo(bytes, count), bytes, rows[row] + x);
                rise = hn::Max(rise, change);
                fall = hn::Min(fall, change);
                largest = hn::Max(largest, hn::Abs(count));
            }
            const Vector peak =
                hn::Max(rise, hn::Neg(hn::Max(fall, hn::Set(lanes, -std::numeric_limits<Lane>::max()))));
            hn::StoreU(peak, lanes, &peaks_[x]);
            hn::StoreU(largest, lanes, &largest_[x]);
        }
    }

    void learn_noise() {
        const MotionRule rule = rule_;
        const int fitting_peak = std::numeric_limits<Lane>::max() / rule.rate;
        std::array<std::uint32_t, stretch_tiles> words;
        for (int tile = 0, end = tiles_; tile < end; ++tile) {
            const auto most_of = [&](const auto& columns) -> int {
                const int x = tile * tile_side;
                return greater(greater(columns[x], columns[x + 1]), greater(columns[x + 2], columns[x + 3]));
            };
            const int peak = most_of(peaks_);
            const int largest = most_of(largest_);
            TileState state = TileState::of(old_words_[tile]);
            const int fewest = state.shift > TileState::finest_shift ? TileState::fewest_steps : 0;
            is_rare_[tile] = !state.is_usual(peak, rule) | (peak > lesser(state.least_limit(rule), fitting_peak)) |
                             (largest < fewest) | (largest > TileState::most_steps);
            state.learn_usual(lesser(peak, 4 * state.sigma(rule)), rule);
            words[tile] = state.word();
        }
        if (rule.learn) std::memcpy(words_, words.data(), tiles_ * sizeof(std::uint32_t));
    }

    /// Returns the number of its changed pixels.
    std::uint32_t redo(int tile) {
        const int left = tile * tile_side;
        TileBackground background{TileState::of(old_words_[tile])};
        TileValues contrasts;
        for (int row = 0; row < tile_side; ++row) {
            std::copy_n(&contrasts_[row][left], tile_side, contrasts + row * tile_side);
            std::copy_n(&old_steps_[row][left], tile_side, background.steps + row * tile_side);
        }
        if (rule_.first) background.start(contrasts);
        for (int at = 0; at < tile_pixels && rule_.first && job_.evidence != nullptr; ++at) {
            evidence(at / tile_side)[left + at % tile_side] =
                evidence_of(contrasts[at] - background.mean(at), background.state.evidence_sigma(rule_));
        }
        const bool may_move = background.peak(contrasts) > background.state.least_limit(rule_);
        const std::uint32_t changed = may_move ? write_motion(tile, background, contrasts) : 0;
        if (!rule_.learn) return changed;
        background.learn(contrasts, rule_);
        words_[tile] = background.state.word();
        for (int row = 0; row < tile_side; ++row)
            std::copy_n(background.steps + row * tile_side, tile_side, steps(row) + left);
        return changed;
    }

    std::uint32_t write_motion(int tile, const TileBackground& background, const TileValues& contrasts) {
        TileValues values;
        for (int row = 0; row < tile_side; ++row) {
            const int y = tile_y_ * tile_side + row;
            const auto* above = samples_of(y - 1);
            const auto* below = samples_of(y + 1);
            std::array<int, tile_side + 2> rise;
            for (int x = 0; x < std::ssize(rise); ++x) {
                const int u = std::clamp((first_tile_ + tile) * tile_side + x - 1, 0, job_.now.size.x - 1);
                rise[x] = below[u] - above[u];
            }
            const Lane* narrow = &narrow_[row][reach + tile * tile_side];
            for (int x = 0; x < tile_side; ++x) {
                values[row * tile_side + x] =
                    Texture::of(0, 0, narrow[x + 1] - narrow[x - 1], rise[x] + 2 * rise[x + 1] + rise[x + 2]).shake;
            }
        }
        int any = 0;
#pragma GCC unroll 1
        for (int at = 0; at < tile_pixels; ++at)
            any |= values[at] = background.state.motion({contrasts[at], values[at]}, background.mean(at), rule_);
        if (any == 0) return 0;

        const MotionMap& map = job_.map;
        const glm::ivec2 place(first_tile_ + tile, tile_y_);
        std::uint32_t changed = 0;
        int sum = 0;
        for (int at = 0; at < tile_pixels; ++at) {
            const glm::ivec2 pixel = place * tile_side + glm::ivec2(at % tile_side, at / tile_side);
            const bool counts = pixel.x < map.size.x && pixel.y < map.size.y && !job_.mask.hides(pixel.x, pixel.y);
            const int motion = counts ? values[at] : 0;
            row_of(map.pixels, map.pixel_pitch(), pixel.y)[pixel.x] = static_cast<std::uint8_t>(motion);
            sum += motion;
            changed += motion != 0 ? 1 : 0;
        }
        row_of(map.tiles, map.tile_pitch, place.y)[place.x] = static_cast<std::uint16_t>(sum);
        return changed;
    }

    const MotionJob& job_;
    const MotionRule rule_;
    int first_tile_, tile_y_, tiles_;
    std::uint32_t* words_;
    /// Weighted sums down each column, from `reach` before the stretch: by 1, 2, 1, and as for a pixel's surroundings.
    alignas(64) Rows<Lane, stretch_pixels + 32> narrow_, wide_;
    Rows<Lane, stretch_pixels> contrasts_;
    Rows<std::int8_t, stretch_pixels> old_steps_;
    /// For each column: its tile's step, and what divides by that, as a factor for 16-bit lanes and otherwise a shift.
    std::array<Lane, stretch_pixels> step_, shrink_;
    std::array<Lane, stretch_pixels> peaks_, largest_;
    std::array<std::uint32_t, stretch_tiles> old_words_;
    std::array<std::uint8_t, stretch_tiles> is_rare_;
};

std::uint32_t find_background_motion(const MotionJob& job, int tile_y) {
    std::uint32_t changed = 0;
    for (int first = 0; first < job.map.tile_count.x; first += stretch_tiles) {
        changed += job.now.sample_bytes == 1 ? Stretch<std::uint8_t>(job, first, tile_y).run()
                                             : Stretch<std::uint16_t>(job, first, tile_y).run();
    }
    return changed;
}

}  // namespace vs::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vs::cpu {

HWY_EXPORT(find_background_motion);

std::uint32_t find_background_motion(const MotionJob& job, int tile_y) {
    return HWY_DYNAMIC_DISPATCH(find_background_motion)(job, tile_y);
}

}  // namespace vs::cpu
#endif
