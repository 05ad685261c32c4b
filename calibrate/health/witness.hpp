#pragma once

#include <optional>
#include <string>

#include "calibrate/fit/rig.hpp"

namespace vs {

/// One fixed camera, and the trails that it saw.
struct Witness {
    std::size_t camera = 0;  ///< Its index in the scene.
    std::string name;
    Camera placed;
    /// Its lens for a picture whose width and height are exchanged, if the calibration allows one.
    std::optional<Lens> turned_lens;
    refine::Film film;
    double since_s = 0;        ///< The start of the last stretch. The film may have trails from earlier ones too.
    double target_px_s = 0;    ///< The speed of the fastest target in the middle of the volume.
    bool is_tracking = false;  ///< In that stretch it agreed on most of the tracks in its view.
    bool was_right = false;    ///< Before that stretch it agreed with the others.
    double readout_s = 0;

    [[nodiscard]] refine::Station station() const;
    /// The trail's median speed, over `target_px_s`.
    [[nodiscard]] double haste(const Trail& trail) const;
};

}  // namespace vs
