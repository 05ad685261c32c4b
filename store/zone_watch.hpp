// How tracks pass zones. Between two of its points, a target is taken to fly straight.
#pragma once

#include <map>

#include "core/geometry/zone.hpp"
#include "core/results/track.hpp"

namespace vs {

/// One track's way past one zone, so far.
struct Passage {
    double nearest_m = INFINITY;  ///< To the zone; 0 once it has been inside.
    double nearest_s = 0;         ///< When it was that near first.
    bool is_inside = false;

    /// Goes on to `now`, from `before` unless that is null, and appends what happens on the way.
    void follow(const Zone& zone, const TrackPoint* before, const TrackPoint& now, std::vector<ZoneEvent>& events);
};

/// Finds the events in rows as they come. It holds only the tracks that may still go on.
class ZoneWatch {
public:
    /// Rows come in order of time. The zones may change from one to the next, and are known by their names.
    void add(std::span<const Zone> zones, const TrackPoint& point);
    /// All rows up to `time_s` have been added, so the tracks that have ended leave. Moments come every `period_s`.
    void reach(double time_s, double period_s);
    /// Replaces `events` by those since the last call.
    void take(std::vector<ZoneEvent>& events);

private:
    struct Followed {
        TrackPoint last;
        std::map<std::string, Passage> passages;
    };

    std::map<int, Followed> tracks_;
    std::vector<ZoneEvent> events_;
};

}  // namespace vs
