#pragma once

#include <algorithm>
#include <span>

#include "core/geometry/rig_state.hpp"
#include "core/results/observation.hpp"
#include "core/stages/view.hpp"

namespace vs {

/// The cameras that have a frame at one moment.
struct Outlook {
    std::span<const View> views;
    std::span<const int> cameras;    ///< Each view's index in the scene.
    std::span<const double> lags_s;  ///< How long after the moment each frame was taken.
    const RigState* rig = nullptr;

    /// What a kernel measured in that view, with its camera, its time and an error of `sigma_px` on each axis.
    [[nodiscard]] Observation completed(Observation spot, std::size_t view, double sigma_px) const {
        const auto camera = static_cast<std::size_t>(cameras[view]);
        spot.camera = static_cast<std::uint8_t>(camera);
        spot.time_s = rig->clocks[camera].exposure_s(rig->time_s + lags_s[view], spot.pixel.y, views[view].lens.size.y);
        spot.covariance = glm::vec3(1, 0, 1) * static_cast<float>(square(sigma_px));
        return spot;
    }
};

/// The error of a point's centre, per axis, until it has been measured for a camera.
inline constexpr double usual_sigma_px = 0.5;

/// A wide spot's centre is less sure than a point's, by this factor.
inline double vagueness(const Observation& spot) {
    return std::sqrt(std::max(spot.radius_px / 1.5, 1.0));
}

}  // namespace vs
