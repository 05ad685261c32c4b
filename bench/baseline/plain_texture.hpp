#pragma once

#include <array>

#include "core/stages/background.hpp"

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

/// The model for one tile, a frame at a time.
struct PlainTile {
    TileBackground background;
    TileValues motion = {}, evidence = {};

    template <class Sample>
    void show(const Sample& sample, glm::ivec2 size, glm::ivec2 tile, const MotionRule& rule) {
        std::array<Texture, tile_pixels> textures;
        TileValues contrasts;
        for (int at = 0; at < tile_pixels; ++at) {
            textures[at] = plain_texture(sample, size, tile * tile_side + glm::ivec2(at % tile_side, at / tile_side));
            contrasts[at] = textures[at].contrast;
        }
        if (rule.first) background.start(contrasts);
        const int sigma = greater(background.state.noise(rule), rule.noise_floor / 2);
        for (int at = 0; at < tile_pixels; ++at) {
            motion[at] = background.state.motion(textures[at], background.mean(at), rule);
            evidence[at] = clamped(evidence_one * (contrasts[at] - background.mean(at)) / sigma, -127, 127);
        }
        background.learn(contrasts, rule);
        background.state.is_held = false;
    }
};

}  // namespace vs::bench
