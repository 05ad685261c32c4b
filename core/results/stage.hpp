#pragma once

#include <array>
#include <cstdint>

namespace vs {

/// The parts of a step that are timed.
enum class Stage : std::uint8_t { upload, motion, project, filter, detect, paint };
inline constexpr std::size_t stage_count = 6;
inline constexpr std::array<const char*, stage_count> stage_names{"Upload", "Motion", "Project",
                                                                  "Filter", "Detect", "Paint"};

}  // namespace vs
