#include "engine/tools/summary_csv.hpp"

#include <fmt/format.h>

#include "io/export/csv.hpp"

namespace vs {
namespace {

std::string if_known(double value) {
    return value > 0 ? fmt::format("{:.4g}", value) : "";
}

}  // namespace

std::string summary_cells(const TrackSummary& track) {
    return fmt::format("{},{:.6f},{:.6f},{:.4f},{:.4f},{:.4f},{:.4f},{},{},{:.4g},{}", track.id, track.start_s,
                       track.end_s, track.length_m, track.speed, track.height_min_m, track.height_max_m,
                       if_known(track.span_m), if_known(track.wingbeat_hz), track.error_m, track.points);
}

SummaryCsv::SummaryCsv(const Path& path, const TracksOptions& options)
    : TracksWriter(open_text_output(path, {fmt::format("{}{}\n", summary_columns, options.has_utc ? ",utc" : "")},
                                    options.is_live)),
      has_utc_(options.has_utc) {}

void SummaryCsv::reach(double time_s, double period_s) {
    time_s_ = time_s;
    period_s_ = period_s;
    reached_s_.reset();
    write(summariser_.take_ended(time_s, period_s));
}

void SummaryCsv::flush(double now_s) {
    // Tracks also end while no camera sends. Frames that are held up on their way get some more time.
    constexpr double longest_delay_s = 5;
    const double silent_s = now_s - reached_s_.emplace(reached_s_.value_or(now_s));
    if (silent_s > longest_delay_s) write(summariser_.take_ended(time_s_ + silent_s - longest_delay_s, period_s_));
    output().flush({});
}

void SummaryCsv::commit() {
    write(summariser_.take_all());
    output().commit();
}

void SummaryCsv::write(std::span<const TrackSummary> tracks) {
    for (const TrackSummary& track : tracks)
        output().add(summary_cells(track) + (has_utc_ ? "," + utc_of({track.start_s}) : "") + "\n");
}

}  // namespace vs
