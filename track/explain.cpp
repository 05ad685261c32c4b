// What has become of each spot, for a view to show.
#include <algorithm>

#include "core/results/spot_fate.hpp"
#include "track/roster.hpp"

namespace vs {
namespace {

Fate fate_of(const TrailEnd& end) {
    if (end.hits < Matcher::fewest_hits) return Fate::young;
    if (end.partness > Matcher::most_partness) return Fate::part;
    if (!end.has_moved()) return Fate::still;
    switch (end.trial.outcome) {
        case Trial::Outcome::untried:
            break;
        case Trial::Outcome::unmatched:
            return Fate::unmatched;
        case Trial::Outcome::could_be_chance:
            return Fate::could_be_chance;
        case Trial::Outcome::too_brief:
            return Fate::too_brief;
        case Trial::Outcome::refused:
            return Fate::refused;
    }
    return Fate::young;
}

Fate fate_of(std::uint64_t Dropped::*reason) {
    if (reason == &Dropped::too_few_cameras) return Fate::too_few_cameras;
    if (reason == &Dropped::too_large) return Fate::too_large;
    if (reason == &Dropped::too_fast) return Fate::too_fast;
    return reason == &Dropped::outside ? Fate::outside : Fate::too_brief;
}

}  // namespace

void Tracker::explain(std::size_t camera, CameraSpots& spots) const {
    const Shot* shot = newest_shot(camera);
    if (shot == nullptr) return;
    std::int64_t moment = history_.last();
    while (&history_.shot(moment, camera) != shot) --moment;
    // In a crowd, trails are shorter.
    constexpr std::size_t most_steps = 45, steps_in_all = 6000, steps_a_point = 3;
    const std::size_t steps = std::min(steps_in_all / (shot->spots.size() + 1), most_steps);
    for (const Spot& spot : shot->spots) {
        SpotRef ref{moment, static_cast<int>(spots.spots.size())};
        for (std::size_t step = 0; step <= steps && spot.is_in_trail() && history_.holds(ref); ++step) {
            const SpotRef before = history_.next(camera, ref, false);
            if (step % steps_a_point == 0 || !history_.holds(before))
                spots.trails.push_back(history_.spot(camera, ref).seen.pixel);
            ref = before;
        }
        spots.spots.push_back({spot.seen.pixel, spot.seen.radius_px, Fate::lone, {}, spots.trails.size()});
    }
    for (const TrailEnd& end : linkers_[camera].ends()) {
        if (end.last.moment != moment) continue;
        CameraSpots::Spot& spot = spots.spots[static_cast<std::size_t>(end.last.index)];
        spot.fate = fate_of(end);
        spot.partners = end.trial.cameras & ~CameraSet::only(camera);
    }
    for (std::size_t index = 0; index < shot->spots.size(); ++index) {
        const std::uint32_t owner = shot->spots[index].owner;
        const Roster::Followed* track = roster_->find(owner);
        if (track == nullptr) continue;
        const bool has_left = track->confirmed && !track->now.is_reported;
        spots.spots[index].fate =
            has_left ? Fate::outside : (track->confirmed ? Fate::tracked : fate_of(track->counted));
        spots.spots[index].partners = track->now.cameras & ~CameraSet::only(camera);
    }
}

}  // namespace vs
