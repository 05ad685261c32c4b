// The texels of the images that show a camera. They are smaller than its picture by a whole factor.
#pragma once

#include <memory>
#include <span>

#include "core/backend/surfaces.hpp"
#include "core/geometry/volume.hpp"
#include "core/stages/motion.hpp"

namespace vs {

/// One camera's part in PaintKernels::write().
struct PaintJob {
    Planes planes;  ///< Without luma, the camera has no picture at this moment.
    MotionMap motion;
};

/// The factor by which a picture of `size` shrinks to fit a texture of `texels`.
VS_HD int shrink_factor(glm::ivec2 size, glm::ivec2 texels) {
    return greater(divide_up(size.x, texels.x), divide_up(size.y, texels.y));
}

VS_HD std::uint32_t pack_rgba(int red, int green, int blue, int alpha) {
    return static_cast<std::uint32_t>(clamped(red, 0, 255)) | static_cast<std::uint32_t>(clamped(green, 0, 255)) << 8U |
           static_cast<std::uint32_t>(clamped(blue, 0, 255)) << 16U | static_cast<std::uint32_t>(alpha) << 24U;
}

/// The conversion of one picture to sRGB, in integers scaled by 2^20.
struct Palette {
    int shrink = 1;
    int dark = 0, bright = 0, chroma_zero = 0;
    int luma = 0, red_cr = 0, green_cb = 0, green_cr = 0, blue_cb = 0;

    Palette() = default;
    Palette(const Planes& planes, glm::ivec2 texels)
        : shrink(shrink_factor(planes.size, texels)),
          dark(static_cast<int>(planes.levels.dark)),
          bright(static_cast<int>(planes.levels.bright)),
          chroma_zero(static_cast<int>(planes.chroma_zero)) {
        const double red = planes.bt709 ? 0.2126 : 0.299;
        const double blue = planes.bt709 ? 0.0722 : 0.114;
        const auto fixed = [](double gain) { return static_cast<int>(std::lround(gain * 255 * (1 << 20))); };
        const double chroma = 2.0 / planes.chroma_span;
        luma = fixed(1.0 / (bright - dark));
        red_cr = fixed(chroma * (1 - red));
        blue_cb = fixed(chroma * (1 - blue));
        green_cr = fixed(chroma * red * (1 - red) / (1 - red - blue));
        green_cb = fixed(chroma * blue * (1 - blue) / (1 - red - blue));
    }
};

/// Of the samples from `low` up to `high` in a row.
VS_HD int sum_of_samples(const Planes& planes, const std::uint8_t* row, int low, int high) {
    int sum = 0;
#ifdef __CUDA_ARCH__
    // Rows are aligned to 16 bytes there.
    if (planes.sample_bytes == 1) {
        for (int first = low & ~3; first < high; first += 4) {
            const unsigned ones =
                0x01010101U << (8 * max(low - first, 0)) & 0x01010101U >> (8 * max(first + 4 - high, 0));
            sum = __dp4a(__ldg(reinterpret_cast<const unsigned*>(row + first)), ones, static_cast<unsigned>(sum));
        }
        return sum;
    }
#endif
    for (int u = low; u < high; ++u) sum += planes.sample(row, u);
    return sum;
}

/// RGBA8, from the mean luma of the pixels from `low` up to `high`, and the chroma in their middle.
VS_HD std::uint32_t mean_colour(const Planes& planes, const Palette& palette, glm::ivec2 low, glm::ivec2 high) {
    int sum = 0;
    for (int v = low.y; v < high.y; ++v)
        sum += sum_of_samples(planes, row_of(planes.luma, planes.luma_pitch, v), low.x, high.x);
    const int count = (high.x - low.x) * (high.y - low.y);
    const int mean = count == 1 ? sum : sum / count;
    const int grey = (clamped(mean, palette.dark, palette.bright) - palette.dark) * palette.luma + (1 << 19);
    int cb = 0;
    int cr = 0;
    if (planes.cb != nullptr) {
        const int u = ((low.x + high.x - 1) / 2) >> planes.chroma_shift.x;
        const int v = ((low.y + high.y - 1) / 2) >> planes.chroma_shift.y;
        cb = planes.sample(row_of(planes.cb, planes.chroma_pitch, v), u) - palette.chroma_zero;
        cr = planes.sample(row_of(planes.cr, planes.chroma_pitch, v), u) - palette.chroma_zero;
    }
    return pack_rgba((grey + palette.red_cr * cr) >> 20, (grey - palette.green_cb * cb - palette.green_cr * cr) >> 20,
                     (grey + palette.blue_cb * cb) >> 20, 255);
}

VS_HD std::uint32_t picture_texel(const Planes& planes, const Palette& palette, int x, int y) {
    if (planes.luma == nullptr) return pack_rgba(0, 0, 0, 255);
    const glm::ivec2 low(lesser(x * palette.shrink, planes.size.x - 1), lesser(y * palette.shrink, planes.size.y - 1));
    const glm::ivec2 high(lesser(low.x + palette.shrink, planes.size.x), lesser(low.y + palette.shrink, planes.size.y));
    return mean_colour(planes, palette, low, high);
}

/// Whether any tile under the pixels from `low` up to `high` has motion.
VS_HD bool may_have_motion(const MotionMap& map, glm::ivec2 low, glm::ivec2 high) {
    return low.x < high.x && low.y < high.y &&
           map.sum({{low.x >> 2, low.y >> 2}, {(high.x + 3) >> 2, (high.y + 3) >> 2}}) != 0;
}

struct StrongestMotion {
    int motion = 0;
    glm::ivec2 pixel{0};
};

/// Among the pixels from `low` up to `high`, so that a single one survives shrinking.
VS_HD StrongestMotion strongest_motion(const MotionMap& map, glm::ivec2 low, glm::ivec2 high) {
    StrongestMotion strongest;
    if (!may_have_motion(map, low, high)) return strongest;
    for (int top = low.y & -tile_side; top < high.y; top += tile_side) {
        for (int left = low.x & -tile_side; left < high.x; left += tile_side) {
            if (map.tile(left / tile_side, top / tile_side) <= strongest.motion) continue;
            for (int index = 0; index < tile_pixels; ++index) {
                const glm::ivec2 at(left + index % tile_side, top + index / tile_side);
                const int motion = row_of(map.pixels, map.pixel_pitch(), at.y)[at.x];
                if (motion > strongest.motion && at.x >= low.x && at.x < high.x && at.y >= low.y && at.y < high.y)
                    strongest = {motion, at};
            }
        }
    }
    return strongest;
}

/// How much of a picture its motion covers, out of 255.
VS_HD int motion_opacity(int motion) {
    return motion == 0 ? 0 : lesser(128 + 8 * motion, 255);
}

/// RGBA8: white, and opaque by the strongest motion under the texel.
VS_HD std::uint32_t motion_texel(const MotionMap& map, int shrink, int x, int y) {
    const glm::ivec2 low(x * shrink, y * shrink);
    const glm::ivec2 high(lesser(low.x + shrink, map.size.x), lesser(low.y + shrink, map.size.y));
    return pack_rgba(255, 255, 255, motion_opacity(strongest_motion(map, low, high).motion));
}

/// The volume's texels are half floats, and this is the largest.
inline constexpr float brightest_texel = 65504;

class PaintKernels {
public:
    virtual ~PaintKernels() = default;

    virtual std::unique_ptr<Surfaces> attach(const SurfaceSet& set) = 0;
    /// The `extras` of a SurfaceSet, once the renderer has released them. What is written into them is handed over
    /// by the next write() with the same `order`.
    virtual std::span<const Canvas> open_extras(Surfaces& surfaces, PaintOrder order) = 0;
    /// Host images are complete on return; exported ones when `order.painted` is signalled.
    virtual void write(Surfaces& surfaces, const Volume& volume, std::span<const PaintJob> cameras,
                       PaintOrder order) = 0;
};

}  // namespace vs
