#pragma once

#include "core/base/camera_set.hpp"

namespace vs {

struct Detection {
    glm::dvec3 position{0};
    CameraSet cameras;  ///< Those that agree, by their index in the scene.
    float score = 0;    ///< The motion in its spots; in `faint` mode, the evidence in sigmas.

    glm::dmat3 covariance{0};
    /// Only for what a depth camera has found: how long after the moment that was, and how wide it is.
    double lag_s = 0, width_m = 0;
};

/// Where a track expects its target, which the backgrounds must not learn.
struct Prior {
    glm::dvec3 position{0}, velocity{0};
    double width_m = 0;
};

}  // namespace vs
