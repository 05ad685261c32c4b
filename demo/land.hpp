// The demo's land: a meadow, ringed by trees and distant hills.
#pragma once

#include "core/base/hd.hpp"

namespace vs::demo {

/// No land is seen along a unit direction whose z is above this.
inline constexpr float skyline_height = 0.1F;

/// Lays the land that is seen from `eye` along the unit `direction` over the colour of the sky there.
glm::vec3 land_colour(glm::vec3 sky, glm::vec3 eye, glm::vec3 direction);

}  // namespace vs::demo
