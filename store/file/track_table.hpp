// The rows of `track`, `approach` and `event`, which all follow from a track's points and the zones.
#pragma once

#include "store/file/sqlite.hpp"
#include "store/stored.hpp"

namespace vs {

inline constexpr std::string_view track_columns =
    "id, start, end, length, speed, height_min, height_max, span, wingbeat, error, points, height_mean, cameras, "
    "x0, y0, z0, x1, y1, z1, utc_zero, verdict, label, note";
inline constexpr std::string_view point_columns =
    "time, id, x, y, z, vx, vy, vz, seen_by, score, error, span, wingbeat, utc_zero";

// From a row with those columns.
StoredTrack read_track(sql::Rows& rows);
StoredPoint read_point(sql::Rows& rows);

std::optional<StoredTrack> read_track(sql::Database& database, int id);
/// In order of time.
std::vector<StoredPoint> read_points(sql::Database& database, int id);
std::vector<Zone> read_zones(sql::Database& database);
std::vector<Zone> read_own_zones(sql::Database& database);

/// It lives within one transaction.
class TrackTable {
public:
    explicit TrackTable(sql::Database& database);

    /// After these points were added to `point`. A new track takes the writer's further points with its id.
    void extend(int id, std::span<const StoredPoint> points);
    /// After any other change of its points. Without points, it goes.
    void refresh(int id);
    /// Gives the points of a track from `from_s` on to another, with their evidence, and with those yet to come.
    void move(int from, double from_s, int to);
    void remove(int id);

    /// The tracks so far are out of date until catch_up() has been through them.
    void set_zones(const std::vector<Zone>& zones);
    /// The same, where those with new names become the store's own.
    void draw_zones(const std::vector<Zone>& zones);
    /// Works for about so many points, and returns whether any track is left.
    bool catch_up(std::int64_t points);

private:
    void write(StoredTrack track, std::span<const StoredPoint> points);

    sql::Database& database_;
    std::vector<Zone> zones_;
    int zones_version_;
};

}  // namespace vs
