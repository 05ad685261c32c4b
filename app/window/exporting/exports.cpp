#include "app/window/exporting/exports.hpp"

#include <algorithm>
#include <utility>

#include "app/window/controls/file_dialog.hpp"
#include "app/window/controls/notices.hpp"
#include "app/window/controls/widgets.hpp"
#include "app/window/editing/scene_editor.hpp"
#include "app/window/editing/scene_files.hpp"
#include "app/window/reviewing/selection.hpp"
#include "app/window/viewing/player_state.hpp"
#include "core/base/error.hpp"
#include "engine/sources/overwriting.hpp"
#include "engine/tools/export_clip.hpp"
#include "engine/tools/export_store.hpp"
#include "engine/tools/report.hpp"
#include "io/export/outputs.hpp"
#include "io/export/png.hpp"
#include "io/export/tracks.hpp"
#include "store/file/schema.hpp"
#include "store/record_query.hpp"

namespace vs {
namespace {

std::string describe_saved(std::size_t tracks, std::size_t all, bool is_filtered, const Path& file) {
    if (!is_filtered) return fmt::format("Saved {} to {}", ui::count_of(tracks, "track"), file.string());
    return fmt::format("Saved only the {} of {} that the filter lets through to {}", tracks, ui::count_of(all, "track"),
                       file.string());
}

/// `ids` are in order.
void write_tracks(const Path& file, const Scene& scene, const Moment& now, std::span<const int> ids, const Warn& tell) {
    std::vector<const TrackPoint*> points;
    for (const TrackRecord& track : now.records) {
        if (!std::ranges::binary_search(ids, track.id())) continue;
        for (const TrackPoint& point : track.points()) points.push_back(&point);
    }
    std::ranges::stable_sort(points, {}, &TrackPoint::time_s);
    const std::unique_ptr<TracksWriter> writer = open_tracks(file, {scene.site, now.utc_zero_s.has_value()});
    if (now.utc_zero_s) writer->set_utc_zero(*now.utc_zero_s);
    for (const TrackPoint* point : points) writer->add(*point);
    commit_output(*writer, file, Output::tracks, tell);
}

}  // namespace

void Exports::ask_for_screenshot() {
    const std::string name = fmt::format("{}-{:.2f}s.png", files_.stem(), latest_.moment().time_s);
    dialog_.ask({"Save a screenshot", files_.folder() / name, ".png", true,
                 [this](const Path& file) { next_screenshot_ = file; }});
}

void Exports::check(const Path& file, Output kind) const {
    if (job_.is_running()) throw Error("cannot write {} until the last export is done", file.string());
    if (is_store(file)) throw Error("cannot write {}: it is a store of tracks", file.string());
    check_output(editor_.scene(), file, kind);
}

std::string Exports::titled(const std::string& title) const {
    return list_.results_query().narrows() ? title + ", as filtered" : title;
}

void Exports::ask_from_store(const std::string& title, const std::string& name, Output kind, Write write) {
    if (list_.store() == nullptr) return;
    const auto work = [this, from = list_.store()->file(), query = list_.results_query(), write = std::move(write)](
                          const Path& file, const Job::Progress& progress) -> Job::Ending {
        TrackStore store(from);
        const sql::Transaction instant = store.snapshot();
        std::vector<std::string> warnings;
        const std::size_t written = write(
            store, query, file, [&](const std::string& text) { warnings.push_back(text); }, progress);
        const TrackStore::Counts counts = store.counts();
        std::string saved = describe_saved(written, static_cast<std::size_t>(counts.tracks), query.narrows(), file);
        if (counts.rejected > 0 && !query.narrows()) saved += fmt::format(", leaving out {} rejected", counts.rejected);
        return [this, warnings, saved, partial = describe_if_partial(store)] {
            for (const std::string& warning : warnings) notices_.warn(warning);
            partial.empty() ? notices_.note(saved) : notices_.warn(saved + ", but " + partial);
        };
    };
    const auto start = [this, kind, work](const Path& file) {
        if (notices_.attempt([&] { check(file, kind); }))
            job_.start([work, file](const Job::Progress& progress) { return work(file, progress); });
    };
    dialog_.ask({titled(title), files_.folder() / name, Path(name).extension().string(), true, start});
}

void Exports::ask_for_tracks(const std::string& extension) {
    if (list_.is_stored()) {
        return ask_from_store("Export the tracks", "tracks" + extension, Output::tracks,
                              [](TrackStore& store, const TrackQuery& query, const Path& file, const Tell& tell,
                                 const Job::Progress& progress) {
                                  double points = 0, done = 0;
                                  store.for_each_track(query, [&](const StoredTrack& track) {
                                      points += static_cast<double>(track.summary.points);
                                  });
                                  export_tracks(store, file, query, tell, [&] { progress(++done / points); });
                                  return store.find(query).size();
                              });
    }
    const auto write = [this](const Path& file) {
        notices_.attempt([&] {
            const Moment& now = latest_.moment();
            check(file, Output::tracks);
            const TrackQuery query = list_.results_query();
            const std::vector<int> ids = find_records(now.records, list_.zones(), query);
            write_tracks(file, editor_.scene(), now, ids, notices_.warner());
            notices_.warn(fmt::format("{}, but only from what has been played{}",
                                      describe_saved(ids.size(), now.records.size(), query.narrows(), file),
                                      list_.has_footage() ? ". Analyse all finds those of the whole recording" : ""));
        });
    };
    dialog_.ask({titled("Export the tracks"), files_.folder() / ("tracks" + extension), extension, true, write});
}

void Exports::ask_for_report() {
    const TimeScale scale = list_.time_scale();
    const TrackQuery::Range times = list_.query().time_s;
    ReportOptions options{.filter = list_.results_query()};
    options.utc_offset_h = scale.utc_offset_s(std::min(times.high, scale.end_s)) / 3600;
    if (std::isfinite(times.low)) options.from_s = times.low;
    if (std::isfinite(times.high)) options.to_s = times.high;
    ask_from_store("Write a report", "report.html", Output::report,
                   [options](TrackStore& store, const TrackQuery& /*query*/, const Path& file, const Tell& tell,
                             const Job::Progress& progress) {
                       const TrackStore::Counts counts = write_report(store, file, options, tell, progress);
                       return static_cast<std::size_t>(counts.tracks - counts.rejected);
                   });
}

void Exports::ask_for_summary() {
    ask_from_store("Export a row for each track", "summary.csv", Output::summary,
                   [](TrackStore& store, const TrackQuery& query, const Path& file, const Tell& tell,
                      const Job::Progress& /*progress*/) {
                       export_summary(store, file, query, tell);
                       return store.find(query).size();
                   });
}

void Exports::ask_for_events() {
    ask_from_store("Export the zones' events", "events.csv", Output::summary,
                   [](TrackStore& store, const TrackQuery& query, const Path& file, const Tell& tell,
                      const Job::Progress& /*progress*/) {
                       export_events(store, file, query, tell);
                       return store.find(query).size();
                   });
}

void Exports::ask_for_clip() {
    const auto start = [this, film = selection_.film()](const Path& file) {
        if (!notices_.attempt([&] { check(file, Output::video); })) return;
        job_.start([this, film, file](const Job::Progress& progress) -> Job::Ending {
            std::vector<std::string> warnings;
            export_clip(
                *film, file, [&](const std::string& text) { warnings.push_back(text); }, progress);
            return [this, warnings, file] {
                for (const std::string& warning : warnings) notices_.warn(warning);
                notices_.note("Saved " + file.string());
            };
        });
    };
    dialog_.ask(
        {"Export the film", files_.folder() / fmt::format("track-{}.mp4", selection_.id()), ".mp4", true, start});
}

void Exports::ask_for_video(const VideoExport::Request& request) {
    const auto start = [this, request](const Path& file) {
        notices_.attempt([&] {
            check_output(editor_.scene(), file, Output::video);
            VideoExport::Request named = request;
            named.file = file;
            video_ = std::make_unique<VideoExport>(named, player_, latest_.moment());
        });
    };
    dialog_.ask({"Export a video", files_.folder() / (files_.stem() + "-view.mp4"), ".mp4", true, start});
}

void Exports::finish_video() {
    const std::unique_ptr<VideoExport> finished = std::move(video_);
    if (notices_.attempt([&] { commit_output(*finished, finished->file(), Output::video, notices_.warner()); }))
        notices_.note("Saved " + finished->file().string());
}

void Exports::begin_frame(bool is_settled, Orbit& orbit) {
    job_.update(notices_);
    screenshot_ = std::exchange(next_screenshot_, std::nullopt);
    films_frame_ = video_ && video_->prepare(latest_.moment(), is_settled, orbit);
}

void Exports::end_frame(const std::function<Picture()>& read_view) {
    if (const std::optional<Path> path = std::exchange(screenshot_, std::nullopt)) {
        notices_.attempt([&] {
            check_output(editor_.scene(), *path, Output::screenshot);
            OutputFile file(*path);
            write_png(file, read_view());
            commit_output(file, *path, Output::screenshot, notices_.warner());
            notices_.note("Saved " + path->string());
        });
    }
    if (!films_frame_ || !video_) return;
    bool is_last = false;
    const Picture view = read_view();
    if (!notices_.attempt([&] { is_last = video_->add(view, latest_.moment()); })) video_.reset();
    if (is_last) finish_video();
}

}  // namespace vs
