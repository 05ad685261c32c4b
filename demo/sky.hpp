// The demo's sky. It is far enough away to depend on direction alone, so all cameras see the same clouds.
#pragma once

#include "core/base/hd.hpp"

namespace vs::demo {

/// Colours here are display RGB, from 0 to 1.
inline constexpr glm::vec3 haze_colour{0.78F, 0.85F, 0.91F};
/// Of unit length: south-west, and just above what the cameras frame.
inline constexpr glm::vec3 towards_sun{-0.36F, -0.56F, 0.746F};

/// `direction` has unit length.
glm::vec3 sky_colour(glm::vec3 direction);

}  // namespace vs::demo
