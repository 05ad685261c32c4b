#include "io/export/csv.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"

namespace vs {
namespace {

std::string head_of(const TracksOptions& options) {
    return fmt::format("{}{}{}\n", tracks_columns, options.site ? ",latitude,longitude,height" : "",
                       options.has_utc ? ",utc" : "");
}

}  // namespace

std::string csv_text(std::string_view text) {
    const std::size_t first = text.find_first_not_of(" \t\r\n");
    const bool is_formula = first != std::string_view::npos && text.find_first_of("=+-@") == first;
    if (!is_formula && text.find_first_of(",;\"\t\r\n") == std::string_view::npos) return std::string(text);
    return fmt::format("\"{}{}\"", is_formula ? "'" : "", replaced(text, "\"", "\"\""));
}

DetectionsCsv::DetectionsCsv(const Path& path, bool is_live)
    : output_(open_text_output(path, {fmt::format("{}\n", detections_columns)}, is_live)) {}

void DetectionsCsv::add(double time_s, std::span<const Detection> detections) {
    for (const Detection& detection : detections) {
        fmt::memory_buffer row;
        fmt::format_to(std::back_inserter(row), "{:.6f},{:.4f},{:.4f},{:.4f},{},{:.5g}\n", time_s, detection.position.x,
                       detection.position.y, detection.position.z, detection.cameras.count(), detection.score);
        output_->add(std::string_view(row.data(), row.size()));
    }
}

TracksCsv::TracksCsv(const Path& path, const TracksOptions& options)
    : TracksWriter(open_text_output(path, {head_of(options)}, options.is_live)), options_(options) {}

void TracksCsv::add(const TrackPoint& point) {
    const glm::dvec3 at = point.position;
    const glm::dvec3 velocity = point.velocity;
    fmt::memory_buffer row;
    fmt::format_to(std::back_inserter(row), "{:.6f},{},{:.4f},{:.4f},{:.4f},{:.4f},{:.4f},{:.4f},{},{:.5g},{:.4g}",
                   point.time_s, point.id, at.x, at.y, at.z, velocity.x, velocity.y, velocity.z, point.cameras.count(),
                   point.score, point.error_m);
    if (options_.site) {
        const Geodetic place = options_.site->to_geodetic(at);
        fmt::format_to(std::back_inserter(row), ",{:.9f},{:.9f},{:.4f}", place.latitude, place.longitude, place.height);
    }
    if (options_.has_utc) fmt::format_to(std::back_inserter(row), ",{}", utc_of(point));
    row.push_back('\n');
    output().add(std::string_view(row.data(), row.size()));
}

}  // namespace vs
