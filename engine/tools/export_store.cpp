#include "engine/tools/export_store.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "engine/tools/summary_csv.hpp"
#include "io/export/csv.hpp"
#include "io/export/outputs.hpp"
#include "store/reviews.hpp"

namespace vs {

void export_tracks(TrackStore& store, const Path& file, const TrackQuery& query, const Warn& tell,
                   const std::function<void()>& meanwhile) {
    const sql::Transaction instant = store.snapshot();
    TracksOptions options{store.site(), store.utc_zero_s().has_value()};
    store.for_each_track(query, [&](const StoredTrack& track) {
        if (!track.label.empty() || !track.note.empty()) options.remarks[track.summary.id] = {track.label, track.note};
    });
    const std::unique_ptr<TracksWriter> writer = open_tracks(file, options);
    store.for_each_point(query, TrackStore::PointOrder::time, [&](const StoredPoint& stored) {
        if (meanwhile) meanwhile();
        if (stored.utc_zero_s) writer->set_utc_zero(*stored.utc_zero_s);
        writer->add(stored.point);
    });
    commit_output(*writer, file, Output::tracks, tell);
}

void export_summary(TrackStore& store, const Path& file, const TrackQuery& query, const Warn& tell) {
    const sql::Transaction instant = store.snapshot();
    const bool has_utc = store.utc_zero_s().has_value();
    const std::vector<Zone> zones = store.zones();
    std::string head = fmt::format("{}{},verdict,label,note", summary_columns, has_utc ? ",utc" : "");
    for (const Zone& zone : zones) head += "," + csv_text("nearest_" + zone.name);
    const std::unique_ptr<TextOutput> output = open_text_output(file, {head + "\n"}, false);
    store.for_each_track(query, [&](const StoredTrack& track) {
        std::string row = summary_cells(track.summary);
        if (has_utc) row += "," + (track.utc_zero_s ? iso_8601(*track.utc_zero_s + track.summary.start_s) : "");
        row += fmt::format(",{},{},{}", name_of(track.verdict), csv_text(track.label), csv_text(track.note));
        const std::vector<Approach> approaches = store.approaches(track.summary.id);
        for (const Zone& zone : zones) {
            const auto nearest = std::ranges::find(approaches, zone.name, &Approach::zone);
            row += nearest != approaches.end() ? fmt::format(",{:.4f}", nearest->distance_m) : ",";
        }
        output->add(row + "\n");
    });
    commit_output(*output, file, Output::summary, tell);
}

void export_events(TrackStore& store, const Path& file, const TrackQuery& query, const Warn& tell) {
    const std::unique_ptr<TextOutput> output = open_text_output(file, {"time,id,zone,kind\n"}, false);
    const sql::Transaction instant = store.snapshot();
    std::vector<int> ids = store.find(query);
    std::ranges::sort(ids);
    store.for_each_event(true, [&](const ZoneEvent& event) {
        if (!std::ranges::binary_search(ids, event.id)) return;
        output->add(fmt::format("{:.6f},{},{},{}\n", event.time_s, event.id, csv_text(event.zone), event.kind_name()));
    });
    commit_output(*output, file, Output::summary, tell);
}

std::string describe_if_partial(TrackStore& store) {
    std::string partial = store.completeness().describe();
    const int waiting = partial.empty() ? 0 : Reviews(store).waiting();
    if (waiting == 0) return partial;
    return fmt::format("{}, and {} {} not in force until the analysis has found {} again", partial, waiting,
                       waiting == 1 ? "review is" : "reviews are", waiting == 1 ? "its track" : "their tracks");
}

}  // namespace vs
