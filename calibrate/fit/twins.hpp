#pragma once

#include "calibrate/fit/rig.hpp"

namespace vs::refine {

/// Whether two cameras have the same flights at the same pixels, at whatever times, as when they have one source. They
/// would fit each other perfectly, in one place.
bool are_twins(const Film& one, const Film& other);

}  // namespace vs::refine
