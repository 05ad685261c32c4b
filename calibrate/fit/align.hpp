// From trails to a rig, with no video and no scene file.
#pragma once

#include <functional>
#include <string>

#include "calibrate/fit/rig.hpp"
#include "calibrate/refinement.hpp"
#include "core/geometry/rig_state.hpp"

namespace vs::refine {

/// How far clocks are looked for near the given poses.
inline constexpr double near_offset_s = 1;

struct Alignment {
    struct Fit {
        std::size_t sightings = 0;
        double before_px = 0, after_px = 0;
        double speed_px_s = 0;  ///< Of what it saw; a median.
        CameraDoubt doubt;
        double miss_doubt_px = 0;  ///< By how much it may miss the others on later flights.
        /// Of what it saw, the share that is matched; or of what the others saw in its view, if that is more.
        double share = 0;
        /// Set if it agrees with the others on one side of this time only.
        std::optional<double> break_s;
        bool fits_after_break = false;
    };

    Rig rig;
    std::vector<Fit> fits;
    double range_m = 0;      ///< Of the flights.
    double shape_doubt = 0;  ///< As in Doubts.
    bool has_scale = true, has_north = true;
    /// The cameras stand in a line, so no flight shows their common turn about it.
    bool in_line = false;
    /// The misses are hardly smaller than before.
    bool is_needless = false;
};

/// `names` are for messages. `tick` is told the share that is done, and may throw. Throws Undetermined.
Alignment align(const Rig& rig, std::span<const Film> films, std::span<const std::string> names,
                const RefineOptions& options, const std::function<void(double)>& tick = {});

}  // namespace vs::refine
