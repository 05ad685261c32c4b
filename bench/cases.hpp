// What each case times, what it is measured beside, and how its result is checked.
#pragma once

#include <optional>

#include "bench/baseline.hpp"
#include "bench/bench.hpp"

namespace vs::bench {

/// What the cases of one run share. It keeps the latest scene, which takes seconds to draw and to cast.
class Rig {
public:
    Rig(Backend& backend, Baseline& baseline, const Scale& scale)
        : backend_(backend), baseline_(baseline), scale_(scale) {}

    Result motion(Scene scene);
    Result background(Scene scene);
    Result consensus(Scene scene);
    Result rays(Scene scene);
    Result peaks(Scene scene);
    Result blur();
    Result histogram();

private:
    const Footage& footage(Scene scene);
    const Timed<Dense>& baseline_rays(Scene scene);

    Backend& backend_;
    Baseline& baseline_;
    Scale scale_;
    std::optional<Scene> scene_;
    Footage footage_;
    std::optional<Timed<Dense>> baseline_rays_;
};

struct Case {
    const char* name;
    bool heavy;  ///< On a large grid, the scalar baseline is too slow to run unasked.
    /// The result has no name yet. Throws an Error if what was computed is wrong.
    Result (*measure)(Rig&);
};

/// Those that share a scene are adjacent.
std::span<const Case> all_cases();

}  // namespace vs::bench
