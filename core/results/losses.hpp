// What a run does not report, and why.
#pragma once

#include <cstdint>

namespace vs {

/// What limits and caps have dropped since the run began.
struct Dropped {
    /// Targets that were followed, but never reported, as the scene rules them out.
    std::uint64_t outside = 0, too_large = 0, too_fast = 0, too_few_cameras = 0;
    std::uint64_t spots = 0;   ///< Beyond the most that are taken from one picture.
    std::uint64_t maxima = 0;  ///< Of the volume, beyond the most that are examined at one moment.

    bool operator==(const Dropped&) const = default;
};

/// Why a camera that has a picture cannot help to find a target in it.
enum class Blindness : std::uint8_t {
    none,
    clutter,   ///< So much moves that nothing can be followed through it.
    switched,  ///< The whole picture has changed, and its background is being learnt again.
    veiled,    ///< Fog, darkness or something on the lens hides what it showed before.
};

}  // namespace vs
