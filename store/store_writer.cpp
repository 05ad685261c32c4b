#include "store/store_writer.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

#include <fmt/ranges.h>

#include "core/base/error.hpp"
#include "scene/address.hpp"
#include "scene/scene.hpp"
#include "store/file/schema.hpp"
#include "store/file/track_table.hpp"
#include "store/reviews.hpp"

namespace vs {
namespace {

constexpr auto writing = sql::Transaction::Kind::write;
/// Other work is done in turns of this size, so that tracks and reviews never wait long.
constexpr std::int64_t points_a_turn = 20'000;
constexpr int drops_a_turn = 100, crops_a_drop = 100;

template <class Item>
void move_to_end(std::vector<Item>& from, std::vector<Item>& to) {
    if (to.empty() && to.capacity() <= from.capacity()) return from.swap(to);
    to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
    from.clear();
}

/// Each item with its track's id, in order of that, and otherwise as they were.
template <class Item, class IdOf>
std::vector<std::pair<int, const Item*>> in_order_of(const std::vector<Item>& items, const IdOf& id_of) {
    std::unordered_map<int, std::vector<const Item*>> groups;
    for (const Item& item : items) groups[id_of(item)].push_back(&item);
    std::vector<int> ids;
    ids.reserve(groups.size());
    for (const auto& [id, group] : groups) ids.push_back(id);
    std::ranges::sort(ids);
    std::vector<std::pair<int, const Item*>> ordered;
    ordered.reserve(items.size());
    for (const int id : ids) {
        for (const Item* item : groups[id]) ordered.emplace_back(id, item);
    }
    return ordered;
}

/// Inserts many rows with each statement, as running one costs more than a row does.
class Inserter {
public:
    /// OR IGNORE also spares SQLite a journal for each statement.
    Inserter(std::string_view table, std::size_t columns) {
        const std::string row = fmt::format("({})", fmt::join(std::vector(columns, '?'), ","));
        for_one_ = fmt::format("INSERT OR IGNORE INTO {} VALUES {}", table, row);
        for_many_ = fmt::format("INSERT OR IGNORE INTO {} VALUES {}", table, fmt::join(std::vector(many, row), ","));
    }

    /// `bind` is given the statement and one item.
    template <class Items, class Bind>
    void run(sql::Database& database, const Items& items, const Bind& bind) const {
        for (std::size_t done = 0; done < items.size();) {
            const std::size_t end = done + (items.size() - done >= many ? many : 1);
            sql::Rows insert = database.query(end - done == many ? for_many_ : for_one_);
            for (; done < end; ++done) bind(insert, items[done]);
            insert.next();
        }
    }

private:
    static constexpr std::size_t many = 32;

    std::string for_one_, for_many_;
};

}  // namespace

void Batch::add(const Effort& next) {
    if (!effort.empty() && effort.back().goes_on_with(next))
        effort.back().end_s = next.end_s;
    else
        effort.push_back(next);
}

void Batch::take(Batch& later) {
    move_to_end(later.setups, setups);
    move_to_end(later.points, points);
    move_to_end(later.sightings, sightings);
    move_to_end(later.crops, crops);
    for (const Effort& next : later.effort) add(next);
    later.effort.clear();
}

std::size_t Batch::bytes() const {
    return std::span(points).size_bytes() + std::span(sightings).size_bytes() + std::span(crops).size_bytes();
}

std::string stored_text(const Scene& scene, const Path& file) {
    Scene stored = moved_scene(scene, file);
    stored.text.clear();
    for (SceneCamera& camera : stored.cameras) {
        for (std::vector<std::string>* list : {&camera.source, &camera.depth.source}) {
            for (std::string& source : *list)
                source = is_address(source) ? shown_address(source) : hide_passwords(source);
        }
    }
    return with_text(std::move(stored), PoseForm::matrix).text;
}

std::unique_ptr<StoreWriter> StoreWriter::open(const Path& file) {
    std::error_code error;
    const auto is_new = [&] { return !exists(file, error) || (is_regular_file(file, error) && is_empty(file, error)); };
    if (!is_new() && !is_store(file))
        throw Error("cannot write {}: what is there is not a store of tracks, or is damaged", file.string());
    std::unique_ptr<WriterLock> lock = WriterLock::take(file);
    if (!lock) return nullptr;
    if (is_new()) create_store(file);
    auto writer = std::make_unique<StoreWriter>(std::move(lock), file);
    // A write-protected file opens, and fails only here.
    set_fact(writer->store_.database(), "writer", "voxelscope");
    return writer;
}

std::string StoreWriter::objection(std::span<const std::string> footage) {
    sql::Database& database = store_.database();
    if (!database.value("SELECT 1 FROM effort UNION ALL SELECT 1 FROM track UNION ALL SELECT 1 FROM review")) return {};
    if (fact(database, "live") == 1) return footage.empty() ? "" : "it holds the results of live cameras";
    const bool is_same = std::ranges::any_of(footage, [&](const std::string& identity) {
        return database.value("SELECT 1 FROM footage WHERE identity = ?", identity).has_value();
    });
    return is_same ? "" : "it holds the results of other footage";
}

bool StoreWriter::was_asked_for() {
    return fact(store_.database(), "asked_for") == 1;
}

int StoreWriter::last_id() {
    sql::Database& database = store_.database();
    return std::max(vs::last_id(database), static_cast<int>(database.value("SELECT max(tail) FROM track").value_or(0)));
}

double StoreWriter::last_row_s() {
    return store_.database().value("SELECT max(end) FROM track").value_or(-INFINITY);
}

void StoreWriter::set_limit(std::int64_t bytes) {
    set_fact(store_.database(), "limit", bytes);
}

void StoreWriter::begin_live() {
    set_fact(store_.database(), "live", true);
}

void StoreWriter::begin(const AnalysisPlan& plan) {
    sql::Database& database = store_.database();
    sql::Transaction change(database, writing);
    const double from_s = plan.from_s - same_moment_s;
    const double to_s = plan.to_s - same_moment_s;
    std::vector<int> ids;
    for (sql::Rows rows = database.query("SELECT id FROM track WHERE end >= ? AND start < ?", from_s, to_s);
         rows.next();)
        ids.push_back(rows.number());
    TrackTable table(database);
    Reviews reviews(store_);
    for (const int id : ids) reviews.detach(id);
    for (const int id : ids) {
        // What lies outside the plan stays, and a track that goes right through it becomes two.
        const TrackSummary track = store_.track(id).value_or(StoredTrack{}).summary;
        if (track.end_s >= to_s) table.move(id, to_s, last_id() + 1);
        if (track.start_s >= from_s) {
            table.remove(id);
        } else {
            table.move(id, from_s, -1);
            table.remove(-1);
        }
    }
    database.run("UPDATE track SET tail = NULL");
    database.run(
        "INSERT INTO effort SELECT ?2, end, cameras, blinded, watched FROM effort WHERE start < ?2 AND end > ?2 + ?1",
        same_moment_s, plan.to_s);
    database.run("DELETE FROM effort WHERE start >= ? AND start < ?", from_s, to_s);
    database.run("UPDATE effort SET end = ?1 WHERE start < ?1 AND end > ?1", plan.from_s);
    for (const char* setups : {"scene", "rig"})
        database.run(fmt::format("DELETE FROM {} WHERE time >= ? AND time < ?", setups), from_s, to_s);

    const bool is_alone = !database.value("SELECT 1 FROM effort");
    if (is_alone) database.run("DELETE FROM fact WHERE name IN ('end', 'utc_zero')");
    set_fact(database, "method", is_alone || store_.method() == plan.method ? plan.method : "");
    set_fact(database, "asked_for", plan.is_asked_for);
    set_fact(database, "live", false);
    set_fact(database, "start", plan.start_s);
    set_fact(database, "expected_end", plan.expected_end_s);
    set_fact(database, "period", plan.period_s);
    for (const std::string& identity : plan.footage) database.run("INSERT OR IGNORE INTO footage VALUES (?)", identity);
    change.commit();
}

void StoreWriter::shape(bool has_utc) {
    sql::Database& database = store_.database();
    const int wanted = (site_ ? 1 : 0) + (has_utc ? 2 : 0);
    if (fact(database, "views").value_or(0) == wanted) return;
    shape_views(database, site_.has_value(), has_utc);
    set_fact(database, "views", wanted);
}

void StoreWriter::write_setup(const Batch::Setup& setup) {
    sql::Database& database = store_.database();
    const Scene& scene = *setup.scene;
    if (setup.is_new_scene) {
        std::string text;
        try {
            text = stored_text(scene, store_.file());
        } catch (const Error&) {
            // A scene that is being edited may not be fit to save, and no track may wait for that.
        }
        if (!text.empty()) database.run("INSERT INTO scene VALUES (?, ?)", setup.time_s, text);
        TrackTable(database).set_zones(with_own_zones(scene.zones, store_.own_zones()));
        site_ = scene.site;
        database.run("DELETE FROM site");
        if (site_)
            database.run("INSERT INTO site VALUES (?, ?, ?, ?)", site_->origin.latitude, site_->origin.longitude,
                         site_->origin.height, site_->heights);
    }
    if (setup.utc_zero_s && !store_.utc_zero_s()) set_fact(database, "utc_zero", *setup.utc_zero_s);
    shape(store_.utc_zero_s().has_value());
    for (std::size_t index = 0; index < setup.rig.cameras.size(); ++index) {
        const auto& [pose, lens] = setup.rig.cameras[index];
        const Aim aim = aim_of(pose.camera_from_world);
        database.run("INSERT INTO rig VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", setup.time_s,
                     setup.cause, index, scene.cameras[index].name, pose.position.x, pose.position.y, pose.position.z,
                     aim.heading, aim.tilt, aim.roll, lens.size.x, lens.size.y, lens.focal.x, lens.focal.y,
                     lens.centre.x, lens.centre.y, setup.rig.clocks[index].offset_s, setup.rig.clocks[index].readout_s);
    }
}

void StoreWriter::copy_rigs(TrackStore& other, double from_s, double to_s) {
    struct Row {
        double time_s = 0;
        std::string cause;
        int camera = 0;
        std::string name;
        std::array<double, 14> values{};
    };
    // From the last one before that time on.
    const auto rigs_of = [&](TrackStore& store) {
        std::vector<Row> all;
        for (sql::Rows rows = store.database().query(
                 "SELECT * FROM rig WHERE time < ?2 AND rowid >= ifnull((SELECT rowid FROM rig WHERE camera = 0 AND "
                 "time <= ?1 ORDER BY rowid DESC LIMIT 1), 0) ORDER BY rowid",
                 from_s, to_s);
             rows.next();) {
            all.push_back({rows.real(), rows.text(), rows.number(), rows.text()});
            for (double& value : all.back().values) value = rows.real();
        }
        return all;
    };
    const std::vector<Row> known = rigs_of(store_);
    std::vector<Row> news = rigs_of(other);
    const auto is_known = [](const Row& ours, const Row& theirs) { return ours.values == theirs.values; };
    const auto later =
        std::ranges::find_if(news, [&](const Row& row) { return row.time_s > from_s && row.cause != "scene"; });
    if (std::equal(known.begin(), known.end(), news.begin(), later, is_known)) news.erase(news.begin(), later);
    for (const Row& row : news) {
        sql::Rows insert = store_.database().query(
            "INSERT INTO rig VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            std::max(row.time_s, from_s), row.time_s > from_s && row.cause != "scene" ? row.cause : "cut", row.camera,
            row.name);
        for (const double value : row.values) insert.bind(value);
        insert.next();
    }
}

void StoreWriter::write_effort(const Effort& effort) {
    sql::Database& database = store_.database();
    if (database.run(
            "UPDATE effort SET end = ? WHERE end BETWEEN ? AND ? AND cameras = ? AND blinded = ? AND watched = ?",
            effort.end_s, effort.start_s - same_moment_s, effort.start_s + same_moment_s, effort.cameras,
            effort.blinded, effort.is_watched) == 0)
        database.run("INSERT INTO effort VALUES (?, ?, ?, ?, ?)", effort.start_s, effort.end_s, effort.cameras,
                     effort.blinded, effort.is_watched);
}

bool StoreWriter::write(const Batch& batch) {
    sql::Database& database = store_.database();
    sql::Transaction change(database, writing);
    for (const Batch::Setup& setup : batch.setups) write_setup(setup);
    // A review may have given a track's further points to another id.
    std::unordered_map<int, int> owners;
    const auto owner_of = [&](int id) {
        const auto [entry, is_new] = owners.try_emplace(id);
        if (is_new)
            entry->second = static_cast<int>(database.value("SELECT id FROM track WHERE tail = ?", id).value_or(id));
        return entry->second;
    };

    static const Inserter points("point", 18), spots("observation", 9);
    points.run(database, batch.points, [&](sql::Rows& insert, const StoredPoint& stored) {
        const TrackPoint& point = stored.point;
        const Geodetic place = site_ ? site_->to_geodetic(point.position) : Geodetic{};
        const auto if_placed = [&](double value) { return site_ ? std::optional(value) : std::nullopt; };
        insert.bind_all(owner_of(point.id), point.time_s, point.position.x, point.position.y, point.position.z,
                        point.velocity.x, point.velocity.y, point.velocity.z, point.cameras.count(), point.cameras,
                        point.score, point.error_m, point.span_m, point.wingbeat_hz, stored.utc_zero_s,
                        if_placed(place.latitude), if_placed(place.longitude), if_placed(place.height));
    });
    TrackTable table(database);
    std::vector<StoredPoint> of_track;
    const auto by_track =
        in_order_of(batch.points, [&](const StoredPoint& stored) { return owner_of(stored.point.id); });
    for (std::size_t at = 0; at < by_track.size(); ++at) {
        const auto [id, stored] = by_track[at];
        of_track.emplace_back(*stored).point.id = id;
        if (at + 1 < by_track.size() && by_track[at + 1].first == id) continue;
        table.extend(id, of_track);
        of_track.clear();
    }
    // In the order of the table, they are added faster.
    spots.run(database, in_order_of(batch.sightings, [&](const StoredSpot& stored) { return owner_of(stored.id); }),
              [](sql::Rows& insert, const auto& entry) {
                  const Observation& spot = entry.second->spot;
                  insert.bind_all(entry.first, entry.second->time_s, spot.camera, spot.time_s, spot.pixel.x,
                                  spot.pixel.y, spot.radius_px, spot.contrast, spot.shade);
              });
    for (const Crop& crop : batch.crops) {
        database.run("INSERT INTO crop VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", owner_of(crop.id), crop.time_s, crop.camera,
                     crop.corner.x, crop.corner.y, crop.step, crop.low, crop.high,
                     std::as_bytes(std::span(crop.pixels)));
    }
    for (const Effort& effort : batch.effort) write_effort(effort);
    const bool is_behind = table.catch_up(points_a_turn);
    const bool is_large = keep_to_limit();
    change.commit();
    return is_behind || is_large;
}

/// Returns whether more has to go.
bool StoreWriter::keep_to_limit() {
    sql::Database& database = store_.database();
    const auto pragma = [&](std::string_view query) { return database.value(query).value_or(0); };
    const double most_pages = fact(database, "limit").value_or(usual_limit_bytes) / pragma("PRAGMA page_size");
    int drops = 0;
    for (; drops < drops_a_turn && pragma("PRAGMA page_count") - pragma("PRAGMA freelist_count") > most_pages;
         ++drops) {
        if (database.run("DELETE FROM crop WHERE rowid IN (SELECT rowid FROM crop ORDER BY rowid LIMIT ?)",
                         crops_a_drop) == 0 &&
            database.run("DELETE FROM observation WHERE id = (SELECT min(id) FROM observation)") == 0)
            break;
    }
    if (pragma("PRAGMA page_count") > most_pages && pragma("PRAGMA freelist_count") > 0)
        database.execute("PRAGMA incremental_vacuum(1024)");
    return drops == drops_a_turn || (pragma("PRAGMA page_count") > most_pages && pragma("PRAGMA freelist_count") > 0);
}

void StoreWriter::finish(std::optional<double> end_s) {
    sql::Database& database = store_.database();
    if (fact(database, "live") == 1) return;
    sql::Transaction change(database, writing);
    if (end_s) set_fact(database, "end", *end_s);
    const std::optional<double> last_s = database.value("SELECT max(end) FROM effort");
    const bool has_end = fact(database, "end").value_or(INFINITY) <= last_s.value_or(-INFINITY) + same_moment_s;
    Reviews(store_).reattach(has_end ? INFINITY : last_s.value_or(-INFINITY));
    change.commit();
}

}  // namespace vs
