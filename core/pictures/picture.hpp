#pragma once

#include <vector>

#include "core/base/hd.hpp"

namespace vs {

/// Rows from the top, RGBA8.
struct Picture {
    glm::ivec2 size{0};
    std::vector<std::uint32_t> pixels;
};

/// Rows from the top, one byte a pixel: 0 where a camera's motion is ignored. It is stretched over the picture.
struct MaskPicture {
    glm::ivec2 size{0};
    std::vector<std::uint8_t> pixels;
};

}  // namespace vs
