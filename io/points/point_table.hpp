// One camera's points, from CSV. docs/points.md describes the file.
#pragma once

#include "core/geometry/camera.hpp"
#include "io/source/spool.hpp"
#include "io/source/timeline.hpp"

namespace vs {

struct PointOptions {
    Calibration calibration;
    std::optional<double> frame_rate;
    std::optional<Timeline> timestamps;
    Warn warn;
};

struct PointTable {
    /// Rows that follow each other and share a frame.
    struct Run {
        double time_s = 0;
        std::size_t first = 0, count = 0;  ///< Of `points`.
    };

    Spool points;           ///< Observations, in the order of the file. All lie in the picture.
    std::vector<Run> runs;  ///< In order of time. Those of one frame have the very same time.
    /// Otherwise the camera also had frames without points, at its rate, from time 0 to the last run.
    bool has_every_frame = false;
    SourceInfo info;
};

/// Throws an Error with the file, the line and the cause.
PointTable read_point_table(const Path& file, const PointOptions& options);

enum class PointTiming : std::uint8_t { none, by_frames, by_times };

/// By its header alone. `none` is for a file that is no table of points, such as landmarks, or that cannot be read.
PointTiming point_timing_of(const Path& file);

}  // namespace vs
