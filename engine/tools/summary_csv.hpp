#pragma once

#include "io/export/tracks.hpp"
#include "store/track_summary.hpp"

namespace vs {

/// Those of `summary_columns`.
std::string summary_cells(const TrackSummary& track);

/// Takes the rows of tracks, and writes a row for each track once it has ended.
class SummaryCsv final : public TracksWriter {
public:
    SummaryCsv(const Path& path, const TracksOptions& options);

    void add(const TrackPoint& point) override { summariser_.add(point); }
    /// All rows up to `time_s` have been added. Moments come every `period_s`.
    void reach(double time_s, double period_s);
    void flush(double now_s) override;
    void commit() override;

private:
    void write(std::span<const TrackSummary> tracks);

    bool has_utc_;
    TrackSummariser summariser_;
    double time_s_ = -INFINITY, period_s_ = 0;
    std::optional<double> reached_s_;  ///< When `time_s_` was, on the clock of flush().
};

}  // namespace vs
