// What counts as motion in one pixel, and the map that a camera's motion is kept in.
//
// The models use integers throughout, so the backends agree bit for bit. "Fixed" values are code values times 128.
#pragma once

#include <span>

#include "core/pictures/frame.hpp"
#include "core/settings_fwd.hpp"

namespace vs {

inline constexpr int fixed_one = 128;
inline constexpr int tile_side = 4;
inline constexpr int tile_pixels = tile_side * tile_side;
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
    int threshold = 0;  ///< Codes for `difference` and `none`; fixed for `background`, where it adds to `margin`.
    int margin = 0;     ///< Multiples of the noise, times 16.
    int noise_floor = fixed_one;
    int leeway = 0;          ///< 1 to allow for shake and changes of gain, otherwise 0.
    int rate = 0;            ///< The share of each frame that the background takes on, times 256.
    int dither = 0;          ///< Rounds what is learnt: 0 to 255, and another in each frame.
    int noise_shift = 0;     ///< The lowest bits of the noise, which deep samples do without.
    int dark = 0;            ///< The code that `none` counts from.
    int saturation = 255;    ///< The change, in codes, that gives motion 255.
    std::uint32_t gain = 0;  ///< Motion per code, times 65536.
    bool first = false;      ///< The background starts from this frame.
    bool learn = false;      ///< Write the background back.
};

/// `frames_learnt` counts the frames that the background has taken on so far.
MotionRule make_motion_rule(const MotionSettings& settings, const Levels& levels, std::int64_t frames_learnt);

/// Motion for a change of `codes`, under the `difference` and `none` models.
VS_HD int plain_motion(int codes, const MotionRule& rule) {
    const auto change = static_cast<std::uint32_t>(lesser(codes, rule.saturation));
    const int motion = clamped(static_cast<int>((change * rule.gain + 0x8000U) >> 16U), 1, 255);
    return codes > rule.threshold ? motion : 0;
}

/// A pixel's surroundings reach this far. Along each axis they are weighted 1, 2, 2, 2, 2, 2, 2, 2, 1.
inline constexpr int surround_reach = 4;

/// Evidence counts this much for one sigma.
inline constexpr int evidence_one = 24;

/// The pixels that are ignored: one word a tile, one bit a pixel.
struct Mask {
    const std::uint16_t* words = nullptr;  ///< Null for none.
    int pitch = 0;

    [[nodiscard]] VS_HD static std::uint16_t bit_of(int x, int y) {
        return static_cast<std::uint16_t>(1U << (4 * (y & 3) + (x & 3)));
    }
    [[nodiscard]] VS_HD bool hides(int x, int y) const {
        return words != nullptr && (row_of(words, pitch, y >> 2)[x >> 2] & bit_of(x, y)) != 0;
    }
    /// The bytes to keep of the four pixels in `row` of a tile.
    [[nodiscard]] VS_HD std::uint32_t kept(int tile_x, int tile_y, int row) const {
        const std::uint32_t bits = words == nullptr ? 0 : (row_of(words, pitch, tile_y)[tile_x] >> (4 * row)) & 0xFU;
        return ~(((bits * 0x00204081U) & 0x01010101U) * 0xFFU);
    }
};

/// Pixels of one camera whose tiles keep their background for a frame: `low` up to, and not including, `high`.
struct Hold {
    int job = 0;
    glm::vec<2, std::uint16_t> low{0}, high{0};  ///< A crowd has so many that their size counts.
};
static_assert(max_picture_side <= UINT16_MAX);

/// One camera's part in MotionKernels::find().
struct MotionJob {
    Planes now;
    const std::uint8_t* before = nullptr;  ///< The luma that `difference` compares with.
    int before_pitch = 0;
    void* background = nullptr;  ///< As core/stages/background.hpp lays it out.
    MotionRule rule;
    MotionMap map;
    std::uint32_t* changed = nullptr;  ///< Receives the number of changed pixels.
    Mask mask;
    std::int8_t* evidence = nullptr;  ///< Optional, under the `background` model; with the pitch of the map's pixels.
};

class MotionKernels {
public:
    virtual ~MotionKernels() = default;

    /// Marks tiles in the jobs' backgrounds, for the next find() that learns.
    virtual void hold(std::span<const MotionJob> jobs, std::span<const Hold> holds) = 0;
    virtual void find(MotionModel model, std::span<const MotionJob> jobs) = 0;
};

}  // namespace vs
