#include "core/track_log.hpp"

namespace vs {

TrackPoint point_of(const Track& track, double time_s) {
    return {time_s,
            track.id,
            track.state.position,
            track.state.velocity,
            track.cameras,
            track.score,
            static_cast<float>(track.error_m())};
}

void TrackLog::add(double time_s, std::span<const Track> tracks) {
    for (const Track& track : tracks) {
        const auto known = fates_.find(track.serial);
        if (known == fates_.end() && track.misses > 0) continue;
        Fate& fate = fates_[track.serial];
        fate.id = track.id;
        fate.last_s = time_s;
        if (track.misses > 0) continue;
        // A first detection says nothing of the velocity, so it takes the second's.
        for (auto entry = entries_.rbegin(); track.hits == 2 && fate.waiting > 0 && entry != entries_.rend(); ++entry) {
            if (entry->serial != track.serial) continue;
            entry->point.velocity = track.state.velocity;
            break;
        }
        entries_.push_back({track.serial, point_of(track, time_s)});
        ++fate.waiting;
    }
    while (!entries_.empty()) {
        const Fate& fate = fates_[entries_.front().serial];
        const bool undecided = fate.id == 0 && fate.last_s == time_s;
        if (undecided && time_s - entries_.front().point.time_s < wait_s_) break;
        release();
    }
}

void TrackLog::release() {
    Entry& entry = entries_.front();
    Fate& fate = fates_[entry.serial];
    entry.point.id = fate.id;
    if (fate.id != 0) sink_(entry.point);
    if (--fate.waiting == 0) fates_.erase(entry.serial);
    entries_.pop_front();
}

void TrackLog::finish() {
    while (!entries_.empty()) release();
}

}  // namespace vs
