#pragma once

#include <map>

#include "core/results/track.hpp"

namespace vs {

/// What the rows of one track come to.
struct TrackSummary {
    int id = 0;
    double start_s = 0, end_s = 0;
    double length_m = 0;                        ///< Of the straight lines from row to row.
    double speed = 0;                           ///< The mean of the rows'.
    double height_min_m = 0, height_max_m = 0;  ///< The world's z.
    double span_m = 0, wingbeat_hz = 0;         ///< The last row's; 0 where the pictures cannot tell.
    double error_m = 0;                         ///< The mean of the rows'.
    std::int64_t points = 0;

    /// `before` is where the last row was, if there is one.
    void add(const TrackPoint& point, glm::dvec3 before);
};

/// With all rows up to `time_s` known, a track that was last seen before this has ended. Moments come every `period_s`.
double ended_before_s(double time_s, double period_s);

/// Sums up tracks from their rows. It holds only the tracks that may still go on.
class TrackSummariser {
public:
    /// Rows come in order of time.
    void add(const TrackPoint& point);
    /// Removes the tracks that have ended, and returns them in order of id. All rows up to `time_s` must have been
    /// added. Moments come every `period_s`.
    std::vector<TrackSummary> take_ended(double time_s, double period_s);
    std::vector<TrackSummary> take_all() { return take_ended(INFINITY, 0); }

private:
    struct Open {
        TrackSummary summary;
        glm::dvec3 position{0};
    };

    std::map<int, Open> open_;
};

}  // namespace vs
