#include "core/pictures/colour_map.hpp"

#include <array>

#include <glm/common.hpp>
#include <glm/gtc/color_space.hpp>
#include <glm/trigonometric.hpp>
#include <glm/vec2.hpp>

namespace vs {
namespace {

struct Sweep {
    float first_hue_deg, last_hue_deg, chroma;
};

constexpr std::array<Sweep, 4> sweeps{{{295, 465, 0.19F}, {290, 105, 0.14F}, {275, 195, 0.13F}, {0, 0, 0}}};

glm::vec3 linear_from_oklab(float lightness, glm::vec2 ab) {
    const glm::vec3 root = lightness + ab.x * glm::vec3(0.3963377774F, -0.1055613458F, -0.0894841775F) +
                           ab.y * glm::vec3(0.2158037573F, -0.0638541728F, -1.2914855480F);
    const glm::vec3 cone = root * root * root;
    return cone.x * glm::vec3(4.0767416621F, -1.2684380046F, -0.0041960863F) +
           cone.y * glm::vec3(-3.3077115913F, 2.6097574011F, -0.7034186147F) +
           cone.z * glm::vec3(0.2309699292F, -0.3413193965F, 1.7076147010F);
}

}  // namespace

glm::vec3 map_colour(ColourMap map, float level) {
    const Sweep sweep = sweeps[static_cast<std::size_t>(map)];
    const float lightness = glm::mix(0.36F, 0.97F, level);
    const float hue = glm::radians(glm::mix(sweep.first_hue_deg, sweep.last_hue_deg, level));
    // Where a screen cannot show the colour, chroma gives way and lightness stays.
    glm::vec2 ab = sweep.chroma * glm::vec2(std::cos(hue), std::sin(hue));
    glm::vec3 colour = linear_from_oklab(lightness, ab);
    while (colour != glm::clamp(colour, 0.0F, 1.0F)) {
        ab *= 0.98F;
        colour = linear_from_oklab(lightness, ab);
    }
    return glm::convertLinearToSRGB(colour);
}

}  // namespace vs
