// Finding a target again among the tracks of another analysis, whose ids and ends differ.
#pragma once

#include <cstddef>

#include "store/track_store.hpp"

namespace vs {

/// How far `point` is from the track at that time, where up to 1 is the same target. Infinite outside its life.
double mismatch(std::span<const TrackPoint> track, const TrackPoint& point);

/// A few of a track's points, from its first to its last.
class TrackOutline {
public:
    struct Match {
        int id = 0;
        std::size_t points = 0;  ///< Those of the outline that lie on it.
        double share = 0;        ///< How much of its life the outline lasts.
    };

    TrackOutline() = default;
    explicit TrackOutline(std::span<const TrackPoint> points);
    /// From bytes().
    explicit TrackOutline(std::span<const std::byte> bytes);

    [[nodiscard]] std::span<const std::byte> bytes() const { return std::as_bytes(std::span(marks_)); }
    [[nodiscard]] double start_s() const { return marks_.empty() ? INFINITY : marks_.front().time_s; }
    [[nodiscard]] double end_s() const { return marks_.empty() ? -INFINITY : marks_.back().time_s; }
    /// The tracks that follow it for most of the time that they share with it, in order of time. No track of the
    /// store lasts longer than `longest_s`, which spares a search through all that end later.
    [[nodiscard]] std::vector<Match> find_in(TrackStore& store, double longest_s) const;

private:
    struct Mark {
        double time_s = 0, x = 0, y = 0, z = 0, error_m = 0;
    };

    std::vector<Mark> marks_;
};

}  // namespace vs
