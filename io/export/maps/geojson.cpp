// RFC 7946, whose heights are above the WGS84 ellipsoid.
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "io/export/maps/map.hpp"

namespace vs {
namespace {

constexpr const char* head = "{\"type\":\"FeatureCollection\",\"features\":[\n";
constexpr const char* foot = "\n]}\n";

/// Nothing for an empty text.
std::string property(const char* name, const std::string& text) {
    if (text.empty()) return {};
    return fmt::format(R"(,"{}":{})", name,
                       nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

std::string feature(const MapLine& line, const Remark& remark) {
    std::vector<std::string> points;
    for (const Geodetic& place : line.places)
        points.push_back(fmt::format("[{:.9f},{:.9f},{:.4f}]", place.longitude, place.latitude, place.height));
    const std::string utc =
        line.end_utc.empty() ? "" : fmt::format(R"("start_utc":"{}","end_utc":"{}",)", line.start_utc, line.end_utc);
    // Without an id of the feature's own, GDAL takes the track's for it, which must then be unique.
    const std::string number = line.number == 0 ? "" : fmt::format(R"(,"id":{})", line.number);
    return fmt::format(R"({{"type":"Feature","properties":{{"id":{},"start":{:.6f},"end":{:.6f},{})"
                       R"("length":{:.3f},"speed":{:.3f},"error":{:.4f},"times":[{:.6f}]{}{}}},)"
                       R"("geometry":{{"type":"LineString","coordinates":[{}]}}{}}})",
                       line.id, line.times_s.front(), line.times_s.back(), utc, line.length_m, line.speed, line.error_m,
                       fmt::join(line.times_s, ","), property("label", remark.label), property("note", remark.note),
                       fmt::join(points, ","), number);
}

}  // namespace

MapFormat geojson_format(const std::map<int, Remark>& remarks) {
    return {head, ",\n", foot, [remarks](const MapLine& line) {
                return feature(line, remarks.contains(line.id) ? remarks.at(line.id) : Remark{});
            }};
}

bool is_geojson_of_tracks(std::string_view start) {
    if (!start.starts_with(head)) return false;
    const std::string_view rest = start.substr(std::string_view(head).size());
    return rest == foot || (rest.starts_with(R"({"type":"Feature","properties":{"id":)") &&
                            rest.find(R"(,"times":[)") != std::string_view::npos);
}

}  // namespace vs
