// Tracks as files: CSV, and KML and GeoJSON for maps.
#pragma once

#include <map>
#include <optional>

#include "core/base/files.hpp"
#include "core/geometry/geodesy.hpp"
#include "core/results/track.hpp"
#include "io/export/text/text_output.hpp"

namespace vs {

/// What a person has written about a track.
struct Remark {
    std::string label, note;
};

struct TracksOptions {
    std::optional<GeoSite> site;    ///< Adds latitude, longitude and height. KML and GeoJSON need it.
    bool has_utc = false;           ///< Adds the time of day, which is empty until set_utc_zero() is called.
    bool is_live = false;           ///< As open_text_output() takes it.
    std::map<int, Remark> remarks;  ///< By id. Only maps have them.
};

/// Nothing replaces the file at its path before the first flush() or commit().
class TracksWriter {
public:
    virtual ~TracksWriter() = default;

    /// In order of time.
    virtual void add(const TrackPoint& point) = 0;
    /// For a live run, to be called several times a second with the time on any one clock. It leaves a whole file,
    /// which has every row of a CSV, and all but the last half second of a map.
    virtual void flush(double now_s) = 0;
    /// Writes all that is left.
    virtual void commit() = 0;
    [[nodiscard]] std::uint64_t missed() const { return output_->missed(); }
    /// The Unix time of the scene's time 0, for the points that are added from now on.
    void set_utc_zero(double unix_s) { utc_zero_s_ = unix_s; }

protected:
    explicit TracksWriter(std::unique_ptr<TextOutput> output) : output_(std::move(output)) {}

    [[nodiscard]] TextOutput& output() { return *output_; }
    /// Empty while it is unknown.
    [[nodiscard]] std::string utc_of(const TrackPoint& point) const;

private:
    std::unique_ptr<TextOutput> output_;
    std::optional<double> utc_zero_s_;
};

/// KML for .kml, GeoJSON for .geojson, and otherwise CSV. Throws an Error at once if it cannot be written.
std::unique_ptr<TracksWriter> open_tracks(const Path& path, const TracksOptions& options = {});

/// Such as 2024-05-01T12:00:00.250Z.
std::string iso_8601(double unix_s);

}  // namespace vs
