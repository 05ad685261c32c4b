#include "store/file/track_table.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include <fmt/format.h>

#include "store/file/schema.hpp"
#include "store/zone_watch.hpp"

namespace vs {
namespace {

constexpr auto tables_of_points = std::to_array<const char*>({"point", "observation", "crop"});
/// A zone's shape is its centre, radius, bottom and top, and then its corners.
constexpr std::size_t shape_head = 6;

/// The name of the fact that marks it as the store's own.
std::string own_mark(const Zone& zone) {
    return "own zone " + zone.name;
}

void add_point(StoredTrack& track, const StoredPoint& stored) {
    const TrackPoint& point = stored.point;
    if (track.summary.points == 0) {
        track.first = point.position;
        track.utc_zero_s = stored.utc_zero_s;
    }
    track.summary.add(point, track.last);
    const auto count = static_cast<double>(track.summary.points);
    track.height_mean_m += (point.position.z - track.height_mean_m) / count;
    track.cameras += (point.cameras.count() - track.cameras) / count;
    track.last = point.position;
}

}  // namespace

StoredTrack read_track(sql::Rows& rows) {
    return {{rows.number(), rows.real(), rows.real(), rows.real(), rows.real(), rows.real(), rows.real(), rows.real(),
             rows.real(), rows.real(), rows.whole()},
            rows.real(),
            rows.real(),
            glm::dvec3{rows.real(), rows.real(), rows.real()},
            glm::dvec3{rows.real(), rows.real(), rows.real()},
            rows.real_or_none(),
            static_cast<Judgement>(rows.number()),
            rows.text(),
            rows.text()};
}

StoredPoint read_point(sql::Rows& rows) {
    return {{rows.real(), rows.number(), glm::dvec3{rows.real(), rows.real(), rows.real()},
             glm::dvec3{rows.real(), rows.real(), rows.real()}, rows.cameras(), rows.single(), rows.single(),
             rows.single(), rows.single()},
            rows.real_or_none()};
}

std::optional<StoredTrack> read_track(sql::Database& database, int id) {
    static const std::string query = fmt::format("SELECT {} FROM track WHERE id = ?", track_columns);
    sql::Rows rows = database.query(query, id);
    return rows.next() ? std::optional(read_track(rows)) : std::nullopt;
}

std::vector<StoredPoint> read_points(sql::Database& database, int id) {
    static const std::string query = fmt::format("SELECT {} FROM point WHERE id = ?", point_columns);
    std::vector<StoredPoint> points;
    for (sql::Rows rows = database.query(query, id); rows.next();) points.push_back(read_point(rows));
    const auto time_of = [](const StoredPoint& stored) { return stored.point.time_s; };
    if (!std::ranges::is_sorted(points, {}, time_of)) std::ranges::sort(points, {}, time_of);
    return points;
}

std::vector<Zone> read_zones(sql::Database& database) {
    std::vector<Zone> zones;
    for (sql::Rows rows = database.query("SELECT name, shape FROM zone ORDER BY rowid"); rows.next();) {
        std::string name = rows.text();
        const std::span<const std::byte> bytes = rows.bytes();
        std::vector<double> shape(bytes.size() / sizeof(double));
        if (shape.size() < shape_head) continue;
        std::memcpy(shape.data(), bytes.data(), shape.size() * sizeof(double));
        zones.push_back({std::move(name), {shape[0], shape[1], shape[2]}, shape[3], {}, shape[4], shape[5]});
        for (std::size_t at = shape_head; at + 1 < shape.size(); at += 2)
            zones.back().polygon.emplace_back(shape[at], shape[at + 1]);
    }
    return zones;
}

std::vector<Zone> read_own_zones(sql::Database& database) {
    std::vector<Zone> zones = read_zones(database);
    std::erase_if(zones, [&](const Zone& zone) { return !fact(database, own_mark(zone)); });
    return zones;
}

TrackTable::TrackTable(sql::Database& database)
    : database_(database),
      zones_(read_zones(database)),
      zones_version_(static_cast<int>(fact(database, "zones").value_or(0))) {}

/// `track` is what the points before these come to.
void TrackTable::write(StoredTrack track, std::span<const StoredPoint> points) {
    const int id = points.front().point.id;
    const bool is_new = track.summary.points == 0;
    if (is_new) database_.run("DELETE FROM approach WHERE id = ?", id);
    if (is_new || !zones_.empty()) database_.run("DELETE FROM event WHERE id = ? AND (? OR lost)", id, is_new);

    const TrackPoint last{track.summary.end_s, id, track.last};
    std::vector<ZoneEvent> events;
    for (const Zone& zone : zones_) {
        Passage passage;
        if (sql::Rows rows =
                database_.query("SELECT distance, time, inside FROM approach WHERE id = ? AND zone = ?", id, zone.name);
            rows.next())
            passage = {rows.real(), rows.real(), rows.whole() != 0};
        const TrackPoint* before = is_new ? nullptr : &last;
        for (const StoredPoint& now : points)
            passage.follow(zone, std::exchange(before, &now.point), now.point, events);
        // It stands until the track goes on, so that the events are whole whenever the writer stops.
        if (passage.is_inside)
            events.push_back({points.back().point.time_s, id, zone.name, ZoneEvent::Kind::leave, true});
        database_.run("INSERT OR REPLACE INTO approach VALUES (?, ?, ?, ?, ?)", id, zone.name, passage.nearest_m,
                      passage.nearest_s, passage.is_inside);
    }
    for (const ZoneEvent& event : events)
        database_.run("INSERT INTO event VALUES (?, ?, ?, ?, ?)", id, event.time_s, event.zone, event.kind_name(),
                      event.is_lost);

    for (const StoredPoint& point : points) add_point(track, point);
    const TrackSummary& sum = track.summary;
    if (is_new) database_.run("INSERT OR IGNORE INTO track (id, tail) VALUES (?1, ?1)", id);
    database_.run(
        "UPDATE track SET start = ?, end = ?, length = ?, speed = ?, height_min = ?, height_max = ?, span = ?, "
        "wingbeat = ?, error = ?, points = ?, height_mean = ?, cameras = ?, x0 = ?, y0 = ?, z0 = ?, x1 = ?, y1 = ?, "
        "z1 = ?, utc_zero = ?, zones = ? WHERE id = ?",
        sum.start_s, sum.end_s, sum.length_m, sum.speed, sum.height_min_m, sum.height_max_m, sum.span_m,
        sum.wingbeat_hz, sum.error_m, sum.points, track.height_mean_m, track.cameras, track.first.x, track.first.y,
        track.first.z, track.last.x, track.last.y, track.last.z, track.utc_zero_s, zones_version_, id);
}

void TrackTable::extend(int id, std::span<const StoredPoint> points) {
    const std::optional<StoredTrack> track = read_track(database_, id);
    if (!track) return write({}, points);
    const bool goes_on = track->summary.end_s < points.front().point.time_s &&
                         database_.value("SELECT zones FROM track WHERE id = ?", id) == zones_version_;
    goes_on ? write(*track, points) : refresh(id);
}

void TrackTable::refresh(int id) {
    const std::vector<StoredPoint> points = read_points(database_, id);
    points.empty() ? remove(id) : write({}, points);
}

void TrackTable::move(int from, double from_s, int to) {
    for (const char* table : tables_of_points)
        database_.run(fmt::format("UPDATE OR REPLACE {} SET id = ? WHERE id = ? AND time >= ?", table), to, from,
                      from_s);
    refresh(to);
    database_.run("UPDATE track SET tail = (SELECT tail FROM track WHERE id = ?) WHERE id = ?", from, to);
    database_.run("UPDATE track SET tail = NULL WHERE id = ?", from);
    refresh(from);
}

void TrackTable::remove(int id) {
    for (const char* table : tables_of_points) database_.run(fmt::format("DELETE FROM {} WHERE id = ?", table), id);
    for (const char* table : {"track", "approach", "event"})
        database_.run(fmt::format("DELETE FROM {} WHERE id = ?", table), id);
}

void TrackTable::set_zones(const std::vector<Zone>& zones) {
    if (zones == zones_) return;
    database_.run("DELETE FROM zone");
    for (const Zone& zone : zones) {
        std::vector shape{zone.centre.x, zone.centre.y, zone.centre.z, zone.radius_m, zone.bottom_m, zone.top_m};
        for (const glm::dvec2 corner : zone.polygon) shape.insert(shape.end(), {corner.x, corner.y});
        database_.run("INSERT INTO zone VALUES (?, ?)", zone.name, std::as_bytes(std::span(shape)));
    }
    zones_ = zones;
    set_fact(database_, "zones", ++zones_version_);
}

void TrackTable::draw_zones(const std::vector<Zone>& zones) {
    for (const Zone& zone : zones) {
        if (std::ranges::count(zones_, zone.name, &Zone::name) == 0) set_fact(database_, own_mark(zone), true);
    }
    for (const Zone& zone : zones_) {
        if (std::ranges::count(zones, zone.name, &Zone::name) == 0)
            database_.run("DELETE FROM fact WHERE name = ?", own_mark(zone));
    }
    set_zones(zones);
}

bool TrackTable::catch_up(std::int64_t points) {
    constexpr std::int64_t points_a_track = 20;  // what its own rows cost
    for (;;) {
        const auto id = database_.value("SELECT id FROM track WHERE zones < ? LIMIT 1", zones_version_);
        if (!id || points <= 0) return id.has_value();
        points -=
            points_a_track + std::llround(database_.value("SELECT points FROM track WHERE id = ?", *id).value_or(0));
        refresh(static_cast<int>(*id));
    }
}

}  // namespace vs
