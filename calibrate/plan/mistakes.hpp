// The usual ways to get a pose wrong, each with what undoes it.
#pragma once

#include <span>

#include "core/geometry/camera.hpp"

namespace vs {

struct PoseMistake {
    const char* cause;  ///< Follows "it looks as if".
    Pose (*undo)(const Pose&);
    /// How often it is made, against the others. Several may bring a point into view, and the rare need a better fit.
    double weight;
};

std::span<const PoseMistake> pose_mistakes();

}  // namespace vs
