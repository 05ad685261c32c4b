#include "engine/keeping/seam.hpp"

#include "store/track_match.hpp"

namespace vs {

Seam::Seam(TrackStore& store, double time_s, int last_id) : last_id_(last_id) {
    const double from_s = time_s - longest_row_wait_s;
    for (const int id : store.find({.time_s = {from_s, time_s}})) {
        std::erase_if(ends_.emplace_back(store.points(id)),
                      [&](const TrackPoint& point) { return point.time_s < from_s; });
    }
}

void Seam::compare(const TrackPoint& row) {
    int twin = 0;
    double least = 1;
    for (const std::vector<TrackPoint>& end : ends_) {
        const double miss = mismatch(end, row);
        if (miss >= least) continue;
        least = miss;
        twin = end.front().id;
    }
    if (twin == 0) return;
    std::erase_if(ids_, [&](const auto& pair) { return pair.second == twin; });
    ids_[row.id] = twin;
}

int Seam::stored_id(int id) {
    const auto [entry, is_new] = ids_.try_emplace(id, last_id_ + 1);
    last_id_ += is_new ? 1 : 0;
    return entry->second;
}

}  // namespace vs
