// What a fit leaves open, in the terms that matter to tracks.
#pragma once

#include "calibrate/fit/bundle.hpp"

namespace vs::refine {

struct Doubts {
    std::vector<CameraDoubt> cameras;
    /// By how much each camera's rays may miss the others', over the places that they share: a median.
    std::vector<double> miss_px;
    /// The angle by which each ray would have to be off, on its own, to move the flights as far as they may be out of
    /// shape. A move, turn or scaling of the whole rig does not count.
    double shape = 0;
};

/// `open` is as open_changes() gives it. If the rig `is_afloat`, what moves it as a whole is left out.
Doubts doubts_of(const Bundle& bundle, const Matrix& open, bool is_afloat);

}  // namespace vs::refine
