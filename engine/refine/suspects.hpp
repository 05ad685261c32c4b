// Which cameras the footage shows to be mis-aimed, mistimed or bumped.
#pragma once

#include "engine/refine/refine.hpp"

namespace vs {

struct Suspect {
    std::size_t camera = 0;  ///< Its index in the scene.
    std::string reason;      ///< Such as "its aim is off by 1.4 degrees (20 px)".
};

struct Suspects {
    std::vector<Suspect> cameras;
    bool is_judged = false;  ///< False if too little flew by to tell.
    /// All cameras stand in a line, as two always do, so the fault may be wholly another's.
    bool is_relative = false;
};

/// Watches `options.duration_s` at the start, and as much at the end of a recording that is long enough. Throws
/// Cancelled, or an Error for a fault in the scene.
Suspects find_suspects(const Scene& scene, RefineOptions options, const BackendRequest& backend = {},
                       const RefineProgress& progress = {}, const Warn& warn = {});

}  // namespace vs
