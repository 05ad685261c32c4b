#include "store/file/schema.hpp"

#include <unistd.h>

#include <cerrno>

#include "core/base/error.hpp"
#include "store/file/writer_lock.hpp"

namespace vs {
namespace {

constexpr int application_id = 0x76787363;  // "vxsc"

// A point's coordinates have no declared type, as REAL would lose the sign of a zero.
constexpr const char* tables = R"(
CREATE TABLE fact (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE footage (identity TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE scene (time REAL, text TEXT);
CREATE TABLE site (latitude REAL, longitude REAL, height REAL, heights INTEGER);
CREATE TABLE rig (time REAL, cause TEXT, camera INTEGER, name TEXT, x REAL, y REAL, z REAL, heading REAL, tilt REAL,
    roll REAL, width INTEGER, height INTEGER, fx REAL, fy REAL, cx REAL, cy REAL, time_offset REAL, readout REAL);
CREATE TABLE effort (start REAL, end REAL, cameras INTEGER, blinded INTEGER, watched INTEGER);
CREATE INDEX effort_by_end ON effort (end);

CREATE TABLE point (id INTEGER, time REAL, x, y, z, vx, vy, vz, cameras INTEGER, seen_by INTEGER, score REAL, error REAL,
    span REAL, wingbeat REAL, utc_zero REAL, latitude REAL, longitude REAL, height REAL);
CREATE INDEX point_by_track ON point (id);
CREATE TABLE observation (id INTEGER, time REAL, camera INTEGER, exposed REAL, u REAL, v REAL, radius REAL,
    contrast REAL, shade REAL, PRIMARY KEY (id, time, camera)) WITHOUT ROWID;
CREATE TABLE crop (id INTEGER, time REAL, camera INTEGER, x INTEGER, y INTEGER, step INTEGER, low REAL, high REAL,
    pixels BLOB);
CREATE INDEX crop_by_track ON crop (id);

-- What the points of each track come to. The writer's points with the id `tail` go on with it.
CREATE TABLE track (id INTEGER PRIMARY KEY, start REAL, end REAL, length REAL, speed REAL, height_min REAL,
    height_max REAL, span REAL, wingbeat REAL, error REAL, points INTEGER, height_mean REAL, cameras REAL,
    x0 REAL, y0 REAL, z0 REAL, x1 REAL, y1 REAL, z1 REAL, utc_zero REAL, zones INTEGER, tail INTEGER,
    verdict INTEGER DEFAULT 0, label TEXT DEFAULT '', note TEXT DEFAULT '');
CREATE INDEX track_by_tail ON track (tail);
CREATE INDEX track_by_end ON track (end);
CREATE INDEX track_by_zones ON track (zones);
CREATE TABLE zone (name TEXT, shape BLOB);
CREATE TABLE approach (id INTEGER, zone TEXT, distance REAL, time REAL, inside INTEGER, PRIMARY KEY (id, zone))
    WITHOUT ROWID;
CREATE TABLE event (id INTEGER, time REAL, zone TEXT, kind TEXT, lost INTEGER);
CREATE INDEX event_by_track ON event (id);

-- `path` and `other_path` say where the tracks were, so that a new analysis can find them again.
CREATE TABLE review (number INTEGER PRIMARY KEY, kind INTEGER, verdict INTEGER, text TEXT, time REAL, path BLOB,
    other_path BLOB, applied INTEGER);
-- The tracks that a review has changed, as they were before.
CREATE TABLE reviewed (number INTEGER, id INTEGER, start REAL, verdict INTEGER, label TEXT, note TEXT);
CREATE INDEX reviewed_by_number ON reviewed (number);
CREATE INDEX reviewed_by_track ON reviewed (id);

CREATE VIEW events AS SELECT time, id, zone, kind FROM event ORDER BY time, rowid;
CREATE VIEW approaches AS SELECT id, zone, distance, time FROM approach;
CREATE VIEW watched AS SELECT start, end, cameras, blinded, watched FROM effort ORDER BY end;
CREATE VIEW observations AS SELECT exposed AS time, id, camera, u, v, radius, contrast, shade FROM observation;
CREATE VIEW rigs AS SELECT * FROM rig;
CREATE VIEW scenes AS SELECT * FROM scene;
)";

}  // namespace

bool is_store(const Path& file) {
    std::error_code ignored;
    if (!is_regular_file(file, ignored)) return false;
    try {
        return sql::Database(file, sql::Database::Access::unchanging).value("PRAGMA application_id") == application_id;
    } catch (const Error&) {
        // While its log is being copied into it, the file alone may not add up.
        return exists(side_file(file, "-wal"), ignored);
    }
}

void shape_views(sql::Database& database, bool has_site, bool has_utc) {
    const auto utc_of = [&](const char* time) {
        return has_utc ? fmt::format(", strftime('%Y-%m-%dT%H:%M:%fZ', utc_zero + {}, 'unixepoch') AS utc", time) : "";
    };
    database.execute(fmt::format(R"(
DROP VIEW IF EXISTS points;
DROP VIEW IF EXISTS tracks;
CREATE VIEW points AS SELECT time, id, x, y, z, vx, vy, vz, cameras, score, error{}{} FROM point;
CREATE VIEW tracks AS SELECT id, start, end, length, speed, height_min, height_max, nullif(span, 0) AS span,
    nullif(wingbeat, 0) AS wingbeat, error, points{},
    CASE verdict WHEN 1 THEN 'kept' WHEN 2 THEN 'rejected' ELSE '' END AS verdict, label, note FROM track;)",
                                 has_site ? ", latitude, longitude, height" : "", utc_of("time"), utc_of("start")));
}

void create_store(const Path& file) {
    const Path draft = side_file(file, "-new");
    std::error_code error;
    // The log of a store that was deleted would be played into the new one.
    for (const char* ending : {"-new", "-wal", "-shm"}) remove(side_file(file, ending), error);
    try {
        sql::Database database(draft, sql::Database::Access::create);
        // With the usual pages of 4 kB, a flock costs twice the time in the kernel.
        database.execute(
            fmt::format("PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA auto_vacuum = INCREMENTAL; BEGIN;"
                        "PRAGMA application_id = {}; PRAGMA user_version = {}; {}",
                        application_id, store_format, tables));
        shape_views(database, false, false);
        database.execute("COMMIT; PRAGMA journal_mode = WAL");
    } catch (const Error& fault) {
        remove(draft, error);
        throw Error("cannot write {}: {}", file.string(), fault.what());
    }
    rename(draft, side_file(file, ""), error);
    if (error) throw Error("cannot write {}: {}", file.string(), describe_errno(error.value()));
}

sql::Database open_store(const Path& file) {
    using Access = sql::Database::Access;
    if (access(file.c_str(), R_OK) != 0) throw Error("cannot open {}: {}", file.string(), describe_errno(errno));
    if (!is_store(file)) throw Error("{}: it is not a store of tracks, or it is damaged", file.string());
    std::error_code ignored;
    const Path log = side_file(file, "-wal");
    const bool is_sealed = access(log.parent_path().c_str(), W_OK) != 0 && !exists(log, ignored);
    sql::Database database(file, is_sealed ? Access::unchanging : Access::existing);
    if (const double format = database.value("PRAGMA user_version").value_or(0); format > store_format) {
        throw Error("{}: it is a store of format {}, and this voxelscope reads up to {}; use a later one",
                    file.string(), format, store_format);
    }
    database.execute("PRAGMA journal_size_limit = 16777216; PRAGMA cache_size = -8192");
    return database;
}

std::optional<double> fact(sql::Database& database, std::string_view name) {
    return database.value("SELECT value FROM fact WHERE name = ?", name);
}

int last_id(sql::Database& database) {
    // A track that was joined to another has no row, but an undo gives it its id back.
    const auto highest = [&](std::string_view query) { return database.value(query, first_spare_id).value_or(0); };
    return static_cast<int>(std::max(highest("SELECT max(id) FROM track WHERE id < ?"),
                                     highest("SELECT max(id) FROM reviewed WHERE id < ?")));
}

}  // namespace vs
