// A camera's rough pose from points whose places are known, whatever its pose was.
#pragma once

#include "calibrate/fit/bundle.hpp"

namespace vs::refine {

using Pins = std::span<const Pin>;

/// By angle, so that they have a meaning behind the camera too.
std::vector<double> misses_px(const Station& station, Pins pins);

struct Guess {
    Station station;
    double miss_px = INFINITY;  ///< Of most of the pins.
};

/// The pose that suits most of the pins best. Without `move`, only the aim is open. A lens of which nothing is known
/// gets the focal length with which they can be suited best.
Guess guess_pose(const Station& given, Pins pins, bool move);

}  // namespace vs::refine
