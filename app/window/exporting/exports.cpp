#include "app/window/exporting/exports.hpp"

#include <algorithm>
#include <utility>

#include "app/window/controls/file_dialog.hpp"
#include "app/window/controls/notices.hpp"
#include "app/window/controls/widgets.hpp"
#include "app/window/editing/scene_editor.hpp"
#include "app/window/editing/scene_files.hpp"
#include "app/window/viewing/player_state.hpp"
#include "engine/sources/overwriting.hpp"
#include "io/export/outputs.hpp"
#include "io/export/png.hpp"
#include "io/export/tracks.hpp"

namespace vs {
namespace {

void write_tracks(const Path& file, const Scene& scene, const Moment& now, const Warn& tell) {
    std::vector<const TrackPoint*> points;
    for (const TrackRecord& track : now.records) {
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

void Exports::ask_for_tracks(const std::string& extension) {
    const auto write = [this](const Path& file) {
        notices_.attempt([&] {
            check_output(editor_.scene(), file, Output::tracks);
            write_tracks(file, editor_.scene(), latest_.moment(), notices_.warner());
            notices_.note(
                fmt::format("Saved {} to {}", ui::count_of(latest_.moment().records.size(), "track"), file.string()));
        });
    };
    dialog_.ask({"Export the tracks", files_.folder() / ("tracks" + extension), extension, true, write});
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
