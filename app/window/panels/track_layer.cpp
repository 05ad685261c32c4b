// Tracks in the 3D view: drawing them, and pointing at them.
#include <algorithm>

#include <glm/geometric.hpp>

#include "app/window/panels/panels.hpp"
#include "engine/seek.hpp"
#include "render/view/trails.hpp"

namespace vs::panels {
namespace {

std::span<const TrackPoint> trail_of(const TrackRecord& track, double now_s) {
    return track.between(now_s - track_trail_s, now_s);
}

}  // namespace

std::vector<TrackPoint> present_targets(const Moment& now) {
    std::vector<TrackPoint> targets;
    for (const TrackRecord& track : now.records) {
        if (const std::optional<TrackPoint> point = track.at(now.time_s)) targets.push_back(*point);
    }
    return targets;
}

void sketch_tracks(const Workspace& work, Sketch& sketch, const Site& site, std::span<const TrackPoint> targets) {
    const Moment& now = *work.moment;
    // In a crowd, trails are thinner, rings smaller, and only the selected track has a label.
    const bool is_crowd = targets.size() > 40;
    for (const TrackRecord& track : now.records) {
        const bool is_selected = track.id() == work.selected_track;
        const std::uint32_t rgb = track_rgb(track.id());
        if (is_selected) sketch_trail(sketch, track.points(), now.time_s, INFINITY, {rgba(rgb, 0.55), 1.2F}, 1000);
        const Pen pen =
            is_selected ? Pen{rgba(rgb), 3} : (is_crowd ? Pen{rgba(rgb, 0.6), 1.2F} : Pen{rgba(rgb, 0.95), 2});
        sketch_trail(sketch, trail_of(track, now.time_s), now.time_s, track_trail_s, pen,
                     is_crowd && !is_selected ? 24 : 96);
    }
    const auto mark = [&](const TrackPoint& point, float radius_px, float width_px, const std::string& label) {
        const std::uint32_t rgb = track_rgb(point.id);
        sketch_target(sketch, site, point, radius_px, width_px);
        if (label.empty()) return;
        if (!work.through) sketch_stem(sketch, site, point.position, radius_px, rgb, 1);
        sketch.tag(point.position, label, rgba(rgb), -radius_px - 12);
    };
    for (const TrackPoint& point : targets) {
        if (point.id != work.selected_track)
            mark(point, is_crowd ? 4 : 8, 1.5F, is_crowd ? "" : std::to_string(point.id));
    }
    // Last, so that its label wins.
    const auto selected = std::ranges::find(targets, work.selected_track, &TrackPoint::id);
    if (selected == targets.end()) return;
    mark(*selected, 12, 2.4F,
         fmt::format("{}  \u2022  {:.1f} m  \u2022  {:.1f} m/s", selected->id, selected->position.z,
                     glm::length(selected->velocity)));
}

const TrackRecord* track_under(const Moment& now, const Sketch& sketch, glm::vec2 pixel, float reach_px) {
    const TrackRecord* nearest = nullptr;
    const auto offer = [&](const TrackRecord& track, glm::dvec3 at, float handicap_px) {
        const std::optional<glm::vec3> place = sketch.project(at);
        const float distance = place ? glm::distance(glm::vec2(*place), pixel) + handicap_px : INFINITY;
        if (distance >= reach_px) return;
        reach_px = distance;
        nearest = &track;
    };
    // A ring goes before a trail that passes near it.
    const float trail_handicap_px = reach_px / 2;
    for (const TrackRecord& track : now.records) {
        if (const std::optional<TrackPoint> head = track.at(now.time_s)) offer(track, head->position, 0);
        for (const TrackPoint& point : trail_of(track, now.time_s)) offer(track, point.position, trail_handicap_px);
    }
    return nearest;
}

}  // namespace vs::panels
