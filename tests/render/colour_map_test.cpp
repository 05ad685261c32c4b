#include "core/pictures/colour_map.hpp"

#include <gtest/gtest.h>
#include <glm/common.hpp>
#include <glm/gtc/color_space.hpp>
#include <glm/trigonometric.hpp>

namespace vs {
namespace {

/// CIE L*, a measure apart from the Oklab that the maps are built in.
double lightness(glm::vec3 srgb) {
    const glm::vec3 linear = glm::convertSRGBToLinear(srgb);
    return 116 * std::cbrt(0.2126 * linear.r + 0.7152 * linear.g + 0.0722 * linear.b) - 16;
}

TEST(ColourMap, EachRisesEvenlyInLightness) {
    for (const ColourMap map : {ColourMap::ember, ColourMap::lagoon, ColourMap::ice, ColourMap::grey}) {
        for (int step = 0; step < 32; ++step) {
            const float level = static_cast<float>(step) / 32;
            const double rise = lightness(map_colour(map, level + 1.0F / 32)) - lightness(map_colour(map, level));
            EXPECT_NEAR(rise, 2.3, 0.7) << "map " << static_cast<int>(map) << " at " << level;
        }
    }
}

}  // namespace
}  // namespace vs
