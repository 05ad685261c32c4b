#pragma once

#include <map>
#include <vector>

#include "store/track_store.hpp"

namespace vs {

/// Where an analysis goes on in another run. That has its own ids, and the tracks that cross there must keep the
/// store's.
class Seam {
public:
    /// The store has the rows before `time_s`, and no id above `last_id`.
    Seam(TrackStore& store, double time_s, int last_id);

    /// With each row that the run has found again before the seam, in order of time.
    void compare(const TrackPoint& row);
    /// For the rows after it, in order of time.
    int stored_id(const TrackPoint& row);

private:
    void pair_up();
    int continued_by(const TrackPoint& first);

    double time_s_;
    /// The last seconds of the tracks that may go on, and that no track of the run has taken, by id.
    std::map<int, std::vector<TrackPoint>> ends_;
    std::map<std::pair<int, int>, double> votes_;  ///< By the run's id and the store's.
    std::map<int, double> compared_s_;
    std::map<int, int> ids_;
    int last_id_;
};

}  // namespace vs
