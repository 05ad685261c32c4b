#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace vs {

/// Something that is wrong with a rig or its footage. docs/diagnosis.md describes each kind.
struct Finding {
    enum class Severity : std::uint8_t {
        warning,  ///< Probably a mistake.
        fault,    ///< Nothing can be found.
    };
    enum class Kind : std::uint8_t {
        geometry,
        masked,
        no_frames,
        unused_frames,
        blank,
        motionless,
        noisy,
        unmatched,
        misaligned,
        mirrored,
        turned,
        swapped,
        blinded,
        unplaced,
        unanchored,
    };

    Severity severity = Severity::warning;
    std::optional<std::size_t> camera;
    std::string text;  ///< In lower case and without a full stop, to follow the name of the camera or the scene.
    Kind kind = Kind::geometry;

    bool operator==(const Finding&) const = default;
};

}  // namespace vs
