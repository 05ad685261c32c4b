#pragma once

#include <deque>
#include <functional>
#include <map>

#include "core/tracker.hpp"

namespace vs {

/// A moment at which a track's target was seen.
struct TrackPoint {
    double time_s = 0;
    int id = 0;
    glm::dvec3 position{0}, velocity{0};
    std::uint32_t cameras = 0;
    float score = 0;
    float error_m = 0;
};

/// Turns the tracker's moments into the points of confirmed tracks, in order of time. A track is given from its
/// first detection, so points wait while any older track is undecided, but never for longer than `longest_wait_s`.
class TrackLog {
public:
    static constexpr double longest_wait_s = 5;
    using Sink = std::function<void(const TrackPoint&)>;

    /// With a wait of 0, each point is passed on at once, and a track is given from its confirmation.
    explicit TrackLog(Sink sink, double wait_s = longest_wait_s) : sink_(std::move(sink)), wait_s_(wait_s) {}

    /// Times must rise.
    void add(double time_s, std::span<const Track> tracks);
    /// Passes on what still waits.
    void finish();

private:
    struct Entry {
        std::uint64_t serial;
        TrackPoint point;
    };
    struct Fate {
        int id = 0;
        double last_s = 0;
        std::size_t waiting = 0;
    };

    void release();

    Sink sink_;
    double wait_s_;
    std::deque<Entry> entries_;
    std::map<std::uint64_t, Fate> fates_;
};

/// The point for `track` at a moment.
TrackPoint point_of(const Track& track, double time_s);

}  // namespace vs
