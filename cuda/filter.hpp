#pragma once

#include "core/geometry/volume.hpp"
#include "cuda/device/runtime.hpp"

namespace vs::cuda {

/// FilterKernels::clear(), for the stages that start from a dark volume.
void clear(Queue queue, const Volume& volume);

}  // namespace vs::cuda
