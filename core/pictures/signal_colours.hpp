#pragma once

#include <cstdint>

#include "core/window_layout.hpp"

namespace vs {

/// RGBA8, for a value that is this `share` of the way up a pane's range.
std::uint32_t signal_colour(Signal signal, float share);

}  // namespace vs
