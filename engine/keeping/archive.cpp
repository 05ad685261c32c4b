#include "engine/keeping/archive.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "engine/keeping/analysis.hpp"
#include "engine/keeping/keeper.hpp"
#include "engine/keeping/store_choice.hpp"
#include "scene/address.hpp"

namespace vs {
namespace {

constexpr std::size_t batch_bytes = 8U << 20U;

/// Each stretch costs about 17 s of footage more than its length. The cuts depend on the footage alone, so that any
/// cluster gives the same tracks, and their number is a power of two, so that the usual ones share them evenly.
double usual_stretch_s(double length_s) {
    constexpr double shortest_s = 30, longest_s = 300;
    int count = 1;
    while (count < 4096 && (length_s / count > longest_s || (count < 8 && length_s / count >= 2 * shortest_s)))
        count *= 2;
    return std::max(length_s / count, shortest_s);
}

/// The ids in the store of the part's tracks that have rows from `from_s` to `to_s`.
std::map<int, int> copy_rows(TrackStore& part, StoreWriter& writer, double from_s, double to_s) {
    Seam seam(writer.store(), from_s, writer.last_id());
    std::map<int, int> ids;
    Batch batch;
    part.for_each_point({}, TrackStore::PointOrder::time, [&](const StoredPoint& stored) {
        const TrackPoint& row = stored.point;
        if (row.time_s < from_s) return seam.compare(row);
        if (row.time_s >= to_s) return;
        batch.points.emplace_back(stored).point.id = ids[row.id] = seam.stored_id(row);
        if (batch.bytes() > batch_bytes) writer.write(std::exchange(batch, {}));
    });
    writer.write(batch);
    return ids;
}

void copy_evidence(TrackStore& part, StoreWriter& writer, const std::map<int, int>& ids, double from_s, double to_s) {
    Batch batch;
    for (const auto& [id, stored_id] : ids) {
        for (const StoredSpot& spot : part.sightings(id)) {
            if (spot.time_s >= from_s && spot.time_s < to_s) batch.sightings.emplace_back(spot).id = stored_id;
        }
        for (const Crop& crop : part.crops(id)) {
            if (crop.time_s >= from_s && crop.time_s < to_s) batch.crops.emplace_back(crop).id = stored_id;
        }
        if (batch.bytes() > batch_bytes) writer.write(std::exchange(batch, {}));
    }
    writer.write(batch);
}

}  // namespace

Archive::Archive(Scene scene, const Path& store, const Options& options) {
    if (is_live(scene)) throw Error("{}: an archive is made of files, and it has live cameras", scene.title());
    for (const SceneCamera& camera : scene.cameras) {
        if (camera.is_enabled && !has_source(camera)) throw Error("{}: source is missing", scene.place(camera));
    }
    const BackendChoice choice = choose_backend({"cpu"});
    Engine engine(std::move(scene), *choice.backend, {.warn = options.warn, .needs_volume = false});
    plan_ = plan_of(engine);
    if (plan_.footage.empty()) throw Error("{}: it has no recording to analyse", engine.scene().title());
    signature_ = signature_of(engine);
    setup_ = {0, "scene", std::make_shared<Scene>(engine.scene()), true, engine.rig(), engine.aligner().utc_zero_s()};
    const double length_s = footage().to_s - footage().from_s;
    stretch_s_ = std::max(options.stretch_s.value_or(usual_stretch_s(length_s)), plan_.period_s);
    if (length_s / stretch_s_ > most_stretches)
        throw Error("{}: that would be more than {} stretches", engine.scene().title(), most_stretches);

    writer_ = open_named_store(store, plan_.footage);
    folder_ = side_file(store, "-parts");
    const Completeness before = writer_->store().completeness();
    if (!options.replaces && before.analysed_s > 0 && writer_->was_asked_for() &&
        writer_->store().method() != plan_.method) {
        throw Error(
            "cannot write {}: it holds an analysis with another rig or other settings; name another store, or "
            "pass replace=True",
            store.string());
    }
    const bool resumes = can_resume(*writer_, engine);
    if (resumes) plan_.from_s = before.reached_s;
    writer_->begin(plan_);
    if (resumes) writer_->store().set_zones(engine.scene().zones);
    find_waiting(options.warn);
    join_waiting();
}

Path Archive::file_of(Stretch stretch) const {
    return folder_ / fmt::format("{}_{}_{}.part", signature_, stretch.from_s, stretch.to_s);
}

void Archive::discard(const Path& part) const {
    std::error_code ignored;
    for (const char* ending : {"", "-wal", "-shm"}) remove(Path(part.string() + ending), ignored);
    remove(folder_, ignored);  // only if it is empty
}

void Archive::find_waiting(const Warn& warn) {
    std::vector<Path> parts;
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(folder_, ignored)) {
        if (entry.path().extension() == ".part") parts.push_back(entry.path());
    }
    for (const Path& part : parts) {
        const std::string name = part.stem().string();
        const std::vector<std::string_view> words = split(name, "_");
        if (words.size() != 3) continue;
        const Stretch stretch{number_in(words[1]).value_or(0), number_in(words[2]).value_or(INFINITY)};
        try {
            if (part == file_of(stretch)) {
                if (TrackStore(part).database().value("SELECT quick_check = 'ok' FROM pragma_quick_check") != 1)
                    throw Error("{}: it is damaged", part.string());
                waiting_.push_back(stretch);
                continue;
            }
        } catch (const Error& error) {
            warn(fmt::format("{}; that stretch is analysed again", error.what()));
        }
        discard(part);
    }
    std::ranges::sort(waiting_, {}, &Stretch::from_s);
}

std::vector<Stretch> Archive::missing() {
    const Completeness completeness = store().completeness();
    if (!completeness.is_partial) return {};
    // Cuts lie on moments, so that the rows' cuts, which are half a period earlier, lie between them.
    const auto cut_after = [&](double time_s) -> double {
        for (double count = std::floor((time_s - plan_.start_s) / stretch_s_);; ++count) {
            const double cut_s = plan_.start_s + std::round(count * stretch_s_ / plan_.period_s) * plan_.period_s;
            if (cut_s > footage().to_s - stretch_s_ / 4) return INFINITY;
            if (cut_s > time_s + plan_.period_s / 2) return cut_s;
        }
    };
    std::vector<Stretch> all;
    double from_s = completeness.reached_s;
    const auto cover = [&](double until_s) {
        while (from_s + same_moment_s < until_s) {
            all.push_back({from_s, std::min(cut_after(from_s), until_s)});
            from_s = all.back().to_s;
        }
    };
    for (const Stretch& done : waiting_) {
        cover(done.from_s);
        from_s = std::max(from_s, done.to_s);
    }
    cover(INFINITY);
    return all;
}

void Archive::take(Stretch stretch, std::string_view bytes) {
    std::error_code ignored;  // writing reports it
    create_directory(folder_, ignored);
    write_file(file_of(stretch), bytes);
    waiting_.insert(std::ranges::upper_bound(waiting_, stretch.from_s, {}, &Stretch::from_s), stretch);
    join_waiting();
}

void Archive::join_waiting() {
    for (; !waiting_.empty(); waiting_.erase(waiting_.begin())) {
        const Stretch next = waiting_.front();
        const Completeness completeness = store().completeness();
        if (completeness.is_partial && next.from_s > completeness.reached_s + same_moment_s) return;
        // Another analysis may have gone on in the store since this one stopped.
        if (completeness.is_partial && next.to_s > completeness.reached_s + same_moment_s) {
            TrackStore part(file_of(next));
            join(part, {completeness.reached_s, next.to_s});
        }
        discard(file_of(next));
    }
}

void Archive::join(TrackStore& part, Stretch stretch) {
    sql::Transaction change(store().database(), sql::Transaction::Kind::write);
    if (setup_.scene) {
        setup_.time_s = stretch.from_s;
        writer_->write({.setups = {setup_}});
    }
    const double from_s = std::max(stretch.from_s - plan_.period_s / 2, writer_->last_row_s() + same_moment_s);
    const double to_s = stretch.to_s - plan_.period_s / 2;
    copy_evidence(part, *writer_, copy_rows(part, *writer_, from_s, to_s), from_s, to_s);
    writer_->copy_rigs(part, stretch.from_s, stretch.to_s);

    Batch batch;
    for (Effort effort : part.effort()) {
        effort.start_s = std::max(effort.start_s, stretch.from_s);
        effort.end_s = std::min(effort.end_s, stretch.to_s);
        if (effort.end_s > effort.start_s) batch.add(effort);
    }
    while (writer_->write(batch)) batch = {};
    const std::optional<double> end_s = part.known_end_s();
    writer_->finish(end_s && *end_s < stretch.to_s + same_moment_s ? std::optional(std::max(*end_s, stretch.from_s))
                                                                   : std::nullopt);
    change.commit();
    setup_.scene.reset();
}

}  // namespace vs
