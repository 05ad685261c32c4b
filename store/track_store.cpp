#include "store/track_store.hpp"

#include <algorithm>
#include <cstring>

#include "core/base/error.hpp"
#include "scene/scene.hpp"
#include "store/file/schema.hpp"
#include "store/file/track_table.hpp"

namespace vs {
namespace {

/// Its value is whether the rejected are wanted.
constexpr const char* if_wanted = "(? OR id NOT IN (SELECT id FROM track WHERE verdict = 2))";

ZoneEvent read_event(sql::Rows& rows) {
    return {rows.real(), rows.number(), rows.text(),
            rows.text() == "enter" ? ZoneEvent::Kind::enter : ZoneEvent::Kind::leave, rows.whole() != 0};
}

Approach read_approach(sql::Rows& rows) {
    return {rows.number(), rows.text(), rows.real(), rows.real()};
}

}  // namespace

TrackStore::TrackStore(const Path& file) : database_(open_store(file)) {}

std::uint64_t TrackStore::version() {
    return static_cast<std::uint64_t>(database_.value("PRAGMA data_version").value_or(0) +
                                      database_.value("SELECT total_changes()").value_or(0));
}

Scene TrackStore::scene() {
    sql::Rows rows = database_.query("SELECT text FROM scene ORDER BY rowid DESC LIMIT 1");
    Scene scene = parse_scene(rows.next() ? rows.text() : "", file(), {}, IfEmpty::allow);
    scene.zones = zones();
    return scene;
}

std::optional<GeoSite> TrackStore::site() {
    sql::Rows rows = database_.query("SELECT * FROM site");
    if (!rows.next()) return std::nullopt;
    return GeoSite{{rows.real(), rows.real(), rows.real()}, static_cast<Heights>(rows.number())};
}

std::optional<double> TrackStore::utc_zero_s() {
    return fact(database_, "utc_zero");
}

std::vector<Effort> TrackStore::effort() {
    std::vector<Effort> all;
    for (sql::Rows rows = database_.query("SELECT * FROM effort ORDER BY end"); rows.next();)
        all.push_back({rows.real(), rows.real(), rows.number(), rows.number(), rows.whole() != 0});
    return all;
}

Completeness TrackStore::completeness() {
    const sql::Transaction instant = snapshot();
    Completeness completeness{.is_live = fact(database_, "live") == 1};
    completeness.start_s = completeness.reached_s = fact(database_, "start").value_or(0);
    const double slack_s = 0.75 * fact(database_, "period").value_or(0) + same_moment_s;
    double last_s = completeness.start_s;
    for (sql::Rows rows = database_.query("SELECT start, end FROM effort ORDER BY end"); rows.next();) {
        const double start_s = rows.real();
        last_s = rows.real();
        completeness.analysed_s += last_s - start_s;
        if (start_s < completeness.reached_s + slack_s) completeness.reached_s = last_s;
    }
    // Until the footage has been read to its end, that is an estimate.
    const std::optional<double> end_s = known_end_s();
    completeness.end_s = std::max(last_s, end_s.value_or(fact(database_, "expected_end").value_or(last_s)));
    completeness.is_partial = !completeness.is_live && (!end_s || completeness.reached_s < *end_s - slack_s);
    return completeness;
}

std::optional<double> TrackStore::known_end_s() {
    return fact(database_, "end");
}

std::string TrackStore::method() {
    sql::Rows rows = database_.query("SELECT value FROM fact WHERE name = 'method'");
    return rows.next() ? rows.text() : "";
}

TrackStore::Counts TrackStore::counts() {
    sql::Rows rows = database_.query("SELECT count(*), sum(points), sum(verdict = 1), sum(verdict = 2) FROM track");
    rows.next();
    return {rows.whole(), rows.whole(), rows.whole(), rows.whole()};
}

std::vector<std::string> TrackStore::labels() {
    std::vector<std::string> all;
    for (sql::Rows rows =
             database_.query("SELECT DISTINCT label FROM track WHERE label != '' ORDER BY label COLLATE NOCASE");
         rows.next();)
        all.push_back(rows.text());
    return all;
}

std::vector<Zone> TrackStore::zones() {
    return read_zones(database_);
}

std::vector<Zone> TrackStore::own_zones() {
    return read_own_zones(database_);
}

std::vector<Zone> with_own_zones(std::vector<Zone> zones, std::span<const Zone> own) {
    for (const Zone& zone : own) {
        if (zones.size() < max_zones && std::ranges::count(zones, zone.name, &Zone::name) == 0) zones.push_back(zone);
    }
    return zones;
}

void TrackStore::set_zones(const std::vector<Zone>& zones, ZonesOf whose) {
    constexpr std::int64_t points_a_turn = 100'000;
    for (bool is_left = true; is_left;) {
        sql::Transaction change(database_, sql::Transaction::Kind::write);
        TrackTable table(database_);
        whose == ZonesOf::store ? table.draw_zones(zones) : table.set_zones(with_own_zones(zones, own_zones()));
        is_left = table.catch_up(points_a_turn);
        change.commit();
    }
}

std::vector<std::string> TrackStore::camera_names(double time_s) {
    std::vector<std::string> names;
    sql::Rows rows = database_.query(
        "SELECT camera, name FROM rig WHERE rowid >= ifnull((SELECT rowid FROM rig WHERE camera = 0 AND time <= ? "
        "ORDER BY rowid DESC LIMIT 1), 0) ORDER BY rowid",
        time_s);
    while (rows.next() && rows.whole() == std::ssize(names)) names.push_back(rows.text());
    return names;
}

sql::Rows TrackStore::among(std::string_view before, const TrackQuery& query, std::string_view after) {
    return database_.query(
        fmt::format("{} FROM track NOT INDEXED WHERE end >= ?1 AND start <= ?2 AND height_max >= ?3 AND "
                    "height_min <= ?4 AND speed BETWEEN ?5 AND ?6 AND span BETWEEN ?7 AND ?8 AND "
                    "(?11 IS NULL OR label = ?11) AND (?12 IS NULL OR verdict = ?12) AND (?13 OR verdict != 2) AND "
                    "(?9 IS NULL OR id IN (SELECT id FROM approach WHERE zone = ?9 AND distance <= ?10)) {}",
                    before, after),
        query.time_s.low, query.time_s.high, query.height_m.low, query.height_m.high, query.speed.low, query.speed.high,
        query.span_m.low, query.span_m.high, query.zone, query.within_m, query.label, query.verdict,
        query.with_rejected);
}

sql::Rows TrackStore::select(std::string_view columns, const TrackQuery& query) {
    constexpr auto orders = std::to_array<const char*>(
        {"id", "start", "end - start", "height_mean", "speed", "span", "cameras", "error",
         "(SELECT min(distance) FROM approach WHERE approach.id = track.id AND (?9 IS NULL OR zone = ?9))",
         "label COLLATE NOCASE", "verdict"});
    return among(fmt::format("SELECT {}", columns), query,
                 fmt::format("ORDER BY {} {}, id", orders.at(static_cast<std::size_t>(query.order)),
                             query.is_descending ? "DESC" : ""));
}

std::vector<int> TrackStore::find(const TrackQuery& query) {
    std::vector<int> ids;
    for (sql::Rows rows = select("id", query); rows.next();) ids.push_back(rows.number());
    return ids;
}

std::vector<TrackLife> TrackStore::lives(const TrackQuery& query) {
    std::vector<TrackLife> all;
    for (sql::Rows rows = select("id, start, end, verdict", query); rows.next();)
        all.push_back({rows.number(), rows.real(), rows.real(), static_cast<Judgement>(rows.number())});
    return all;
}

std::optional<StoredTrack> TrackStore::track(int id) {
    return read_track(database_, id);
}

std::vector<TrackPoint> TrackStore::points(int id) {
    std::vector<TrackPoint> all;
    for (const StoredPoint& stored : read_points(database_, id)) all.push_back(stored.point);
    return all;
}

std::vector<StoredSpot> TrackStore::sightings(int id) {
    std::vector<StoredSpot> all;
    sql::Rows rows = database_.query(
        "SELECT time, exposed, u, v, radius, contrast, shade, camera FROM observation WHERE id = ? ORDER BY time, "
        "camera",
        id);
    while (rows.next()) {
        all.push_back({id,
                       rows.real(),
                       {.time_s = rows.real(),
                        .pixel = glm::vec2{rows.single(), rows.single()},
                        .radius_px = rows.single(),
                        .contrast = rows.single(),
                        .shade = rows.single(),
                        .camera = static_cast<std::uint8_t>(rows.number())}});
    }
    return all;
}

std::vector<Crop> TrackStore::crops(int id) {
    std::vector<Crop> all;
    sql::Rows rows = database_.query(
        "SELECT time, camera, x, y, step, low, high, pixels FROM crop WHERE id = ? ORDER BY time, camera", id);
    while (rows.next()) {
        Crop crop{id,
                  rows.real(),
                  rows.number(),
                  glm::ivec2{rows.number(), rows.number()},
                  rows.number(),
                  rows.single(),
                  rows.single()};
        const std::span<const std::byte> pixels = rows.bytes();
        if (pixels.size() != crop.pixels.size())
            throw Error("{}: a picture of track {} is damaged", file().string(), id);
        std::memcpy(crop.pixels.data(), pixels.data(), pixels.size());
        all.push_back(crop);
    }
    return all;
}

std::vector<ZoneEvent> TrackStore::events(int id) {
    std::vector<ZoneEvent> all;
    sql::Rows rows =
        database_.query("SELECT time, id, zone, kind, lost FROM event WHERE id = ? ORDER BY time, rowid", id);
    while (rows.next()) all.push_back(read_event(rows));
    return all;
}

std::vector<Approach> TrackStore::approaches(int id) {
    std::vector<Approach> all;
    for (sql::Rows rows = database_.query("SELECT id, zone, distance, time FROM approach WHERE id = ?", id);
         rows.next();)
        all.push_back(read_approach(rows));
    return all;
}

void TrackStore::for_each_track(const TrackQuery& query, const std::function<void(const StoredTrack&)>& take) {
    for (sql::Rows rows = select(track_columns, query); rows.next();) take(read_track(rows));
}

void TrackStore::for_each_point(const TrackQuery& query, PointOrder order,
                                const std::function<void(const StoredPoint&)>& take) {
    const std::string head = fmt::format("SELECT {} FROM point WHERE ", point_columns);
    const std::string tail = order == PointOrder::time ? " ORDER BY time, rowid" : " ORDER BY rowid";
    // Nearly all points are read faster in the table's order than track by track.
    sql::Rows rows = query.narrows() ? among(head + "id IN (SELECT id", query, ")" + tail)
                                     : database_.query(head + if_wanted + tail, query.with_rejected);
    while (rows.next()) take(read_point(rows));
}

void TrackStore::for_each_event(bool with_rejected, const std::function<void(const ZoneEvent&)>& take) {
    const std::string query =
        fmt::format("SELECT time, id, zone, kind, lost FROM event WHERE {} ORDER BY time, rowid", if_wanted);
    for (sql::Rows rows = database_.query(query, with_rejected); rows.next();) take(read_event(rows));
}

void TrackStore::for_each_approach(bool with_rejected, const std::function<void(const Approach&)>& take) {
    const std::string query = fmt::format("SELECT id, zone, distance, time FROM approach WHERE {}", if_wanted);
    for (sql::Rows rows = database_.query(query, with_rejected); rows.next();) take(read_approach(rows));
}

}  // namespace vs
