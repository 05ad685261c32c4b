#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/frame.hpp"
#include "core/frame_pool.hpp"

namespace vs {

/// Receives what the user should know, and that does not stop the work. May be called from any thread.
using Warn = std::function<void(const std::string&)>;

struct SourceInfo {
    glm::ivec2 size{0};  ///< Of the first frame, upright.
    double frame_rate = 30;
    double duration_s = 0;  ///< To the end of the last frame; an estimate for some containers, 0 if unknown.
    std::string format;     ///< Such as "h264, yuv420p".
    bool is_live = false;
    /// The time of the first frame. Only a recording of live cameras has it later than 0, and an empty one infinite.
    double start_s = 0;
    std::optional<double> utc_zero_s;  ///< The Unix time of time 0, where it is known.
};

/// One camera's frames, in order of time. One thread uses it at a time.
class Source {
public:
    virtual ~Source() = default;

    [[nodiscard]] virtual const SourceInfo& info() const = 0;
    /// Null at the end. Throws an Error on a fault that ends the source.
    virtual FramePtr next() = 0;
    /// Makes next() go on from a frame at or before `time_s`.
    virtual void seek(double time_s) = 0;
};

}  // namespace vs
