// A store's results as one HTML file, which needs no network and runs no script.
#pragma once

#include "io/source/source.hpp"
#include "store/track_store.hpp"

namespace vs {

struct ReportOptions {
    std::string title;        ///< Empty for the store's name.
    double utc_offset_h = 0;  ///< Of the times of day that it gives.
    int most_filmed = 200;    ///< How many tracks are shown with their evidence.
    /// In the store's times. It then has only the tracks that begin between them.
    std::optional<double> from_s, to_s;
    /// It has only the tracks that this finds, and says so. Its times and its order do not count.
    TrackQuery filter;
};

/// It goes through the rule for files that are already there, and tells `tell` of that. It takes about a second for a
/// million points. `meanwhile` is called often with the share that is done, and may throw to give up. Returns the
/// counts for its time.
TrackStore::Counts write_report(TrackStore& store, const Path& file, const ReportOptions& options, const Warn& tell,
                                const std::function<void(double)>& meanwhile = {});

}  // namespace vs
