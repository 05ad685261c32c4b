#pragma once

#include <span>

#include "core/geometry/rig_state.hpp"
#include "core/stages/view.hpp"

namespace vs {

/// The cameras that have a frame at one moment.
struct Outlook {
    std::span<const View> views;
    std::span<const int> cameras;    ///< Each view's index in the scene.
    std::span<const double> lags_s;  ///< How long after the moment each frame was taken.
    const RigState* rig = nullptr;
    std::span<const double> delays_s;  ///< For each of the scene's cameras, as in an Exposure.
};

}  // namespace vs
