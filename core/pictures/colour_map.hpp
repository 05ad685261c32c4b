#pragma once

#include <glm/vec3.hpp>

#include "core/settings_fwd.hpp"

namespace vs {

/// sRGB from 0 to 1, for a level from 0 to 1. Oklab lightness rises in a straight line with the level.
glm::vec3 map_colour(ColourMap map, float level);

}  // namespace vs
