// A map holds one line for each track. In a live run, a long track goes on in another line of the same id.
#pragma once

#include <functional>
#include <vector>

#include "io/export/tracks.hpp"

namespace vs {

struct MapLine {
    int id = 0;
    std::vector<double> times_s;
    std::vector<Geodetic> places;    ///< One for each time, and at least two.
    std::string start_utc, end_utc;  ///< Empty if unknown.
    double length_m = 0;
    double speed = 0;    ///< The mean, in metres a second.
    double error_m = 0;  ///< The mean.
    int number = 0;      ///< Tells lines apart where a track may have several; otherwise 0.
};

struct MapFormat {
    std::string head, between, foot;
    std::function<std::string(const MapLine&)> line;
};

MapFormat kml_format(const std::map<int, Remark>& remarks);
MapFormat geojson_format(const std::map<int, Remark>& remarks);

/// `site` must have the heights that the format's standard asks for.
std::unique_ptr<TracksWriter> open_map(const Path& path, const GeoSite& site, MapFormat format, bool is_live);

// Whether a file that starts so was written in that format.
bool is_kml_of_tracks(std::string_view start);
bool is_geojson_of_tracks(std::string_view start);

}  // namespace vs
