#pragma once

#include <optional>
#include <string>

#include <glm/vec2.hpp>

namespace vs {

struct SourceInfo {
    glm::ivec2 size{0};  ///< Of the first frame, upright.
    double frame_rate = 30;
    double duration_s = 0;  ///< To the end of the last frame; an estimate for some containers, 0 if unknown.
    std::string format;     ///< Such as "h264, yuv420p".
    bool is_live = false;
    bool is_recording = false;  ///< It replays a live camera.
    /// The time of the first frame. Only a recording of live cameras has it later than 0, and an empty one infinite.
    double start_s = 0;
    std::optional<double> utc_zero_s;  ///< The Unix time of time 0, where it is known.
};

}  // namespace vs
