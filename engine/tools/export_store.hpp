// A store's results as files. Each goes through the rule for files that are already there, and tells `tell` of that.
#pragma once

#include "io/source/source.hpp"
#include "store/track_store.hpp"

namespace vs {

// Each takes the tracks that `query` finds.
/// CSV, KML or GeoJSON, as `process --tracks` writes them. Maps also have the labels and notes.
/// `meanwhile` is called often, and may throw to give up.
void export_tracks(TrackStore& store, const Path& file, const TrackQuery& query, const Warn& tell,
                   const std::function<void()>& meanwhile = {});
/// The columns of `process --summary`, then the reviews, and the nearest approach to each zone.
void export_summary(TrackStore& store, const Path& file, const TrackQuery& query, const Warn& tell);
void export_events(TrackStore& store, const Path& file, const TrackQuery& query, const Warn& tell);

/// What whoever takes the results must know if the analysis is unfinished. Empty otherwise.
std::string describe_if_partial(TrackStore& store);

}  // namespace vs
