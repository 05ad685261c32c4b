#pragma once

#include "core/stages/motion.hpp"

namespace vs::cpu {

/// Runs the `background` model on one row of a job's tiles. Returns the number of changed pixels there.
std::uint32_t find_background_motion(const MotionJob& job, int tile_y);

}  // namespace vs::cpu
