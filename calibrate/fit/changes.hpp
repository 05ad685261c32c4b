#pragma once

#include "calibrate/fit/bundle.hpp"
#include "calibrate/refinement.hpp"

namespace vs::refine {

/// Gives `camera` the pose, delay and zoom of `after`, and describes that, but for the sightings.
CameraChange carry_over(const Station& before, const Station& after, const CameraDoubt& doubt, SceneCamera& camera);

/// The square root of a covariance's trace.
double size_of(const glm::dmat3& covariance);

}  // namespace vs::refine
