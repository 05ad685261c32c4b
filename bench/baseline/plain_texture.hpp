#pragma once

#include "core/stages/motion.hpp"

namespace vs::bench {

/// What the `background` model sees at `pixel`, from one loop over its surroundings. `sample(x, y)` is a code value.
template <class Sample>
Texture plain_texture(const Sample& sample, glm::ivec2 size, glm::ivec2 pixel) {
    constexpr int narrow[] = {0, 0, 0, 1, 2, 1, 0, 0, 0};
    constexpr int wide[] = {1, 2, 2, 2, 2, 2, 2, 2, 1};
    constexpr int slope[] = {0, 0, 0, -1, 0, 1, 0, 0, 0};
    int centre = 0;
    int surround = 0;
    glm::ivec2 slopes(0);
    for (int v = 0; v < 9; ++v) {
        for (int u = 0; u < 9; ++u) {
            const int code = sample(clamped(pixel.x + u - 4, 0, size.x - 1), clamped(pixel.y + v - 4, 0, size.y - 1));
            centre += narrow[u] * narrow[v] * code;
            surround += wide[u] * wide[v] * code;
            slopes += glm::ivec2(slope[u] * narrow[v], narrow[u] * slope[v]) * code;
        }
    }
    return Texture::of(centre, surround, slopes.x, slopes.y);
}

}  // namespace vs::bench
