#pragma once

#include <tuple>

#include "engine/timing/aligner.hpp"
#include "engine/timing/repeats.hpp"

namespace vs {

/// One input's frames: a source that is read ahead, or a live camera.
struct Aligner::Stream {
    std::unique_ptr<Prefetcher> file;
    double offset_s = 0;
    std::shared_ptr<LiveCamera> camera;
    Kind kind = Kind::pictures;
    std::string name;
    Warn warn;
    double rate = 1;
    double shift_s = 0;  ///< The part of the offset that the run has added.
    SourceInfo info;
    /// The median of the last intervals: a stated rate may be far off, and dropped frames would raise a mean.
    double period_s = 0;
    std::array<double, 5> intervals_s{};
    FramePtr held;
    Repeats repeats;
    bool is_frozen = false;
    bool held_is_used = true;
    std::uint64_t used = 0, skipped = 0, dropped = 0;
    FramePtr ahead;  ///< The live camera's next frame.
    LiveCamera::Delivery delivery;
    double awaited_s = 0;            ///< For how long others have had frames since its last.
    std::optional<double> wanted_s;  ///< The clock at the last look, if others had a frame then and it had none.
    /// The most of `awaited_s` in the present span of time, which began at `span_start_s`, and in the one before.
    std::array<double, 2> longest_awaited_s{0, INFINITY};
    std::optional<double> span_start_s;

    [[nodiscard]] double scene_time(double own_s) const { return offset_s + rate * own_s; }
    [[nodiscard]] double own_time(double scene_s) const { return (scene_s - offset_s) / rate; }
    /// Waits for a file's decoder, but never for a live camera.
    FramePtr peek();
    void pop();
    /// The next frame becomes the held one.
    void take(bool count_skipped);
    void restart();
    void note_interval(double interval_s);
    std::optional<double> next_time();
    /// The least goes first among equals. A camera without an offset is the one that the others were timed against.
    [[nodiscard]] std::tuple<bool, double, std::string_view> rank() const {
        return {std::abs(offset_s - shift_s) > 1e-12, file ? info.start_s : 0, name};
    }
    /// The Unix time of the scene's time 0, by its own clock.
    [[nodiscard]] double utc_zero_s() const;
    void tell(const std::string& what) const;
    FramePtr frame_at(double time_s, bool count_skipped);
    /// At each look at the frames. Returns whether its live camera is clearly later than it has lately been.
    bool note_wait(double now_s, bool has_any_a_frame);
    /// Whether to wait for its live camera's frame for that time.
    [[nodiscard]] bool is_awaited(double time_s) const;
};

}  // namespace vs
