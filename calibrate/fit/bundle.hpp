// Robust least squares over all of each camera's unknowns, and the flights or landmarks that the cameras saw.
#pragma once

#include <functional>

#include "calibrate/fit/algebra.hpp"
#include "calibrate/fit/arcs.hpp"
#include "core/geometry/projection.hpp"
#include "core/geometry/rig_state.hpp"

namespace vs::refine {

/// A camera sees a point whose place is known.
struct Pin {
    glm::dvec2 pixel{0};
    glm::dvec3 position{0};
    std::size_t camera = 0;
    double sigma_px = 1;
};

/// Where a camera's unknown stands in a vector over the whole rig.
inline Eigen::Index index_of(std::size_t camera, std::size_t unknown = 0) {
    return static_cast<Eigen::Index>(camera * part::count + unknown);
}

/// What is believed of a rig before anything is seen.
struct Prior {
    Rig rig;
    Vector sigmas;  ///< For each unknown of each camera. 0 holds it.

    /// How far each unknown of another rig is from this one.
    [[nodiscard]] Vector departure_of(const Rig& other) const;
};

/// What the spots say of a further change `x` of the rig, wherever the flights then lie: the logarithm of its
/// likelihood is pull . x - x . information x / 2.
struct Testimony {
    Matrix information;
    Vector pull;
};

using Slopes = Eigen::Matrix<double, 2, part::count>;

/// How an Adjustment moves the pixel of something at `position`, which the camera saw at `film_s`.
Slopes slopes_of(const Station& station, const Projection& seen, glm::dvec3 position, glm::dvec3 velocity,
                 double film_s);

struct Bundle {
    Rig rig;
    std::vector<Arc> arcs;
    std::vector<Pin> pins;
    /// For each camera, its spots' errors as multiples of what they state. adjust() measures them.
    std::vector<double> noises;
    /// The share of an independent measurement that a spot is worth, as neighbours share their errors. Likewise.
    double worth = 1;

    /// Moves the cameras and the arcs to where they are likeliest, and returns the testimony there. Spots that miss by
    /// more than a few sigmas count for little. `tick` is called often, and may throw.
    Testimony adjust(const Prior& prior, int most_steps, const std::function<void()>& tick = {});
    /// Moves only the arcs.
    void settle_arcs(int steps);
    /// For each camera, how far each of its spots is from its arc. That is infinite if the arc is out of its sight.
    [[nodiscard]] std::vector<std::vector<double>> misses_px() const;
};

/// Each column is a change of the rig that the prior and the testimony leave open. Times themselves, they add up to its
/// covariance.
Matrix open_changes(const Vector& sigmas, const Testimony& testimony);
CameraDoubt doubt_of(const Matrix& open, std::size_t camera);

}  // namespace vs::refine
