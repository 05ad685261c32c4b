// Checks of what a case computed, against slow loops on the host. Each throws an Error that says what is wrong.
#pragma once

#include "bench/workload/workload.hpp"
#include "engine/stages/processor.hpp"

namespace vs::bench {

/// The count of changed pixels and the whole summed-area table of each camera. `processor` must have projected.
void verify_motion(Backend& backend, Processor& processor, const Footage& footage);
/// The same for some rows of pixels under the `background` model, which was shown the first moment, then the second.
void verify_background(Backend& backend, const Processor& processor, const Footage& footage);
/// Asks every camera, without culling, about voxels all over the box, around each target, and among those lit.
void verify_consensus(const Dense& found, const Footage& footage);
void verify_close(std::span<const float> found, std::span<const float> expected, double most_relative_l1);

}  // namespace vs::bench
