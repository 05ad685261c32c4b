// The `background` model. Each pixel has the mean of its contrast in one byte, and each tile has one word with the step
// that those bytes count in, and its noise. Reading and writing that is most of what a frame costs.
#pragma once

#include "core/stages/motion.hpp"

namespace vs {

/// What the model sees of a pixel.
struct Texture {
    /// Fixed: the pixel after a 3 x 3 binomial blur, less its surroundings. Clouds and changes of light cancel in it.
    int contrast = 0;
    int shake = 0;  ///< Fixed: the change that moving the picture by a quarter of a pixel makes.

    /// From weighted sums of code values: the two blurs, and Sobel's two slopes.
    VS_HD static Texture of(int centre, int surround, int slope_x, int slope_y) {
        return {(16 * centre - surround) >> 1, 4 * (magnitude(slope_x) + magnitude(slope_y))};
    }
};

/// The allowance for shake and gain, for a pixel whose background has this `mean`.
VS_HD int leeway_of(Texture now, int mean) {
    return now.shake + (magnitude(mean) >> 2);
}

/// The share `rate` / 256 of `change`, in units of 1 << shift. It is rounded by the frame's dither, so that what is
/// less than a unit still adds up.
VS_HD int learnt_of(int change, int rate, int shift, const MotionRule& rule) {
    return (change * rate + (rule.dither << shift)) >> (shift + 8);
}

/// What a tile's pixels share.
///
/// Its noise is that of its noisiest pixel, and follows from the largest change among them at each frame. Where all are
/// as noisy, that peak is steadily about two sigmas. Where one flickers alone, it is less than one sigma but varies
/// as much. So `level` follows the peak and `spread` how far it rises above that, and each is a sigma in its own case.
struct TileState {
    static constexpr int finest_shift = 2;
    /// Means are kept above the first of these many steps, if their step can be finer, and within the second.
    static constexpr int fewest_steps = 48, most_steps = 127;
    static constexpr int most_noise = (1 << 13) - 1;
    /// This bit of the word asks for the next frame not to be learnt, because a target is there.
    static constexpr std::uint32_t held_bit = 1U << 30U;

    int level = 0, spread = 0;  ///< Fixed, less the rule's `noise_shift` bits.
    int shift = finest_shift;   ///< A step is 1 << shift, fixed.
    bool is_held = false;

    VS_HD static TileState of(std::uint32_t word) {
        return {static_cast<int>(word & most_noise), static_cast<int>(word >> 13U & most_noise),
                static_cast<int>(word >> 26U & 15U) + finest_shift, (word & held_bit) != 0};
    }
    /// A hold lasts for one frame.
    [[nodiscard]] VS_HD std::uint32_t word() const {
        return static_cast<std::uint32_t>(level | spread << 13 | (shift - finest_shift) << 26);
    }

    [[nodiscard]] VS_HD int noise(const MotionRule& rule) const { return greater(level, spread) << rule.noise_shift; }
    [[nodiscard]] VS_HD int sigma(const MotionRule& rule) const { return greater(noise(rule), rule.noise_floor); }
    /// A change up to this is never motion. The leeway comes on top.
    [[nodiscard]] VS_HD int least_limit(const MotionRule& rule) const {
        return rule.threshold + ((sigma(rule) * rule.margin) >> 4) + (1 << shift);
    }
    /// Whether a frame with this largest change is learnt as it is.
    [[nodiscard]] VS_HD bool is_usual(int peak, const MotionRule& rule) const {
        return (peak <= 4 * sigma(rule)) & !is_held;
    }

    VS_HD void learn_level(int sample, const MotionRule& rule) {
        level = lesser(level + learnt_of((sample >> rule.noise_shift) - level, rule.rate, 0, rule), most_noise);
    }
    /// The factors are for Gaussian noise. The spread's samples vary more, so it learns more slowly.
    VS_HD void learn_usual(int peak, const MotionRule& rule) {
        const int sample = (peak * 67) >> 7;
        learn_level(sample, rule);
        const int rise = 8 * greater((sample >> rule.noise_shift) - level, 0);
        spread = lesser(spread + learnt_of(rise - spread, greater(rule.rate >> 2, 4), 0, rule), most_noise);
    }

    /// Motion: how far a pixel's change is past its limit, in halves of the noise.
    [[nodiscard]] VS_HD int motion(Texture now, int mean, const MotionRule& rule) const {
        const int excess = magnitude(now.contrast - mean) - least_limit(rule) - rule.leeway * leeway_of(now, mean);
#ifdef __CUDA_ARCH__
        if (excess <= 0) return 0;  // spares most warps the division; on the host a branch would stop vectorisation
#endif
        const int halves = static_cast<int>(static_cast<float>(2 * excess) / static_cast<float>(sigma(rule)));
        return excess > 0 ? lesser(halves + 1, 255) : 0;
    }
    [[nodiscard]] VS_HD float evidence_sigma(const MotionRule& rule) const {
        return static_cast<float>(greater(noise(rule), rule.noise_floor / 2));
    }
};

/// A pixel's signed change in units of its noise, with no threshold.
VS_HD std::int8_t evidence_of(int change, float sigma) {
    return static_cast<std::int8_t>(clamped(static_cast<float>(evidence_one * change) / sigma, -127.0F, 127.0F));
}

/// One for each pixel of a tile, row after row. A tile that overhangs the picture sees its edge repeated.
using TileValues = int[tile_pixels];  // NOLINT(modernize-avoid-c-arrays): the device has no std::array

struct TileBackground {
    TileState state;
    TileValues steps = {};

    /// Takes this frame for the background.
    VS_HD void start(const TileValues& contrasts) {
        state = {.shift = 0};
        for (int at = 0; at < tile_pixels; ++at) steps[at] = contrasts[at];
        fit_steps();
    }

    [[nodiscard]] VS_HD int mean(int at) const { return steps[at] * (1 << state.shift); }
    [[nodiscard]] VS_HD int peak(const TileValues& contrasts) const {
        int largest = 0;
        for (int at = 0; at < tile_pixels; ++at) largest = greater(largest, magnitude(contrasts[at] - mean(at)));
        return largest;
    }

    VS_HD void learn(const TileValues& contrasts, const MotionRule& rule) {
        if (const int largest = peak(contrasts); state.is_usual(largest, rule)) {
            for (int at = 0; at < tile_pixels; ++at)
                steps[at] += learnt_of(contrasts[at] - mean(at), rule.rate, state.shift, rule);
            state.learn_usual(largest, rule);
        } else {
            learn_unusual(contrasts, rule);
        }
        fit_steps();
    }

private:
    /// Outliers are clipped, so a passing target neither stains the means nor deafens the tile. A target adds contrast.
    /// Where there is less than in the background, something has left, and is soon forgotten.
    VS_HD void learn_unusual(const TileValues& contrasts, const MotionRule& rule) {
        const int most = 4 * state.sigma(rule);
        const int arrival_rate = state.is_held ? 0 : rule.rate;
        int left = 0;
        for (int at = 0; at < tile_pixels; ++at) {
            const int change = contrasts[at] - mean(at);
            const bool has_arrived = magnitude(contrasts[at]) >= magnitude(mean(at));
            left = greater(left, has_arrived ? 0 : magnitude(change));
            steps[at] +=
                learnt_of(clamped(change, -most, most), has_arrived ? arrival_rate : rule.rate, state.shift, rule);
        }
        if (left > most || !state.is_held) state.learn_level(left > most ? most : most / 2, rule);
    }

    VS_HD void fit_steps() {
        int largest = 0;
        for (const int count : steps) largest = greater(largest, magnitude(count));
        if (largest < TileState::fewest_steps && state.shift > TileState::finest_shift) {
            for (int& count : steps) count *= 2;
            --state.shift;
        } else if (largest > TileState::most_steps || state.shift < TileState::finest_shift) {
            int bits = 0;
            for (; largest > TileState::most_steps || state.shift + bits < TileState::finest_shift; ++bits)
                largest = (largest + 1) >> 1;
            for (int& count : steps) count = (count + (1 << bits >> 1)) >> bits;
            state.shift += bits;
        }
    }
};

/// A job's background is the pixels' steps, with the pitch of its map's pixels, and then the tiles' words.
inline std::size_t background_bytes(const MotionMap& map) {
    return static_cast<std::size_t>(map.tile_pitch) * map.tile_count.y * (tile_pixels + sizeof(std::uint32_t));
}

VS_HD std::int8_t* steps_of_row(const MotionJob& job, int y) {
    return row_of(static_cast<std::int8_t*>(job.background), job.map.pixel_pitch(), y);
}

VS_HD std::uint32_t* words_of_row(const MotionJob& job, int tile_y) {
    auto* first = reinterpret_cast<std::uint32_t*>(steps_of_row(job, job.map.tile_count.y * tile_side));
    return row_of(first, job.map.tile_pitch, tile_y);
}

/// The tiles that a hold touches.
VS_HD TileRect tiles_of(const Hold& hold) {
    return {glm::ivec2(hold.low) / tile_side, (glm::ivec2(hold.high) + (tile_side - 1)) / tile_side};
}

}  // namespace vs
