// Corrects the cameras' aims and clocks from whatever flew by. docs/refining.md describes the method.
#pragma once

#include "calibrate/refinement.hpp"
#include "engine/backends.hpp"
#include "io/source/source.hpp"

namespace vs {

struct Cancelled : Error {
    Cancelled() : Error("cancelled") {}
};

/// Is told the share of the work that is done, from 0 to 1, and what is going on. Returns false to cancel.
using RefineProgress = std::function<bool(double share, const std::string& stage)>;

/// Whether a known distance may set its scale: it has none, or one from another distance or from positions as rough as
/// a phone's.
bool takes_distance(const Scene& scene);

/// The clock of the first camera with a source stays fixed. It opens the sources and a backend of its
/// own, and may run on any thread. Throws Undetermined, Cancelled, or an Error for a fault in the scene.
Refinement refine_scene(const Scene& scene, const RefineOptions& options = {}, const BackendRequest& backend = {},
                        const RefineProgress& progress = {}, const Warn& warn = {});

}  // namespace vs
