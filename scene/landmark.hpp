#pragma once

#include <string>

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

namespace vs {

/// A known point, and where a camera sees it.
struct Landmark {
    std::string camera;
    std::string label;    ///< May be empty.
    glm::dvec2 pixel{0};  ///< In the camera's picture as its source gives it; the top-left pixel's centre is (0, 0).
    glm::dvec3 position{0};

    bool operator==(const Landmark&) const = default;
};

}  // namespace vs
