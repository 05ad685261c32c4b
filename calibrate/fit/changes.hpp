// From fitted stations back to a scene's cameras.
#pragma once

#include "calibrate/fit/anchor.hpp"
#include "core/geometry/rig_state.hpp"

namespace vs::refine {

/// A scene's camera as a station. `is_fitted` says that its errors are shared with the others',
/// so that they do not bound how far it may move against those.
Station station_of(const SceneCamera& camera, const Lens& lens, bool is_fitted);

/// Gives `camera` what has changed from `before` to `after`, and describes that, but for the sightings.
CameraChange carry_over(const Station& before, const Station& after, const CameraDoubt& doubt, SceneCamera& camera);

/// Moves every camera of a scene, and its volume.
void move_rig(Scene& scene, const Similarity& move);

/// The square root of a covariance's trace.
double size_of(const glm::dmat3& covariance);
/// An error as it is written: with three digits.
double rounded_error(double error);

}  // namespace vs::refine
