// Checks of what a case computed, against slow loops on the host. Each throws an Error that says what is wrong.
#pragma once

#include "bench/workload/workload.hpp"
#include "core/base/error.hpp"
#include "engine/stages/processor.hpp"

namespace vs::bench {

/// The count of changed pixels and the whole summed-area table of each camera. `processor` must have projected.
void verify_motion(Backend& backend, Processor& processor, const Footage& footage);
/// The same for some rows of pixels under the `background` model, which was shown the first moment, then the second.
void verify_background(Backend& backend, const Processor& processor, const Footage& footage);
/// Asks every camera, without culling, about voxels all over the box, around each target, and among those lit.
void verify_consensus(const Dense& found, const Footage& footage);
void verify_close(std::span<const float> found, std::span<const float> expected, double most_relative_l1);

/// Of the targets inside the picture that three cameras see, nine in ten must pass `test`.
template <class Test>
void verify_targets(const Footage& footage, std::span<const glm::dvec3> targets, const char* what, const Test& test) {
    int seen = 0;
    int passed = 0;
    for (const glm::dvec3& target : targets) {
        if (!footage.is_seen(target)) continue;
        ++seen;
        passed += test(target) ? 1 : 0;
    }
    if (10 * passed < 9 * seen) throw Error("only {} of {} targets are {}", passed, seen, what);
}

inline constexpr const char* needs_three = "two cameras take longer to tell a crowd's targets from chance than it runs";

/// Nine in ten of those targets must have a confirmed track within `gate_m`, and nine in ten tracks a target.
void verify_tracks(const Footage& footage, std::span<const glm::dvec3> targets, std::span<const TrackState> tracks,
                   double gate_m);

}  // namespace vs::bench
