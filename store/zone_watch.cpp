#include "store/zone_watch.hpp"

#include <algorithm>

#include <glm/geometric.hpp>

#include "store/track_summary.hpp"

namespace vs {
namespace {

/// A place on a step of a track, with its distance from the zone.
struct Probe {
    double time_s = 0;
    glm::dvec3 position{0};
    double distance_m = 0;
};

/// Halves a step wherever it could hide a crossing or a nearer place. The distance changes no faster than one flies.
struct Search {
    static constexpr int most_halvings = 8;
    static constexpr double tolerance = 1e-3;

    const Zone& zone;
    int id;
    Passage& passage;
    std::vector<ZoneEvent>& events;

    void note(double time_s, double distance_m) {
        if (std::max(distance_m, 0.0) < passage.nearest_m) {
            passage.nearest_m = std::max(distance_m, 0.0);
            passage.nearest_s = time_s;
        }
        if ((distance_m <= 0) == passage.is_inside) return;
        passage.is_inside = distance_m <= 0;
        events.push_back({time_s, id, zone.name, passage.is_inside ? ZoneEvent::Kind::enter : ZoneEvent::Kind::leave});
    }

    void go(const Probe& from, const Probe& to, int halvings) {
        const double length_m = glm::distance(from.position, to.position);
        const bool crosses = (from.distance_m <= 0) != (to.distance_m <= 0);
        const bool may_cross = crosses || std::abs(from.distance_m) + std::abs(to.distance_m) < length_m;
        const double known_m = std::min(passage.nearest_m, to.distance_m);
        const bool may_be_nearer =
            known_m > 0 && (from.distance_m + to.distance_m - length_m) / 2 < known_m * (1 - tolerance);
        if (halvings < most_halvings && (may_cross || may_be_nearer)) {
            const glm::dvec3 place = (from.position + to.position) / 2.0;
            const Probe middle{(from.time_s + to.time_s) / 2, place, zone.distance_m(place)};
            go(from, middle, halvings + 1);
            return go(middle, to, halvings + 1);
        }
        const double share = crosses ? from.distance_m / (from.distance_m - to.distance_m) : 1;
        note(std::lerp(from.time_s, to.time_s, share), to.distance_m);
    }
};

}  // namespace

void Passage::follow(const Zone& zone, const TrackPoint* before, const TrackPoint& now,
                     std::vector<ZoneEvent>& events) {
    const auto probe = [&](const TrackPoint& at) {
        return Probe{at.time_s, at.position, zone.distance_m(at.position)};
    };
    Search search{zone, now.id, *this, events};
    before != nullptr ? search.go(probe(*before), probe(now), 0)
                      : search.note(now.time_s, zone.distance_m(now.position));
}

void ZoneWatch::add(std::span<const Zone> zones, const TrackPoint& point) {
    if (zones.empty()) return;
    const auto [entry, is_new] = tracks_.try_emplace(point.id);
    Followed& track = entry->second;
    for (const Zone& zone : zones)
        track.passages[zone.name].follow(zone, is_new ? nullptr : &track.last, point, events_);
    track.last = point;
}

void ZoneWatch::reach(double time_s, double period_s) {
    for (auto entry = tracks_.begin(); entry != tracks_.end();) {
        const auto& [id, track] = *entry;
        const bool has_ended = track.last.time_s < ended_before_s(time_s, period_s);
        for (const auto& [zone, passage] : track.passages) {
            if (has_ended && passage.is_inside)
                events_.push_back({track.last.time_s, id, zone, ZoneEvent::Kind::leave, true});
        }
        entry = has_ended ? tracks_.erase(entry) : std::next(entry);
    }
}

void ZoneWatch::take(std::vector<ZoneEvent>& events) {
    events.swap(events_);
    events_.clear();
}

}  // namespace vs
