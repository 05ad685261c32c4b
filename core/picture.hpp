#pragma once

#include <vector>

#include "core/hd.hpp"

namespace vs {

/// Rows from the top, RGBA8.
struct Picture {
    glm::ivec2 size{0};
    std::vector<std::uint32_t> pixels;
};

}  // namespace vs
