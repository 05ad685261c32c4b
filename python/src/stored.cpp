#include "python/src/stored.hpp"

#include <algorithm>

#include "store/track_store.hpp"

namespace vs::python {

StoredTables read_store(const Path& file, bool with_rejected) {
    TrackStore store(file);
    const sql::Transaction instant = store.snapshot();
    StoredTables tables{.utc_zero_s = store.utc_zero_s(), .partial = store.completeness().describe()};
    store.for_each_point({.with_rejected = with_rejected}, TrackStore::PointOrder::any,
                         [&](const StoredPoint& stored) { tables.rows.push_back(row_of(stored.point)); });
    if (!std::ranges::is_sorted(tables.rows, {}, &TrackRow::time_s))
        std::ranges::stable_sort(tables.rows, {}, &TrackRow::time_s);
    store.for_each_track({.with_rejected = with_rejected}, [&](const StoredTrack& track) {
        tables.summaries.push_back(track.summary);
        tables.reviews.emplace_back(track.summary.id, name_of(track.verdict), track.label, track.note);
    });
    store.for_each_event(with_rejected, [&](const ZoneEvent& event) {
        tables.events.emplace_back(event.time_s, event.id, event.zone, event.kind_name());
    });
    store.for_each_approach(with_rejected, [&](const Approach& nearest) {
        tables.approaches.emplace_back(nearest.id, nearest.zone, nearest.distance_m, nearest.time_s);
    });
    for (const Effort& effort : store.effort())
        tables.watched.emplace_back(effort.start_s, effort.end_s, effort.cameras, effort.blinded, effort.is_watched);
    return tables;
}

}  // namespace vs::python
