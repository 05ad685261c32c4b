// Passes over rows of bytes in which whole vectors are usually still, and can be skipped.
#pragma once

#include "core/stages/motion.hpp"

namespace vs::cpu {

/// plain_motion() of the differences between two rows of 8-bit samples.
void difference_row(const std::uint8_t* now, const std::uint8_t* before, int width, const MotionRule& rule,
                    std::uint8_t* motion);

/// Weighted sums down each column, about one row of a picture. They reach `surround_reach` past its ends.
template <class Sum>
struct ColumnSums {
    Sum* narrow;  ///< 1, 2, 1
    Sum* wide;    ///< As for a pixel's surroundings.
    Sum* rise;    ///< -1, 0, 1, wrapped round.
};

/// background_motion() of 8-bit samples in half the bits, from `x` on. It stops at the first vector that has motion or
/// much noise, or is not whole, and returns where that begins.
int pass_still_pixels(const ColumnSums<std::uint16_t>& sums, int x, int width, const MotionRule& rule,
                      Background<std::uint8_t>* states, std::uint8_t* motion);

/// Sums the map's pixels into one row of its tiles. Returns the number of changed pixels there.
std::uint32_t sum_tile_row(const MotionMap& map, int tile_y);

}  // namespace vs::cpu
