// What the commands that read a store share.
#pragma once

#include "io/export/outputs.hpp"
#include "store/track_store.hpp"

namespace vs {

/// Throws an Error if the file is the store, or may not be written for its scene.
void check_output_of(TrackStore& store, const Path& file, Output kind);
/// Says how many tracks were written and left out, and warns of a partial analysis.
void sum_up(TrackStore& store, const TrackStore::Counts& counts, bool with_rejected);

}  // namespace vs
