#include "track/history.hpp"

#include "core/results/track.hpp"

namespace vs {

void History::clear() {
    for (; first_ < end_; ++first_) spare_.push_back(std::move(ring_[slot_of(first_)].shots));
    std::ranges::fill(last_new_s_, -INFINITY);
}

bool History::is_new(std::size_t camera, double time_s) const {
    return time_s > last_new_s_[camera] + same_moment_s;
}

void History::add(double time_s, std::span<const Exposure> exposures) {
    // Slow footage needs its frames all the same.
    constexpr std::int64_t fewest_moments = 48;
    for (; end_ - first_ >= (first_ < end_ && time_s - at(first_).time_s > longest_s ? fewest_moments : most_moments);
         ++first_)
        spare_.push_back(std::move(ring_[slot_of(first_)].shots));
    Instant& now = ring_[slot_of(end_++)];
    now.time_s = time_s;
    if (!spare_.empty()) {
        now.shots = std::move(spare_.back());
        spare_.pop_back();
    }
    now.shots.resize(cameras_);
    for (Shot& shot : now.shots) {
        shot.is_present = shot.is_new = false;
        shot.spots.clear();
    }
    for (const Exposure& exposure : exposures) {
        Shot& shot = now.shots[exposure.camera];
        shot.camera = *exposure.placed;
        shot.ground = exposure.ground;
        shot.time_s = time_s + exposure.lag_s;
        shot.is_present = true;
        shot.is_new = is_new(exposure.camera, shot.time_s);
        if (!shot.is_new) continue;
        last_new_s_[exposure.camera] = shot.time_s;
        if (shot.spots.capacity() < exposure.spots.size()) {
            shot.spots.reserve(exposure.spots.size() * 9 / 8 + 8);
            shot.grid.reserve(shot.spots.capacity());
        }
        for (const Observation& seen : exposure.spots) shot.spots.push_back({seen});
    }
    for (Shot& shot : now.shots)
        shot.grid.build(shot.spots.size(), [&](std::size_t index) { return shot.spots[index].seen.pixel; });
}

}  // namespace vs
