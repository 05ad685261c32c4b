#pragma once

#include "core/results/detection.hpp"

namespace vs {

/// A Kalman filter for a point that keeps its velocity but for random accelerations.
struct Kalman {
    glm::dvec3 position{0}, velocity{0};
    /// The blocks of the covariance: position with position, position with velocity, velocity with velocity.
    glm::dmat3 pp{0}, pv{0}, vv{0};

    /// At a first detection, with a velocity that is unknown to `speed_sigma` on each axis.
    static Kalman start(const Detection& detection, double speed_sigma);

    /// `agility` is the variance that the velocity gains on each axis in a second.
    void predict(double elapsed_s, double agility);
    /// Allows for a sudden change of velocity, of `speed_sigma` on each axis, `ago_s` before now.
    void jolt(double speed_sigma, double ago_s);

    struct Surprise {
        glm::dvec3 offset;
        glm::dmat3 covariance;
        /// The squared Mahalanobis distance.
        [[nodiscard]] double size2() const;
    };
    [[nodiscard]] Surprise surprise_at(const Detection& detection) const;
    void update(const Detection& detection);
    /// Takes on a posterior for the position, `offset` from the present one. The velocity follows by its correlation.
    void absorb(glm::dvec3 offset, const glm::dmat3& covariance);
};

}  // namespace vs
