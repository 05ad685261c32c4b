#pragma once

#include <array>
#include <span>

#include "core/base/hd.hpp"

namespace vs {

struct Detection {
    glm::dvec3 position{0};
    std::uint32_t cameras = 0;  ///< One bit for each camera that agrees, by its index in the scene.
    float score = 0;            ///< The volume's value there; in `faint` mode, the evidence in sigmas.

    glm::dmat3 covariance{0};
    /// Cameras expose at different times, so `position` is off by `lag * (true velocity - velocity)`.
    glm::dmat3 lag{0};
    glm::dvec3 velocity{0};
    /// From 0 to 1: how much it looks like one small thing, rather than a part of something larger than max_size.
    float compactness = 0;
    /// The share of the cameras that see its place that also agree.
    float support = 0;
    /// In every picture it is merged with another known target.
    bool merged = false;
    /// For each agreeing camera, the variance per axis that its ray's miss suggests, in pixels squared. 0 if unknown.
    std::array<float, max_cameras> miss{};
    /// A depth camera measured its distance, so it is no chance crossing of rays.
    bool ranged = false;
};

/// Where a track expects its target at the present moment.
struct Prior {
    glm::dvec3 position{0}, velocity{0};
    glm::dmat3 covariance{0};
    bool confirmed = false;
    bool holds = false;  ///< The background must not learn it.
};

/// What the tracks so far tell the detector.
struct Guidance {
    std::span<const Prior> priors;
    std::array<float, max_cameras> variance{};  ///< Of each camera's measurements, per axis, in pixels squared.
};

}  // namespace vs
