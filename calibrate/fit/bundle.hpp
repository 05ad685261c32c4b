// Robust least squares over cameras and points, for flights and for landmarks.
#pragma once

#include "calibrate/fit/rig.hpp"
#include "core/geometry/rig_state.hpp"

namespace vs::refine {

struct Bundle {
    /// The camera sees something along `bearing` that is at `points[point] + offset` from it.
    struct Ray {
        std::size_t camera = 0, point = 0;
        glm::dvec3 offset{0};
        Bearing bearing;
        double sigma = 1;  ///< Radians.
    };
    /// What is known of a camera's correction beforehand.
    struct Restraint {
        Correction expected{}, sigmas{};  ///< A sigma of 0 fixes that part at 0.
        glm::dvec3 held_axis{0};          ///< If set, the camera does not turn about it.
    };

    std::vector<Ray> rays;  ///< In the order of their points.
    std::vector<glm::dvec3> points;
    std::vector<Restraint> restraints;  ///< One for each camera.
    bool fixed_points = false;
    /// The share of an independent measurement that a ray is worth, as neighbours share their errors.
    double worth = 1;
};

struct Adjustment {
    std::vector<Correction> corrections;  ///< To first order: apply them, and adjust again.
    std::vector<CameraDoubt> doubts;
    glm::dmat3 first_point_doubt{0};
};

/// Moves the points too. Rays that miss by more than a few sigmas count for little.
Adjustment adjust(Bundle& bundle);

}  // namespace vs::refine
