#pragma once

#include <cstdint>
#include <string>

namespace vs {

/// Something that happened to a camera during a run, and that the run has made up for.
struct RigChange {
    enum class Kind : std::uint8_t {
        start,  ///< It was not as the scene says.
        sway,   ///< It has begun to sway.
        calm,   ///< It has stopped.
        creep,  ///< Its aim or its clock has slowly moved.
        knock,  ///< Its aim has jumped.
        slip,   ///< Its clock has jumped.
    };

    std::uint64_t serial = 0;  ///< From 1, and rising for as long as an engine runs.
    double time_s = 0;
    std::size_t camera = 0;
    Kind kind = Kind::creep;
    double turned_deg = 0, delayed_s = 0;
};

/// Such as "knock".
const char* name_of(RigChange::Kind kind);
/// In lower case and without a full stop, to follow the camera's name. It leaves out the time.
std::string describe(const RigChange& change);

}  // namespace vs
