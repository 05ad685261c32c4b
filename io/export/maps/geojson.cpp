// RFC 7946, whose heights are above the WGS84 ellipsoid, as the scene's are.
#include <fmt/format.h>

#include "io/export/maps/map.hpp"

namespace vs {
namespace {

std::string feature(const MapLine& line) {
    std::vector<std::string> points;
    for (const Geodetic& place : line.places)
        points.push_back(fmt::format("[{:.9f},{:.9f},{:.4f}]", place.longitude, place.latitude, place.height));
    const std::string utc =
        line.end_utc.empty() ? "" : fmt::format(R"("start_utc":"{}","end_utc":"{}",)", line.start_utc, line.end_utc);
    return fmt::format(R"({{"type":"Feature","properties":{{"id":{},"start":{:.6f},"end":{:.6f},{})"
                       R"("length":{:.3f},"speed":{:.3f},"error":{:.4f},"times":[{:.6f}]}},)"
                       R"("geometry":{{"type":"LineString","coordinates":[{}]}}}})",
                       line.id, line.times_s.front(), line.times_s.back(), utc, line.length_m, line.speed, line.error_m,
                       fmt::join(line.times_s, ","), fmt::join(points, ","));
}

}  // namespace

MapFormat geojson_format() {
    return {"{\"type\":\"FeatureCollection\",\"features\":[\n", ",\n", "\n]}\n", feature};
}

}  // namespace vs
