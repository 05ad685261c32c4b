#include "app/cli/support/results.hpp"

#include <algorithm>
#include <utility>

#include "app/cli/support/terminal.hpp"
#include "app/cli/support/unattended.hpp"
#include "core/base/error.hpp"
#include "engine/known_rows.hpp"
#include "engine/sources/overwriting.hpp"
#include "engine/tools/save_volume.hpp"
#include "scene/address.hpp"

namespace vs {
namespace {

/// All but the observations.
std::vector<std::pair<Path, Output>> single_files(const ResultNames& names) {
    std::vector<std::pair<Path, Output>> files;
    for (const std::string& name : names.tracks) files.emplace_back(name, Output::tracks);
    for (const auto& [name, kind] : {std::pair(names.summary, Output::summary),
                                     {names.detections, Output::detections},
                                     {names.volume, Output::volume}}) {
        if (name) files.emplace_back(*name, kind);
    }
    return files;
}

}  // namespace

void ResultNames::check(const Scene& scene) const {
    std::vector<std::pair<Path, Output>> files = single_files(*this);
    if (observations) std::ranges::copy(ObservationsWriter::files_for(scene, *observations), std::back_inserter(files));
    if (store) files.emplace_back(*store, Output::store);
    std::vector<Path> taken;
    for (const auto& [file, kind] : files) {
        if (file == "/dev/null") continue;
        check_output(scene, file, kind);
        std::error_code ignored;
        const Path path = weakly_canonical(absolute(file == "-" ? Path("/dev/stdout") : file, ignored), ignored);
        if (std::ranges::count(taken, path) > 0) throw Error("cannot write two results to {}", file.string());
        taken.push_back(path);
    }
}

bool ResultNames::are_streamed() const {
    const auto is_stream = [](const std::optional<std::string>& name) {
        std::error_code ignored;
        return name && (name == "-" || is_other(Path(*name), ignored));
    };
    return broker || std::ranges::any_of(tracks, is_stream) || is_stream(summary) || is_stream(detections);
}

Results::Results(Engine& engine, ResultNames names, double from_s)
    : names_(std::move(names)), is_live_(vs::is_live(engine.scene())), from_s_(from_s - same_moment_s) {
    const Scene& scene = engine.scene();
    const bool is_live = is_live_, has_utc = is_live || engine.aligner().utc_zero_s();
    const TracksOptions options{.site = scene.site, .has_utc = has_utc, .is_live = is_live};
    if (names_.observations)
        observations_.emplace(scene, *names_.observations, ObservationsWriter::Options{is_live, has_utc, say});
    for (const std::string& file : names_.tracks) tracks_.push_back(open_tracks(file, options));
    if (names_.summary) summary_.emplace(*names_.summary, options);
    if (names_.detections) detections_.emplace(*names_.detections, is_live);
    if (names_.volume) volume_.emplace(*names_.volume);
    if (names_.broker) announcer_.emplace(engine, *names_.broker, is_live ? warn_with_time : warn, from_s);
    if (!is_live) return;
    // A live run writes in place, and one that is restarted must not wipe out the night.
    for (const auto& [file, kind] : single_files(names_)) set_aside(file, say);
    if (observations_) observations_->make_room();
}

void Results::add(const Moment& moment) {
    for (const auto& writer : tracks_) {
        if (moment.utc_zero_s) writer->set_utc_zero(*moment.utc_zero_s);
    }
    if (moment.utc_zero_s && summary_) summary_->set_utc_zero(*moment.utc_zero_s);
    if (observations_) observations_->add(moment);
    if (detections_) detections_->add(moment.time_s, moment.detections);
    if (announcer_) announcer_->add(moment);
    ++moments_;
    found_ += moment.detections.size();
    if (!is_live_) {
        for (const TrackPoint& point : moment.rows) add(point);
        if (summary_ && !moment.rows.empty()) summary_->reach(moment.rows.back().time_s, moment.period_s);
        if (announcer_) announcer_->reach(rows_known_until_s(moment));
        return;
    }
    // A live row waits for nothing, so a track is given from its confirmation.
    for (const TrackState& track : moment.tracks) {
        if (track.is_reported()) add(track.point);
    }
    if (announcer_) announcer_->reach(moment.time_s);
    if (summary_) summary_->reach(moment.time_s, moment.period_s);
}

void Results::add(const TrackPoint& point) {
    if (point.time_s < from_s_) return;
    const auto id = static_cast<std::size_t>(point.id);
    has_id_.resize(std::max(has_id_.size(), id + 1));
    has_id_[id] = true;
    for (const auto& writer : tracks_) writer->add(point);
    if (summary_) summary_->add(point);
    if (announcer_) announcer_->add(point);
}

void Results::flush(double now_s) {
    for (const auto& writer : tracks_) writer->flush(now_s);
    if (summary_) summary_->flush(now_s);
    if (announcer_) announcer_->flush();
    if (detections_) detections_->flush();
    if (observations_) observations_->flush();
    const bool misses = std::ranges::any_of(missed(), [](const auto& table) { return table.second > 0; });
    if (misses && !std::exchange(has_missed_, true))
        warn_with_time("the reader of the results has fallen behind; rows are left out whenever it does");
}

void Results::commit(const Engine& engine, Backend& backend) {
    if (!is_live_) {
        for (const TrackPoint& point : engine.waiting_rows()) add(point);
    }
    if (volume_ && names_.volume) save_volume(engine, backend, *volume_, *names_.volume);
    const auto finish = [&](auto& writer, const std::optional<std::string>& file, Output kind) {
        if (writer && file) is_live_ ? writer->commit() : commit_output(*writer, *file, kind, say);
    };
    finish(volume_, names_.volume, Output::volume);
    finish(detections_, names_.detections, Output::detections);
    finish(summary_, names_.summary, Output::summary);
    for (std::size_t index = 0; index < tracks_.size(); ++index)
        finish(tracks_[index], names_.tracks[index], Output::tracks);
    if (observations_) observations_->commit();
}

std::array<std::pair<const char*, std::uint64_t>, 3> Results::missed() const {
    std::uint64_t of_tracks = 0;
    for (const auto& writer : tracks_) of_tracks += writer->missed();
    return {{{"tracks", of_tracks},
             {"summary", summary_ ? summary_->missed() : 0},
             {"detections", detections_ ? detections_->missed() : 0}}};
}

void Results::sign_off() {
    if (announcer_) announcer_->finish([&] { return is_live_ || stop_requested(); });
}

void Results::warn_of_missed_rows() const {
    for (const auto& [table, rows] : missed()) {
        if (rows > 0) warn(fmt::format("the reader of the {} missed {} rows", table, rows));
    }
}

std::string Results::describe(double elapsed_s) const {
    const auto tracks = std::count(has_id_.begin(), has_id_.end(), true);
    return fmt::format("{} frames in {:.1f} s ({:.0f} a second), {}{} {}", moments_, elapsed_s,
                       static_cast<double>(moments_) / elapsed_s,
                       names_.detections ? fmt::format("{} detections, ", found_) : "", tracks,
                       tracks == 1 ? "track" : "tracks");
}

}  // namespace vs
