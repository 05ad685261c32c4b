// Tracks that are only in memory, listed as a store lists its own.
#pragma once

#include "store/track_store.hpp"

namespace vs {

/// It has no review.
StoredTrack summary_of(const TrackRecord& record);
/// One for each zone.
std::vector<Approach> approaches_of(const TrackRecord& record, std::span<const Zone> zones);
/// As TrackStore::find(), for records in order of id.
std::vector<int> find_records(std::span<const TrackRecord> records, std::span<const Zone> zones,
                              const TrackQuery& query);

}  // namespace vs
