// Linked trails as points in the world.
#pragma once

#include "calibrate/fit/pairings.hpp"

namespace vs::refine {

struct TrailId {
    std::size_t camera = 0, trail = 0;
    bool operator==(const TrailId&) const = default;
};

/// One thing at one moment, in two cameras or more.
struct Meeting {
    double time_s = 0;
    std::vector<TrailId> trails;
};

/// Where a meeting's rays come closest.
struct Crossing {
    struct Ray {
        std::size_t camera;
        Bearing bearing;
        double miss_px;
    };

    glm::dvec3 position{0};
    std::vector<Ray> rays;  ///< Of the trails that have a spot then; none if fewer than two have.
};

Crossing cross_rays(const Rig& rig, const Courses& courses, const Meeting& meeting);

/// Gathers linked trails into meetings every `step_s`. Earlier links win where links contradict each other.
/// `roughness` is as in a Leeway.
std::vector<Meeting> find_meetings(const Rig& rig, const Courses& courses, std::span<const Link> links, double step_s,
                                   double roughness = 1);

}  // namespace vs::refine
