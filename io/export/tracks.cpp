#include "io/export/tracks.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>

#include "core/base/error.hpp"
#include "io/export/csv.hpp"
#include "io/export/maps/map.hpp"

namespace vs {

std::string TracksWriter::utc_of(const TrackPoint& point) const {
    return utc_zero_s_ ? iso_8601(*utc_zero_s_ + point.time_s) : "";
}

std::unique_ptr<TracksWriter> open_tracks(const Path& path, const TracksOptions& options) {
    const std::string extension = extension_of(path);
    if (extension == ".kmz") throw Error("cannot write {}: name it .kml, which Google Earth opens too", path.string());
    if (extension != ".kml" && extension != ".geojson") return std::make_unique<TracksCsv>(path, options);
    if (!options.site) {
        throw Error("cannot write {}: a map needs the scene's place on the Earth; give it a [site] with an origin",
                    path.string());
    }
    const bool is_kml = extension == ".kml";
    const GeoSite site = with_context("cannot write " + path.string(), [&] {
        return options.site->with_heights(is_kml ? Heights::sea : Heights::ellipsoid);
    });
    return open_map(path, site, is_kml ? kml_format(options.remarks) : geojson_format(options.remarks),
                    options.is_live);
}

std::string iso_8601(double unix_s) {
    const double milliseconds = std::round(unix_s * 1000);
    const double seconds = std::floor(milliseconds / 1000);
    const auto whole = static_cast<std::time_t>(seconds);
    std::tm parts{};
    gmtime_r(&whole, &parts);
    return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03.0f}Z", parts.tm_year + 1900, parts.tm_mon + 1,
                       parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec, milliseconds - 1000 * seconds);
}

}  // namespace vs
