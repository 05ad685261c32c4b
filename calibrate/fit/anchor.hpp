// Flights give a rig its shape, but not its place, its size or its bearings. Those come from what else is known.
#pragma once

#include "calibrate/fit/rig.hpp"
#include "calibrate/refinement.hpp"

namespace vs::refine {

struct Similarity {
    glm::dmat3 rotation{1};
    double scale = 1;
    glm::dvec3 shift{0};

    [[nodiscard]] glm::dvec3 of(glm::dvec3 point) const { return scale * (rotation * point) + shift; }
    [[nodiscard]] Pose of(const Pose& pose) const;
};

/// Gathers points and directions, each as the rig has it and as it should be, and lays the one on the other.
class Anchoring {
public:
    void add_point(glm::dvec3 own, glm::dvec3 wanted, double sigma_m);
    void add_direction(glm::dvec3 own, glm::dvec3 wanted, double sigma);

    /// The RMS distance of the wanted points from their middle.
    [[nodiscard]] double spread_m() const;
    /// `scale` holds where the points give none.
    [[nodiscard]] Similarity solve(double scale) const;

private:
    struct Point {
        glm::dvec3 own, wanted;
        double weight;
    };

    [[nodiscard]] Point middle() const;

    std::vector<Point> points_;
    glm::dmat3 directions_{0};
};

/// Which way is up, if the cameras are about level and stand at about one height.
glm::dvec3 likely_up(const Rig& rig);

/// What the given positions and aims tell of the whole rig.
struct Bearings {
    bool has_scale = false, has_north = false;
};
Bearings bearings_of(const Rig& given);

/// Lays `rig`, whose flights are `range` away, on the positions and aims in `given`. Where those do not decide, the
/// first camera stands at the origin and looks north, and the flights are a nominal 100 m away.
Similarity anchoring_for(const Rig& rig, const Rig& given, double range);

}  // namespace vs::refine
