#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <glm/vec2.hpp>

namespace vs {

/// What the clock or counter that a source carries read at its first and last frames. Other cameras may share it.
struct ClockSpan {
    enum class Kind : std::uint8_t {
        none,
        counter,    ///< Frame numbers, divided by the rate.
        stopwatch,  ///< Seconds from an unknown start.
        calendar,   ///< A date and time, perhaps set by hand.
        computer,   ///< Unix time.
    };
    Kind kind = Kind::none;
    double first_s = 0, last_s = 0;
};

/// A picture as its file has it, before it is framed for a lens.
struct StoredShape {
    glm::ivec2 size{0};
    double pixel_aspect = 1;
    bool is_transposed = false;  ///< It is shown on its side.
};

/// A part of a source that has frames throughout, in the source's own time.
struct Clip {
    double start_s = 0, end_s = 0;
    std::string name;  ///< Of its file, or of the first of its stills.
};

struct SourceInfo {
    glm::ivec2 size{0};  ///< Of the first frame, upright.
    double frame_rate = 30;
    double duration_s = 0;  ///< To the end of the last frame; an estimate for some containers, 0 if unknown.
    std::string format;     ///< Such as "h264, yuv420p".
    bool is_live = false;
    bool is_lean = false;       ///< Its decoder works ahead by itself, and its frames take much of a GPU's memory.
    bool is_recording = false;  ///< It replays a live camera.
    /// The time of the first frame. Only a recording of live cameras has it later than 0, and an empty one infinite.
    double start_s = 0;
    std::optional<double> utc_zero_s;  ///< The Unix time of time 0, where it is known.
    bool utc_is_rough = false;         ///< That comes from a tag, which counts whole seconds at best.
    ClockSpan clock;
    double late_s = 0;  ///< The time offset that this clock gives a camera for which the scene has none.
    std::optional<StoredShape> stored;  ///< Of the first frame, if the source frames its pictures.
    /// In order of time. Null for a source that is in one piece, from `start_s` to `duration_s`.
    std::shared_ptr<const std::vector<Clip>> clips;
};

}  // namespace vs
