// Passes over rows of bytes in which whole vectors are usually still, and can be skipped.
#pragma once

#include "core/stages/motion.hpp"

namespace vs::cpu {

/// plain_motion() of the differences between two rows of 8-bit samples.
void difference_row(const std::uint8_t* now, const std::uint8_t* before, int width, const MotionRule& rule,
                    std::uint8_t* motion);

/// Sums the map's pixels into one row of its tiles. Returns the number of changed pixels there.
std::uint32_t sum_tile_row(const MotionMap& map, int tile_y);

}  // namespace vs::cpu
