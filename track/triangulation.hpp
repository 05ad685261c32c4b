#pragma once

#include <span>

#include "core/base/hd.hpp"

namespace vs {

/// One camera's line of sight to a target.
struct Sighting {
    glm::dvec3 eye{0};
    glm::dvec3 direction{0};  ///< Of length 1.
    double sigma = 1;         ///< The direction's error per axis, in radians.
    double lag_s = 0;         ///< How long after the moment it was seen.
};

struct Fix {
    glm::dvec3 position{0};
    glm::dmat3 covariance{0};
    glm::dmat3 lag{0};  ///< How far `position` moves for an error in the assumed velocity.
};

/// The point that best fits the sightings of a target that moves at `velocity`. `near` is a first guess, which also
/// decides the depth where the rays are parallel.
Fix triangulate(std::span<const Sighting> sightings, glm::dvec3 near, glm::dvec3 velocity);

/// The angle by which a sighting misses the fix, in radians; infinite if the fix is behind the camera.
double miss_of(const Sighting& sighting, glm::dvec3 position, glm::dvec3 velocity);
/// How many of a sighting's two degrees of freedom the fix leaves over to show its error.
double redundancy_of(const Sighting& sighting, const Fix& fix);

}  // namespace vs
