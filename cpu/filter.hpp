#pragma once

#include "core/geometry/volume.hpp"

namespace vs::cpu {

/// FilterKernels::clear(), for the stages that start from a dark volume.
void clear(const Volume& volume);

}  // namespace vs::cpu
