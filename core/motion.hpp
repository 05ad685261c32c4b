// What counts as motion in one pixel, and the map that a camera's motion is kept in.
//
// The models use integers throughout, so the backends agree bit for bit. "Fixed" values are code values times 256.
#pragma once

#include <type_traits>

#include "core/frame.hpp"
#include "core/settings.hpp"

namespace vs {

inline constexpr int tile_side = 4;
/// Rows of tiles whose column sums the CUDA backend keeps, to build the summed-area table in one more pass.
inline constexpr int band_tiles = 8;

/// Tiles from `low` up to, and not including, `high`.
struct TileRect {
    glm::ivec2 low{0}, high{0};
    [[nodiscard]] VS_HD int area() const { return (high.x - low.x) * (high.y - low.y); }
};

struct MotionMap {
    glm::ivec2 size{0};
    glm::ivec2 tile_count{0};
    int tile_pitch = 0;  ///< For `tiles`, `sums` and `bands`; above tile_count.x, and a multiple of 8.
    /// 0 where nothing changed, otherwise how much. Holds stale values in tiles whose sum is 0, which saves
    /// writing a picture that is almost all zeros.
    std::uint8_t* pixels = nullptr;
    std::uint16_t* tiles = nullptr;
    /// Entry (x, y) is the sum of the tiles left of x and above y. It may wrap around; differences stay right.
    std::uint32_t* sums = nullptr;
    std::uint32_t* bands = nullptr;

    [[nodiscard]] VS_HD int pixel_pitch() const { return tile_pitch * tile_side; }
    [[nodiscard]] VS_HD int band_count() const { return divide_up(tile_count.y, band_tiles); }
    [[nodiscard]] VS_HD int tile(int x, int y) const { return tiles[y * tile_pitch + x]; }
    [[nodiscard]] VS_HD int pixel(int x, int y) const {
        return tile(x >> 2, y >> 2) != 0 ? pixels[y * pixel_pitch() + x] : 0;
    }
    [[nodiscard]] VS_HD std::uint32_t sum(const TileRect& rect) const {
        const int top = rect.low.y * tile_pitch;
        const int bottom = rect.high.y * tile_pitch;
        return sums[bottom + rect.high.x] - sums[bottom + rect.low.x] - sums[top + rect.high.x] +
               sums[top + rect.low.x];
    }
    /// The tiles under the pixel coordinates `centre` +- `reach`, cut to the image. Never empty.
    [[nodiscard]] VS_HD TileRect tiles_around(glm::vec2 centre, glm::vec2 reach) const {
        const glm::vec2 at = centre * 0.25F + 0.125F;
        const glm::vec2 last(tile_count - 1);
        return {{static_cast<int>(clamped(at.x - 0.25F * reach.x, 0.0F, last.x)),
                 static_cast<int>(clamped(at.y - 0.25F * reach.y, 0.0F, last.y))},
                {static_cast<int>(clamped(at.x + 0.25F * reach.x, 0.0F, last.x)) + 1,
                 static_cast<int>(clamped(at.y + 0.25F * reach.y, 0.0F, last.y)) + 1}};
    }
};

/// The motion settings in one camera's code values.
struct MotionRule {
    int threshold = 0;       ///< Codes for `difference` and `none`; fixed for `background`, where it adds to `margin`.
    int margin = 0;          ///< Multiples of the noise, times 16.
    int noise_floor = 256;   ///< Fixed.
    int rate = 0;            ///< The share of each frame that the background takes on, times 256.
    int dark = 0;            ///< The code that `none` counts from.
    int saturation = 255;    ///< The change, in codes, that gives motion 255.
    std::uint32_t gain = 0;  ///< Motion per code, times 65536.
    bool first = false;      ///< The background starts from this frame.
    bool learn = false;      ///< Write the background back.
};

/// `frames_learnt` counts the frames that the background has taken on so far.
MotionRule make_motion_rule(const MotionSettings& settings, const Levels& levels, int frames_learnt);

/// Motion for a change of `codes`, under the `difference` and `none` models.
VS_HD int plain_motion(int codes, const MotionRule& rule) {
    const auto change = static_cast<std::uint32_t>(lesser(codes, rule.saturation));
    const int motion = clamped(static_cast<int>((change * rule.gain + 0x8000U) >> 16U), 1, 255);
    return codes > rule.threshold ? motion : 0;
}

/// One pixel's background: its mean and its noise, both fixed.
template <class Sample>
struct alignas(4 * sizeof(Sample)) Background {
    using Field = std::conditional_t<sizeof(Sample) == 1, std::uint16_t, std::uint32_t>;
    Field mean;
    Field noise;

    VS_HD void set(int new_mean, int new_noise) {
        mean = static_cast<Field>(new_mean);
        noise = static_cast<Field>(sizeof(Sample) == 1 ? lesser(new_noise, 0xFFFF) : new_noise);
    }
};

/// The fixed value of a pixel after a 3 x 3 binomial blur, from its three columns each already summed 1 : 2 : 1.
VS_HD int smoothed(int left, int middle, int right) {
    return (left + 2 * middle + right) * 16;
}

/// Motion under the `background` model, in multiples of the pixel's noise. Updates `mean` and `noise`.
VS_HD int background_motion(int value, int& mean, int& noise, const MotionRule& rule) {
    constexpr int noise_ceiling = 1 << 21;  // keeps the products below within 31 bits
    const int sigma = greater(noise, rule.noise_floor);
    const int change = value - mean;
    const int size = change < 0 ? -change : change;
    const int limit = rule.threshold + ((sigma * rule.margin) >> 4);

    // Outliers are clipped, so a passing target neither stains the mean nor deafens the pixel. For Gaussian noise,
    // sigma is 5 / 4 of the mean absolute change.
    const int usual = lesser(size, 3 * sigma);
    mean += (clamped(change, -4 * sigma + 1, 4 * sigma - 1) * rule.rate + 128) >> 8;
    noise = lesser(noise + (((usual + (usual >> 2) - noise) * rule.rate + 128) >> 8), noise_ceiling);

#ifdef __CUDA_ARCH__
    if (size <= limit) return 0;  // spares most warps the division; on the host a branch would stop vectorisation
#endif
    const int motion = clamped(static_cast<int>(static_cast<float>(size) / static_cast<float>(sigma) + 0.5F), 1, 255);
    return size > limit ? motion : 0;
}

/// One camera's part in Backend::find_motion().
struct MotionJob {
    Planes now;
    const std::uint8_t* before = nullptr;  ///< The luma that `difference` compares with.
    int before_pitch = 0;
    void* background = nullptr;  ///< Background<Sample>, with the pitch of the map's pixels.
    MotionRule rule;
    MotionMap map;
    std::uint32_t* changed = nullptr;  ///< Receives the number of changed pixels.
};

}  // namespace vs
