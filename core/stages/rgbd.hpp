// The RGB-D pass for one pixel: samples to colour and metres, and the temporal filter. A depth of 0 is missing.
#pragma once

#include "core/clouds/options.hpp"
#include "core/pictures/pixels.hpp"

namespace vs {

inline constexpr int all_channels = -1;
inline constexpr int ramp_colours = 256;

/// value * scale + offset, on one channel or on all.
struct Gain {
    float scale = 1, offset = 0;
    int channel = all_channels;

    [[nodiscard]] VS_HD float apply(int value, int its_channel) const {
        const auto plain = static_cast<float>(value);
        return channel == all_channels || channel == its_channel ? plain * scale + offset : plain;
    }
};

/// One of the renderer's images as a kernel writes it: through a CUDA surface, or as packed texels on the host.
struct Canvas {
    std::uint64_t surface = 0;
    void* host = nullptr;
    glm::ivec2 size{0};

    [[nodiscard]] VS_HD bool exists() const { return size.x > 0; }
};

/// One camera's part in WorldKernels::convert_rgbd(). Every output is optional, and has the size of `depth`.
struct RgbdJob {
    Pixels colour;  ///< Grey with one or two channels, else red, green and blue first. It is stretched over `depth`.
    Gain colour_gain;
    Pixels depth;                     ///< May be the same buffer as `colour`.
    Gain depth_gain;                  ///< To metres. Its channel holds the depth; with all_channels, the first does.
    const float* previous = nullptr;  ///< The last frame's `metres`; null for no filter.
    float* metres = nullptr;          ///< Packed. Not the same memory as `previous`.
    Canvas colour_image;              ///< RGBA8.
    Canvas depth_image;               ///< RGBA8 with a ramp, and otherwise metres as floats.
    const std::uint32_t* ramp = nullptr;  ///< ramp_colours colours, from `far_m` to `near_m`.
    float near_m = 0, far_m = 1;

    [[nodiscard]] VS_HD int index(int x, int y) const { return y * depth.size.x + x; }

    [[nodiscard]] VS_HD float measured(int x, int y) const {
        const int channel = greater(depth_gain.channel, 0);
        const int value = depth.sample(x, y, channel);
        return value == 0 || value == 0xFFFF ? 0 : greater(depth_gain.apply(value, channel), 0.0F);
    }

    /// RGBA8. Sixteen bits become eight after the gain.
    [[nodiscard]] VS_HD std::uint32_t colour_at(int x, int y) const {
        std::uint32_t texel = 0xFF000000U;
        if (colour.data == nullptr) return texel;
        if (colour.size != depth.size) {
            x = (2 * x + 1) * colour.size.x / (2 * depth.size.x);
            y = (2 * y + 1) * colour.size.y / (2 * depth.size.y);
        }
        const float to_byte = colour.sample_bytes == 1 ? 1 : 1 / 257.0F;
        for (int part = 0; part < 3; ++part) {
            const int channel = colour.channels < 3 ? 0 : part;
            const float level = colour_gain.apply(colour.sample(x, y, channel), channel) * to_byte;
            texel |= static_cast<std::uint32_t>(clamped(level, 0.0F, 255.0F) + 0.5F) << (8 * part);
        }
        return texel;
    }

    [[nodiscard]] VS_HD std::uint32_t depth_texel(float depth_m) const {
        if (ramp == nullptr) return bits_of(depth_m);
        const float level = clamped((far_m - depth_m) * reciprocal(far_m - near_m), 0.0F, 1.0F);
        return depth_m == 0 ? 0xFF000000U : ramp[static_cast<int>(level * (ramp_colours - 1) + 0.5F)];
    }
};

/// What a pixel adds to its patch: its absolute change less the threshold, or nothing if either depth is missing. So
/// a patch's mean change is below the threshold just where this sums to less than 0, and no count is needed.
VS_HD float excess_change(float now, float previous, float threshold) {
    return now > 0 && previous > 0 ? fabsf(now - previous) - threshold : 0;
}

VS_HD float filtered_depth(float now, float previous, float patch_excess, float blend) {
    return now > 0 && previous > 0 && patch_excess < 0 ? blend * previous + (1 - blend) * now : now;
}

}  // namespace vs
