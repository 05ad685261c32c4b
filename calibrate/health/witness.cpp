#include "calibrate/health/witness.hpp"

#include <glm/geometric.hpp>

namespace vs {

refine::Station Witness::station() const {
    refine::Station station{.camera = placed, .epoch_s = since_s, .readout_s = readout_s};
    // It takes strong evidence to move one that was right and still tracks, as one flight can be fitted in many ways.
    if (was_right && is_tracking) station.aim_error = 0.5 / placed.lens.focal.x;
    return station;
}

double Witness::haste(const Trail& trail) const {
    std::vector<double> speeds;
    for (const TrailPoint& point : trail) speeds.push_back(glm::length(point.velocity));
    return refine::median_of(std::move(speeds)) / target_px_s;
}

}  // namespace vs
