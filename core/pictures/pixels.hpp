#pragma once

#include "core/base/hd.hpp"

namespace vs {

/// A pitched picture whose channels are interleaved. Samples take one byte or two.
struct Pixels {
    const std::uint8_t* data = nullptr;  ///< Null for no picture.
    int pitch = 0;                       ///< Bytes.
    glm::ivec2 size{0};
    int channels = 1;
    int sample_bytes = 1;

    [[nodiscard]] VS_HD int sample(int x, int y, int channel) const {
        const std::uint8_t* row = row_of(data, pitch, y);
        const int at = x * channels + channel;
        return sample_bytes == 1 ? row[at] : reinterpret_cast<const std::uint16_t*>(row)[at];
    }
};

}  // namespace vs
