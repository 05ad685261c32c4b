#include "render/view/trails.hpp"

#include <fmt/format.h>
#include <glm/geometric.hpp>

#include <algorithm>

#include "core/results/moment.hpp"

namespace vs {
namespace {

std::span<const TrackPoint> trail_of(const TrackRecord& track, double now_s) {
    return track.between(now_s - track_trail_s, now_s);
}

}  // namespace

std::uint32_t track_rgb(int id) {
    constexpr std::array<std::uint32_t, 12> colours{0x4FC3FF, 0xFFC94D, 0x7BE87B, 0xFF7AB8, 0xB79CFF, 0xFF9457,
                                                    0x52F0C8, 0xDDF05A, 0x8AA6FF, 0xFF7777, 0xE58CFF, 0xBDEBFF};
    return colours[static_cast<std::size_t>(id - 1) % colours.size()];
}

void sketch_trail(Sketch& sketch, std::span<const TrackPoint> points, double now_s, double fade_s, Pen pen,
                  std::size_t most_segments) {
    if (points.empty()) return;
    const auto colour_at = [&](const TrackPoint& point) {
        const double fresh = std::sqrt(std::clamp(1 - (now_s - point.time_s) / fade_s, 0.0, 1.0));
        return (pen.colour & 0xFFFFFFU) | static_cast<std::uint32_t>(fresh * (pen.colour >> 24U)) << 24U;
    };
    const std::size_t stride = points.size() / most_segments + 1;
    const TrackPoint* from = points.data();
    for (std::size_t index = stride; from != &points.back(); index += stride) {
        const TrackPoint* to = &points[std::min(index, points.size() - 1)];
        // No bend shows within a shorter piece, and a far trail has hundreds.
        constexpr double shortest_px = 3;
        const double shortest_m = shortest_px * sketch.unit_m(to->position);
        if (to != &points.back() && glm::distance(from->position, to->position) < shortest_m) continue;
        sketch.line(from->position, to->position, {colour_at(*from), pen.width}, colour_at(*to));
        from = to;
    }
}

void sketch_target(Sketch& sketch, const ViewSizes& sizes, const TrackPoint& point, float radius_px, float width_px) {
    sketch_marker(sketch, sizes, point.position, radius_px,
                  {rgba(track_rgb(point.id), point.cameras.any() ? 1 : 0.5), width_px});
}

std::vector<TrackPoint> present_targets(const Moment& now) {
    std::vector<TrackPoint> targets;
    targets.reserve(now.tracks.size());
    for (const TrackRecord& track : now.records) {
        if (const std::optional<TrackPoint> point = track.at(now.time_s)) targets.push_back(*point);
    }
    return targets;
}

void sketch_tracks(Sketch& sketch, const ViewSizes& sizes, const Moment& now, std::span<const TrackPoint> targets,
                   int selected_id, bool with_stems) {
    // In a crowd, trails are thinner, rings smaller, and only the selected track has a label.
    const bool is_crowd = targets.size() > 40;
    constexpr std::size_t segments_in_all = 15'000;
    const std::size_t crowd_segments = std::clamp<std::size_t>(segments_in_all / (targets.size() + 1), 2, 24);
    for (const TrackRecord& track : now.records) {
        const bool is_selected = track.id() == selected_id;
        const std::uint32_t rgb = track_rgb(track.id());
        if (is_selected) sketch_trail(sketch, track.points(), now.time_s, INFINITY, {rgba(rgb, 0.8), 1.8F}, 1000);
        const Pen pen =
            is_selected ? Pen{rgba(rgb), 3} : (is_crowd ? Pen{rgba(rgb, 0.6), 1.2F} : Pen{rgba(rgb, 0.95), 2});
        sketch_trail(sketch, trail_of(track, now.time_s), now.time_s, track_trail_s, pen,
                     is_crowd && !is_selected ? crowd_segments : 96);
    }
    const auto mark = [&](const TrackPoint& point, float radius_px, float width_px, const std::string& label) {
        const std::uint32_t rgb = track_rgb(point.id);
        sketch_target(sketch, sizes, point, radius_px, width_px);
        if (label.empty()) return;
        if (with_stems) sketch_stem(sketch, sizes, point.position, radius_px, rgb, 1);
        sketch.tag(point.position, label, rgba(rgb), -radius_px - 12);
    };
    for (const TrackPoint& point : targets) {
        if (point.id != selected_id) mark(point, is_crowd ? 4 : 8, 1.5F, is_crowd ? "" : std::to_string(point.id));
    }
    // Last, so that its label wins.
    const auto selected = std::ranges::find(targets, selected_id, &TrackPoint::id);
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

void sketch_paths(Sketch& sketch, std::span<const TrackPath> paths) {
    const double alpha = std::clamp(8 / std::sqrt(static_cast<double>(paths.size())), 0.12, 0.8);
    for (const TrackPath& path : paths) {
        const Pen pen{rgba(track_rgb(path.id), alpha), 1.2F};
        for (std::size_t index = 1; index < path.points.size(); ++index)
            sketch.line(path.points[index - 1], path.points[index], pen);
    }
}

int path_under(std::span<const TrackPath> paths, const Sketch& sketch, glm::vec2 pixel, float reach_px) {
    int nearest = 0;
    for (const TrackPath& path : paths) {
        std::optional<glm::vec3> from;
        for (const glm::dvec3 point : path.points) {
            const std::optional<glm::vec3> to = sketch.project(point);
            if (from && to) {
                const glm::vec2 way(*to - *from);
                const glm::vec2 offset = pixel - glm::vec2(*from);
                const float along = std::clamp(glm::dot(offset, way) / std::max(glm::dot(way, way), 1e-6F), 0.0F, 1.0F);
                if (const float distance = glm::length(offset - along * way); distance < reach_px) {
                    reach_px = distance;
                    nearest = path.id;
                }
            }
            from = to;
        }
    }
    return nearest;
}

}  // namespace vs
