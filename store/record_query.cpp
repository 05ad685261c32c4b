#include "store/record_query.hpp"

#include <algorithm>
#include <utility>

#include "store/zone_watch.hpp"

namespace vs {
namespace {

bool overlaps(TrackQuery::Range range, double low, double high) {
    return high >= range.low && low <= range.high;
}

double nearest_m(const TrackRecord& record, std::span<const Zone> zones, const std::optional<std::string>& name) {
    double least = INFINITY;
    for (const Zone& zone : zones) {
        if (!name || zone.name == *name) least = std::min(least, approaches_of(record, {&zone, 1})[0].distance_m);
    }
    return least;
}

}  // namespace

StoredTrack summary_of(const TrackRecord& record) {
    const std::span<const TrackPoint> points = record.points();
    StoredTrack track{
        .height_mean_m = record.means().height_m, .cameras = record.means().cameras, .first = points.front().position};
    for (const TrackPoint& point : points) track.summary.add(point, std::exchange(track.last, point.position));
    return track;
}

std::vector<Approach> approaches_of(const TrackRecord& record, std::span<const Zone> zones) {
    std::vector<Approach> approaches;
    std::vector<ZoneEvent> events;
    for (const Zone& zone : zones) {
        Passage passage;
        const TrackPoint* before = nullptr;
        for (const TrackPoint& point : record.points())
            passage.follow(zone, std::exchange(before, &point), point, events);
        approaches.push_back({record.id(), zone.name, passage.nearest_m, passage.nearest_s});
    }
    return approaches;
}

std::vector<int> find_records(std::span<const TrackRecord> records, std::span<const Zone> zones,
                              const TrackQuery& query) {
    if (!query.label.value_or("").empty() || query.verdict.value_or(Judgement::none) != Judgement::none) return {};
    std::vector<std::pair<double, int>> found;
    for (const TrackRecord& record : records) {
        const StoredTrack track = summary_of(record);
        const TrackSummary& sum = track.summary;
        if (!overlaps(query.time_s, sum.start_s, sum.end_s) ||
            !overlaps(query.height_m, sum.height_min_m, sum.height_max_m) ||
            !overlaps(query.speed, sum.speed, sum.speed) || !overlaps(query.span_m, sum.span_m, sum.span_m))
            continue;
        const bool needs_zones = query.zone || query.order == TrackQuery::Order::nearest;
        const double distance_m = needs_zones ? nearest_m(record, zones, query.zone) : 0;
        if (query.zone && distance_m > query.within_m) continue;
        // As TrackQuery::Order has them. All have the same label and verdict.
        const std::array keys{1.0 * sum.id,
                              sum.start_s,
                              sum.end_s - sum.start_s,
                              track.height_mean_m,
                              sum.speed,
                              sum.span_m,
                              track.cameras,
                              sum.error_m,
                              distance_m,
                              0.0,
                              0.0};
        found.emplace_back(keys.at(static_cast<std::size_t>(query.order)) * (query.is_descending ? -1 : 1), sum.id);
    }
    std::ranges::sort(found);
    std::vector<int> ids(found.size());
    std::ranges::transform(found, ids.begin(), &std::pair<double, int>::second);
    return ids;
}

}  // namespace vs
