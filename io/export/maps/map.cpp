#include "io/export/maps/map.hpp"

#include <map>
#include <utility>

#include <glm/geometric.hpp>

namespace vs {
namespace {

/// Longer than any track coasts, and than a row is held back.
constexpr double ended_after_s = 2 * longest_row_wait_s;

class MapWriter : public TracksWriter {
public:
    MapWriter(const Path& path, const GeoSite& site, MapFormat format)
        : file_(path), site_(site), format_(std::move(format)) {
        write(format_.head);
    }

    void add(const TrackPoint& point) override {
        auto& [line, last] = open_[point.id];
        if (line.places.empty()) {
            line.id = point.id;
            last = point.position;
        }
        line.times_s.push_back(point.time_s);
        line.places.push_back(site_.to_geodetic(point.position));
        line.end_utc = utc_of(point);
        if (line.start_utc.empty()) line.start_utc = line.end_utc;
        const auto count = static_cast<double>(line.places.size());
        line.length_m += glm::distance(std::exchange(last, point.position), point.position);
        line.speed += (glm::length(point.velocity) - line.speed) / count;
        line.error_m += (point.error_m - line.error_m) / count;
    }

    void flush(double time_s) override { write_lines_before(time_s - ended_after_s); }
    void commit() override { write_lines_before(INFINITY); }

private:
    struct OpenLine {
        MapLine line;
        glm::dvec3 last;
    };

    void write(const std::string& text) {
        // More lines take the foot's place, and are longer than it.
        if (std::exchange(has_foot_, false)) file_.seek(length_);
        file_.write(text);
        length_ += static_cast<std::int64_t>(text.size());
    }

    void write_lines_before(double time_s) {
        const auto has_ended = [&](const auto& entry) { return entry.second.line.times_s.back() < time_s; };
        for (auto& entry : open_) {
            if (!has_ended(entry)) continue;
            MapLine& line = entry.second.line;
            if (line.places.size() == 1) {
                line.times_s.push_back(line.times_s[0]);
                line.places.push_back(line.places[0]);
            }
            write((std::exchange(has_lines_, true) ? format_.between : "") + format_.line(line));
        }
        std::erase_if(open_, has_ended);
        if (std::exchange(has_foot_, true)) return;
        file_.write(format_.foot);
        file_.commit();
    }

    OutputFile file_;
    GeoSite site_;
    MapFormat format_;
    std::map<int, OpenLine> open_;
    std::int64_t length_ = 0;  ///< Without the foot.
    bool has_lines_ = false, has_foot_ = false;
};

}  // namespace

std::unique_ptr<TracksWriter> open_map(const Path& path, const GeoSite& site, MapFormat format) {
    return std::make_unique<MapWriter>(path, site, std::move(format));
}

}  // namespace vs
