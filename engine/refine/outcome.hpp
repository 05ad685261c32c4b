#pragma once

#include "calibrate/fit/align.hpp"
#include "engine/refine/footage.hpp"

namespace vs::refine {

/// Scales the cameras and the volume about the first of the two, which must be placed. Returns the factor.
double scale_rig(Scene& scene, const KnownDistance& distance);

/// The scene with what an alignment of its footage has found, and the account of that for the user.
Refinement refinement_of(const Scene& scene, const Footage& footage, const Alignment& alignment,
                         const std::optional<KnownDistance>& distance);

}  // namespace vs::refine
