// How far to trust what a scene says of its cameras.
//
// The unknowns fall into kinds, such as positions or clock rates. For each kind, the spots are made likeliest by some
// spread of the cameras' errors, which may be none at all. That spread becomes the prior. So a surveyed rig is held to
// its survey, a rig that was placed by phones is let go, and what the footage cannot tell stays as it was given.
#pragma once

#include "calibrate/fit/bundle.hpp"
#include "calibrate/refinement.hpp"

namespace vs::refine {

/// What turns the kinds' spreads into sigmas.
struct Scales {
    std::span<const Film> films;
    const RefineOptions& options;
    double range_m = 1;
    std::size_t timekeeper = 0;  ///< The camera whose clock is held.
    bool holds_readouts = false;
};

/// As wide as the errors of a rig that nobody has surveyed, for a fit that must first find its way.
Vector wide_sigmas(const Rig& given, const Scales& scales);
/// The same for aims, clock offsets, unknown lenses and stated errors. The rest is held.
Vector plain_sigmas(const Rig& given, const Scales& scales);

struct Spreads {
    Vector likeliest;
    Vector cautious;  ///< For the doubts. They allow for how little a few cameras tell of a spread, even of one of 0.
};

/// `rig` is the one about which the testimony was taken, and `prior` has the sigmas to start from.
Spreads estimate_spreads(const Prior& prior, const Rig& rig, const Testimony& testimony, const Scales& scales);

}  // namespace vs::refine
