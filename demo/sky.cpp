#include "demo/sky.hpp"

#include <algorithm>

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "demo/noise.hpp"

namespace vs::demo {
namespace {

glm::vec3 clear_sky(glm::vec3 direction, float height) {
    constexpr glm::vec3 deep{0.17F, 0.37F, 0.72F};
    constexpr glm::vec3 pale{0.50F, 0.70F, 0.92F};
    constexpr glm::vec3 sunlight{1.0F, 0.98F, 0.93F};
    const glm::vec3 blue = glm::mix(deep, pale, std::exp(-2.6F * height));
    const float from_sun = 1 - glm::dot(direction, towards_sun);
    const float glow = 0.3F / (1 + 7 * from_sun) + 0.65F / (1 + 70 * from_sun);
    return glm::mix(glm::mix(blue, haze_colour, std::exp(-9 * height)), sunlight, glow);
}

/// Marches up through a layer of cumulus with flat bases, and lays it over `behind`.
glm::vec3 under_clouds(glm::vec3 behind, glm::vec3 direction, float height) {
    constexpr int steps = 14;
    constexpr glm::vec3 lit{0.99F, 0.98F, 0.96F};
    constexpr glm::vec3 shaded{0.62F, 0.68F, 0.78F};
    const Fractal& noise = Fractal::shared();
    // The added height bends the layer down to the horizon, as the Earth's curve does.
    const glm::vec2 base = glm::vec2(direction) * (1.7F / (height + 0.14F));
    const float clearness = glm::smoothstep(0.0F, 0.24F, height);

    glm::vec3 light(0);
    float through = 1;
    for (int step = 0; step < steps && through > 0.02F; ++step) {
        const float level = (static_cast<float>(step) + 0.5F) / steps;
        const glm::vec2 at = base * (1 + 0.17F * level) + glm::vec2(2.3F, 5.1F);
        const float bulk = noise(0.8F * at);
        const float excess = bulk - 0.62F - 1.3F * level * level;
        if (excess < -0.7F) continue;
        const float billow = noise(2.6F * at + 0.5F * level);
        const float density = excess + 0.27F * billow + 0.1F * noise(7.3F * at - level);
        if (density <= 0) continue;
        const float facing = bulk - noise(0.8F * at + 0.09F * glm::vec2(towards_sun));
        const float sun = std::clamp(0.8F + 0.6F * level - 0.45F * density + 0.22F * facing, 0.0F, 1.0F);
        const float opacity = density / (density + 1.4F);
        light += through * opacity * glm::mix(shaded, lit, sun);
        through *= 1 - opacity;
    }
    return glm::mix(behind, light + through * behind, 0.95F * clearness);
}

}  // namespace

glm::vec3 sky_colour(glm::vec3 direction) {
    const float height = std::max(direction.z, 0.0F);
    return under_clouds(clear_sky(direction, height), direction, height);
}

}  // namespace vs::demo
