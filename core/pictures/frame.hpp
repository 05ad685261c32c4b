#pragma once

#include <memory>
#include <optional>
#include <span>

#include "core/base/hd.hpp"
#include "core/pictures/pixels.hpp"
#include "core/results/observation.hpp"

namespace vs {

/// The longest side of a picture, in pixels.
inline constexpr int max_picture_side = 16384;

/// What a picture's code values mean.
struct Levels {
    float black = 0, white = 255;  ///< The format's range: 0 and 255 on the scale that thresholds are given in.
    float dark = 0, bright = 255;  ///< The part of it in use. Narrower only for deep grey video, such as thermal.
    bool operator==(const Levels&) const = default;
};

/// A picture as luma and optional chroma. Samples take one byte, or two with the value in the low bits.
struct Planes {
    glm::ivec2 size{0};
    int sample_bytes = 1;
    const std::uint8_t* luma = nullptr;
    int luma_pitch = 0;  ///< Bytes.
    const std::uint8_t* cb = nullptr;
    const std::uint8_t* cr = nullptr;
    int chroma_pitch = 0;
    glm::ivec2 chroma_shift{0};  ///< log2 of the subsampling.
    float chroma_zero = 128;
    float chroma_span = 255;
    bool bt709 = false;  ///< Otherwise BT.601.
    Levels levels;

    [[nodiscard]] VS_HD glm::ivec2 chroma_size() const {
        return {divide_up(size.x, 1 << chroma_shift.x), divide_up(size.y, 1 << chroma_shift.y)};
    }
    [[nodiscard]] VS_HD int sample(const std::uint8_t* row, int x) const {
        return sample_bytes == 1 ? row[x] : reinterpret_cast<const std::uint16_t*>(row)[x];
    }
};

/// How the luma of a picture differs from that of an earlier one.
struct Change {
    std::uint64_t changed = 0;  ///< The samples that differ, in the rows that core/pictures/change.hpp chooses.
    std::uint64_t peak = 0;     ///< The largest difference in any row.
    bool operator==(const Change&) const = default;
};

struct Relayed;

/// Whoever makes frames derives from this to own the memory, which must not change while a FramePtr refers to it.
struct Frame {
    Planes planes;
    double time_s = 0;       ///< From the source's first frame.
    bool on_device = false;  ///< The planes are in the backend's memory, with rows aligned to 16 bytes.
    /// On the device, a hash of the luma, as the host cannot compare the pixels. 0 if there is none.
    std::uint64_t fingerprint = 0;
    Pixels rgb;  ///< On the host, the picture as it was decoded, if that was as RGB and upright.
    /// On the device, the change since the frame that has the fingerprint `compared_with`, unless that is 0.
    Change change;
    std::uint64_t compared_with = 0;
    /// From a camera that gives points in place of pictures; on the host, without their camera and time. The planes
    /// then only show them, as white dots on black.
    std::optional<std::span<const Observation>> points;
    std::shared_ptr<const Relayed> relayed;  ///< What a node has told of the picture in which it found those points.
};

using FramePtr = std::shared_ptr<const Frame>;

}  // namespace vs
