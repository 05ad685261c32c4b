// Detections and tracks as CSV.
#pragma once

#include "core/results/detection.hpp"
#include "io/export/tracks.hpp"

namespace vs {

/// The first line of each file starts so.
inline constexpr std::string_view detections_columns = "time,x,y,z,cameras,score";
inline constexpr std::string_view tracks_columns = "time,id,x,y,z,vx,vy,vz,cameras,score,error";
inline constexpr std::string_view summary_columns =
    "id,start,end,length,speed,height_min,height_max,span,wingbeat,error,points";

/// A person's text as one cell, which no spreadsheet takes for a formula.
std::string csv_text(std::string_view text);

class DetectionsCsv {
public:
    explicit DetectionsCsv(const Path& path, bool is_live = false);
    void add(double time_s, std::span<const Detection> detections);
    void flush() { output_->flush({}); }
    void commit() { output_->commit(); }
    [[nodiscard]] std::uint64_t missed() const { return output_->missed(); }

private:
    std::unique_ptr<TextOutput> output_;
};

class TracksCsv : public TracksWriter {
public:
    explicit TracksCsv(const Path& path, const TracksOptions& options = {});
    void add(const TrackPoint& point) override;
    void flush(double /*now_s*/) override { output().flush({}); }
    void commit() override { output().commit(); }

private:
    TracksOptions options_;
};

}  // namespace vs
