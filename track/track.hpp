// What every tracker gives.
#pragma once

#include "core/base/matrix.hpp"
#include "core/results/track.hpp"
#include "track/kalman.hpp"

namespace vs {

/// What one moment's pictures show of an animal.
struct Look {
    float span_m = 0;    ///< Across its way; 0 if that is unknown.
    float span_px = 0;   ///< The same in the picture.
    float height_m = 0;  ///< Unfiltered, above its first; valid with `has_height`.
    float pulse = 0;     ///< How much it has darkened since the last picture, as a logarithm.
    bool has_height = false;
};

/// A moment at which a target was seen, as the filter had it then.
struct Step {
    double time_s = 0;
    Kalman state;
    double agility = 0;  ///< Since the step before.
    CameraSet cameras;
    float score = 0;
    float offset_m = 0;       ///< The error that stays however long it is watched, from its size and its misses.
    float rig_m = 0;          ///< The error that the rig's doubts add.
    float pixel_m = 0;        ///< How wide a pixel is there.
    bool is_placed = true;    ///< Its distance was measured too, which one plain camera cannot do.
    bool is_in_sight = true;  ///< It has not flown out of all pictures but one, or into a crowd.
    bool is_reported = true;  ///< Otherwise the scene rules it out.
    Look look;

    /// With the expected RMS distance from the truth as its error.
    [[nodiscard]] TrackPoint point() const {
        return {time_s,
                0,
                state.position,
                state.velocity,
                is_reported ? cameras : CameraSet(),
                score,
                static_cast<float>(std::sqrt(std::max(trace(state.pp), 0.0) + square(offset_m) + square(rig_m)))};
    }
};

/// One track at one moment.
struct Track {
    std::uint64_t serial = 0;  ///< Never reused.
    bool confirmed = false;
    Step now;  ///< A prediction, with no cameras, while it is not seen.
};

/// A track keeps its id through this long a time in which nothing places it.
inline constexpr double longest_gap_s = 5;

}  // namespace vs
