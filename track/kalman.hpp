#pragma once

#include "core/base/hd.hpp"

namespace vs {

/// What was measured of a position, as the inverse of a covariance. One ray leaves its own direction open.
struct Measurement {
    glm::dvec3 about{0};
    glm::dmat3 information{0};
    glm::dvec3 pull{0};  ///< That times the way from `about` to what was measured.

    void add(glm::dvec3 position, const glm::dmat3& covariance);
};

/// A Kalman filter for a point that keeps its velocity but for random accelerations.
struct Kalman {
    glm::dvec3 position{0}, velocity{0};
    /// The blocks of the covariance: position with position, position with velocity, velocity with velocity.
    glm::dmat3 pp{0}, pv{0}, vv{0};

    /// `agility` is the variance that the velocity gains on each axis in a second. Time may run backwards.
    void predict(double elapsed_s, double agility);
    void update(const Measurement& measurement);
    /// Takes on a posterior for the position, `offset` from the present one. The velocity follows by its correlation.
    void absorb(glm::dvec3 offset, const glm::dmat3& covariance);
    /// Takes on what the future says. `later` is the smoothed state that followed this one, after such a prediction.
    void smooth(const Kalman& later, double elapsed_s, double agility);

    struct Distance {
        double size2 = 0;     ///< The squared Mahalanobis distance.
        double log_room = 0;  ///< The logarithm of the covariance's determinant.
    };
    /// In position and velocity, from an independent estimate for the same time.
    [[nodiscard]] Distance distance_to(const Kalman& other) const;
};

}  // namespace vs
