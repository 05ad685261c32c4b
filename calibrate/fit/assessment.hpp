#pragma once

#include "calibrate/fit/align.hpp"
#include "calibrate/fit/draft.hpp"

namespace vs::refine {

/// How well a draft that has been settled fits its footage, and what it leaves open.
Alignment assess(const Draft& draft);

}  // namespace vs::refine
