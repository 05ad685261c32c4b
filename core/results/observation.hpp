#pragma once

#include "core/base/hd.hpp"

namespace vs {

/// One spot of motion in one picture. It is plain data, which can be sent and stored.
struct Observation {
    double time_s = 0;  ///< The scene time at which it was exposed.
    glm::vec2 pixel{0};
    glm::vec3 covariance{0};  ///< Of `pixel`: uu, uv and vv, in pixels squared.
    float radius_px = 0;      ///< The RMS distance of its motion from `pixel`.
    float contrast = 0;       ///< The sum of its motion; 0 if there is none.
    /// What the picture shows there, against what lies around it: the sum in grey levels, which is negative for a dark
    /// thing, and the second moments uu, uv and vv about its own middle. Both are 0 where that is unknown.
    float shade = 0;
    glm::vec3 shape{0};
    bool is_part = false;     ///< It is a piece of something larger, as a hand or the tip of a blade is.
    std::uint8_t camera = 0;  ///< Its index in the scene.
};

}  // namespace vs
