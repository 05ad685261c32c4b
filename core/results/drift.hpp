#pragma once

namespace vs {

struct Drift {
    /// The camera sees motion near, but steadily not at, where the other cameras' tracks say it should be.
    bool drifted = false;
    double offset_px = 0, angle_deg = 0;  ///< By how much; 0 unless it has drifted.
    double since_s = 0;                   ///< The scene time at which that was first seen.
    double missed_share = 0;              ///< Of the recent targets in its view, those it did not agree on.
};

}  // namespace vs
