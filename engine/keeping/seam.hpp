#pragma once

#include "store/track_store.hpp"

namespace vs {

/// Where an analysis resumes. The engine has its own ids, and the tracks that cross there must keep the store's.
class Seam {
public:
    /// The store has the rows before `time_s`, and no id above `last_id`.
    Seam(TrackStore& store, double time_s, int last_id);

    /// With each row that the engine has found again before the seam, in order of time.
    void compare(const TrackPoint& row);
    /// For a row after it.
    int stored_id(int id);

private:
    std::vector<std::vector<TrackPoint>> ends_;  ///< The last seconds of the tracks that may go on.
    std::map<int, int> ids_;
    int last_id_;
};

}  // namespace vs
