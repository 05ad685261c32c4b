#pragma once

#include <cstdint>

namespace vs {

struct Scene;

/// What it takes for a change of the scene to show. Each includes those before it.
enum class Cost : std::uint8_t {
    none,
    redraw,     ///< The same volume and tracks look different.
    recompute,  ///< The volume changes, but not what is detected in it.
    relearn,    ///< What is detected or tracked may change, so the tracks so far no longer hold.
    reopen,     ///< Sensors were added, removed or renamed, or read something else. That takes a new Engine.
};

struct SceneDiff {
    Cost cost = Cost::none;
    bool moves_clocks = false;  ///< Other frames now belong to the present moment.
    /// It costs reopening only because cameras have other names. A running engine can then take it on after all.
    bool only_renames = false;
};

SceneDiff diff(const Scene& before, const Scene& after);

}  // namespace vs
