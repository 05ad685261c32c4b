#pragma once

#include "calibrate/fit/align.hpp"

namespace vs {

/// What tracking tolerates.
inline constexpr double tolerated_px = 2;

/// How late a camera's clock is against most of them, as the first may be the one that is wrong.
double own_delay_s(const refine::Alignment& alignment, std::size_t index);

/// What a fit has found to be wrong with one camera, beyond chance and beyond that, such as "its aim is off by 1.20
/// degrees (16 px)". Empty for nothing.
std::string describe_misalignment(const refine::Station& given, const refine::Alignment& alignment, std::size_t index);

}  // namespace vs
