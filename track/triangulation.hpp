#pragma once

#include <optional>
#include <span>

#include "core/base/hd.hpp"

namespace vs {

/// One camera's line of sight to a target.
struct Sighting {
    glm::dvec3 eye{0};
    glm::dvec3 direction{0};  ///< Of length 1.
    double sigma = 1;         ///< The direction's error per axis, in radians.
};

struct Fix {
    glm::dvec3 position{0};
    glm::dmat3 covariance{0};
};

/// The point that best fits the sightings. `near` is a first guess, which also decides
/// the depth where the rays are parallel.
Fix triangulate(std::span<const Sighting> sightings, glm::dvec3 near);

/// The middle of the shortest way between two rays, if that is well in front of both.
std::optional<glm::dvec3> crossing_of(const Sighting& first, const Sighting& second);

/// The angle by which a sighting misses the fix, in radians; infinite if the fix is behind the camera.
double miss_of(const Sighting& sighting, glm::dvec3 position);

}  // namespace vs
