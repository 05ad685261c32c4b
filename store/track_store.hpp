#pragma once

#include <functional>

#include "core/geometry/geodesy.hpp"
#include "store/file/sqlite.hpp"
#include "store/stored.hpp"

namespace vs {

struct Scene;

/// Which tracks to list, and in what order.
struct TrackQuery {
    struct Range {
        double low = -INFINITY, high = INFINITY;
        bool operator==(const Range&) const = default;
    };
    enum class Order : std::uint8_t {
        id,
        start,
        duration,
        height,
        speed,
        span,
        cameras,
        error,
        nearest,
        label,
        verdict
    };

    Range time_s, height_m;  ///< Some of the track lies within these.
    Range speed, span_m;     ///< A span that is not known is 0.
    /// Only those that came within `within_m` of it. Order::nearest is by this zone, or without one by any.
    std::optional<std::string> zone;
    double within_m = 0;
    std::optional<std::string> label;  ///< Empty for those that have none.
    std::optional<Judgement> verdict;
    bool with_rejected = true;
    Order order = Order::id;
    bool is_descending = false;

    /// Whether it asks for more than an order, and to leave the rejected out.
    [[nodiscard]] bool narrows() const {
        return *this != TrackQuery{.with_rejected = with_rejected, .order = order, .is_descending = is_descending};
    }
    bool operator==(const TrackQuery&) const = default;
};

/// The results of a night or of one recording, in one SQLite file. This reads them, also while a StoreWriter adds to
/// them, and Reviews changes them through it. It is for one thread at a time; each thread may open its own. Every call
/// may throw an Error that names the file.
class TrackStore {
public:
    struct Counts {
        std::int64_t tracks = 0, points = 0;  ///< Both with the rejected.
        std::int64_t kept = 0, rejected = 0;
    };

    /// The file must be a store.
    explicit TrackStore(const Path& file);

    [[nodiscard]] const Path& file() const { return database_.file(); }
    /// It differs whenever anything has changed, by whomever. It is cheap enough for every frame.
    std::uint64_t version();
    /// While the result lives, all calls see the store as it was at one instant.
    [[nodiscard]] sql::Transaction snapshot() { return {database_, sql::Transaction::Kind::read}; }

    /// The latest, as if its file lay beside the store. A live camera's address has lost its secrets, and does not
    /// open.
    Scene scene();
    /// The latest too, without the rounding of a text.
    std::optional<GeoSite> site();
    /// The Unix time of time 0, where it is known.
    std::optional<double> utc_zero_s();
    Completeness completeness();
    /// Where the footage ends, once an analysis has got there.
    std::optional<double> known_end_s();
    /// What tells the rig and the settings of its analysis from any other; empty for none, or for a mixture.
    std::string method();
    /// In order of time.
    std::vector<Effort> effort();
    Counts counts();
    /// Those in use, in alphabetical order.
    std::vector<std::string> labels();
    /// Those for which the approaches and events hold.
    std::vector<Zone> zones();
    /// Those among them that were drawn in the store itself. They stay, whatever zones a scene brings.
    std::vector<Zone> own_zones();
    enum class ZonesOf : std::uint8_t { scene, store };
    /// Finds them anew for other zones, which takes seconds for millions of points. A writer does so by itself.
    void set_zones(const std::vector<Zone>& zones, ZonesOf whose = ZonesOf::scene);
    /// In order, as they were at that time. A live run may have had other cameras than the latest scene.
    std::vector<std::string> camera_names(double time_s);

    /// Their ids.
    std::vector<int> find(const TrackQuery& query);
    /// The same with their times, which is several times faster than for_each_track().
    std::vector<TrackLife> lives(const TrackQuery& query);
    std::optional<StoredTrack> track(int id);
    // These four are in order of time.
    std::vector<TrackPoint> points(int id);
    std::vector<StoredSpot> sightings(int id);
    std::vector<Crop> crops(int id);
    std::vector<ZoneEvent> events(int id);
    std::vector<Approach> approaches(int id);

    // These go through a whole store in flat memory. `take` may read it too.
    void for_each_track(const TrackQuery& query, const std::function<void(const StoredTrack&)>& take);
    enum class PointOrder : std::uint8_t {
        any,   ///< Several times faster. A track's own are nearly always in order of time.
        time,  ///< As `process` writes them.
    };
    void for_each_point(const TrackQuery& query, PointOrder order, const std::function<void(const StoredPoint&)>& take);
    /// In order of time.
    void for_each_event(bool with_rejected, const std::function<void(const ZoneEvent&)>& take);
    void for_each_approach(bool with_rejected, const std::function<void(const Approach&)>& take);

    /// For the other parts of store/.
    [[nodiscard]] sql::Database& database() { return database_; }

private:
    /// `before` and `after` stand around the rest of a SELECT of those tracks.
    sql::Rows among(std::string_view before, const TrackQuery& query, std::string_view after);
    sql::Rows select(std::string_view columns, const TrackQuery& query);

    sql::Database database_;
};

/// A scene's zones, and after them those of a store's own whose names are free.
std::vector<Zone> with_own_zones(std::vector<Zone> zones, std::span<const Zone> own);

}  // namespace vs
