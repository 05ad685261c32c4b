#pragma once

#include <glm/vec3.hpp>

namespace vs {

/// What a camera's background says of its sway at one picture. All is 0 for one that stands still or cannot tell.
struct SeenSway {
    glm::dvec3 turn{0};  ///< From its steady aim, as a rotation vector in the world.
    double doubt2 = 0;   ///< The variance of that on each axis.
    double swing2 = 0;   ///< The mean square of such turns on each axis.
};

}  // namespace vs
