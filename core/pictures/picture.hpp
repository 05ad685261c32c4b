#pragma once

#include <vector>

#include "core/base/hd.hpp"

namespace vs {

/// Rows from the top, RGBA8.
struct Picture {
    glm::ivec2 size{0};
    std::vector<std::uint32_t> pixels;
};

/// The column of a mask under the centre of a picture's column `at`, when it is stretched over the picture. Rows too.
VS_HD int mask_index(int at, int picture_side, int mask_side) {
    return (2 * at + 1) * mask_side / (2 * picture_side);
}

/// Rows from the top, one byte a pixel: 0 where a camera's motion is ignored. It is stretched over the picture.
struct MaskPicture {
    glm::ivec2 size{0};
    std::vector<std::uint8_t> pixels;

    /// Its value at a pixel of a picture of any size.
    [[nodiscard]] std::uint8_t at(glm::ivec2 pixel, glm::ivec2 picture_size) const {
        const std::uint8_t* row = row_of(pixels.data(), size.x, mask_index(pixel.y, picture_size.y, size.y));
        return row[mask_index(pixel.x, picture_size.x, size.x)];
    }
};

}  // namespace vs
