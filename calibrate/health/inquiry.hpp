// What the trails of a few seconds show to be wrong with a rig. docs/diagnosis.md describes the method.
#pragma once

#include "calibrate/health/accord.hpp"
#include "core/base/camera_set.hpp"
#include "core/results/finding.hpp"

namespace vs {

/// One bit for each camera, by its index in the scene.
/// The aim that a camera has, and what to add to its clock.
struct Remedy {
    std::size_t camera = 0;
    Pose pose;
    double delay_s = 0;
    double since_s = 0;      ///< When it went wrong, as far as is known.
    bool was_right = false;  ///< Before that.
};

struct Verdict {
    std::vector<Finding> findings;     ///< At most one for each camera, and one for the rig.
    CameraSet sighted;                 ///< Those that saw anything fly.
    CameraSet matched;                 ///< Those that saw what others saw, if need be once a mistake is undone.
    CameraSet fitted;                  ///< Those of them whose aims and clocks the flights determine.
    CameraSet close;                   ///< Those of these that miss by little as they are.
    std::vector<FlightPoint> flights;  ///< What the matched cameras agree on. Only if some camera is not matched.
    std::vector<Remedy> remedies;
    /// Several cameras see what look like fliers, and have never agreed. Only a wider search can tell why.
    bool has_strangers = false;
};

/// A camera is blamed only if it matches the others after a change, as insects and leaves match nothing either. The
/// exception is a rig that has given no track, though it sees little but what looks like targets. `tick` is called
/// often, and may throw.
Verdict inquire(std::vector<Witness> witnesses, bool has_tracked, const std::function<void()>& tick);

}  // namespace vs
