// The part of the workspace that opens, saves and exports.
#include <algorithm>

#include "app/window/rig.hpp"
#include "app/window/widgets.hpp"
#include "app/window/workspace.hpp"
#include "core/geometry/coverage.hpp"
#include "engine/load_scene.hpp"
#include "engine/sources/overwriting.hpp"
#include "io/calibration/landmark_file.hpp"
#include "io/export/save_scene.hpp"
#include "io/export/tracks.hpp"
#include "scene/address.hpp"

namespace vs {
namespace {

Path landmarks_beside(const Path& scene_file) {
    return scene_file.parent_path() / (scene_file.stem().string() + "-landmarks.csv");
}

void write_tracks(const Path& file, const Scene& scene, const Moment& now) {
    std::vector<const TrackPoint*> points;
    for (const TrackRecord& track : now.records) {
        for (const TrackPoint& point : track.points()) points.push_back(&point);
    }
    std::ranges::stable_sort(points, {}, &TrackPoint::time_s);
    const std::unique_ptr<TracksWriter> writer = open_tracks(file, {scene.site, now.utc_zero_s.has_value()});
    if (now.utc_zero_s) writer->set_utc_zero(*now.utc_zero_s);
    for (const TrackPoint* point : points) writer->add(*point);
    writer->commit();
}

/// Whether saving would lose what another program has written there since `text` was read.
bool has_changed(const Path& file, const std::string& text) {
    std::error_code ignored;
    try {
        return exists(file, ignored) && load_scene(file, {}, IfEmpty::allow).text != text;
    } catch (const Error&) {
        return true;
    }
}

}  // namespace

Scene blank_scene() {
    Scene scene = parse_scene("", {}, {}, IfEmpty::allow);
    scene.grid() = grid_for({});
    return scene;
}

Path Workspace::folder() const {
    std::error_code ignored;
    if (!scene.file.empty()) return absolute(scene.file, ignored).parent_path();
    // A new scene belongs with its videos.
    for (const SceneCamera& camera : scene.cameras) {
        if (!camera.source.empty() && !is_live(camera) && exists(scene.resolve(camera.source[0]), ignored))
            return weakly_canonical(scene.resolve(camera.source[0]), ignored).parent_path();
    }
    return std::filesystem::current_path(ignored);
}

std::string Workspace::stem() const {
    return scene.file.empty() ? (is_demo() ? "demo" : "scene") : scene.file.stem().string();
}

void Workspace::leave_scene(std::function<void()> work) {
    dialog.cancel();  // its answer would be about this scene
    if (is_modified() && !is_demo()) {
        question.reset();
        after_leaving = std::move(work);
    } else {
        work();
    }
}

void Workspace::start_new(Scene first) {
    leave_scene([this, first = std::move(first)] {
        player.open(first);
        tab = Tab::plan;
    });
}

void Workspace::open_checked(const Path& file) {
    Scene whole = load_scene(file, {}, IfEmpty::allow);
    Scene rest = whole;
    const std::vector<std::string> missing = drop_missing_sources(rest);
    if (missing.empty()) return player.open(std::move(whole));
    const auto draw = [this, rest, missing] {
        for (const std::string& line : std::span(missing).first(std::min<std::size_t>(missing.size(), 6)))
            ui::remark(icon::warning, theme::caution, line);
        ui::wrapped_text("Open the scene without them, and then drop the videos on the window.");
        const ui::Answer answer = ui::accept_or_cancel("Open");
        if (answer == ui::Answer::accept) player.open(rest);
        return answer != ui::Answer::none;
    };
    question = {"Sources are missing", draw};
}

void Workspace::open(const Path& file) {
    attempt([&] {
        // A faulty file is refused before anything is asked. It is read again in case it is saved to.
        load_scene(file, {}, IfEmpty::allow);
        leave_scene([this, file] { attempt([&] { open_checked(file); }); });
    });
}

void Workspace::ask_to_open() {
    dialog.ask({"Open a scene", folder() / "", ".toml", false, [this](const Path& file) { open(file); }});
}

void Workspace::load_landmarks(const Path& file) {
    std::vector<Landmark> loaded = read_landmarks(file, scene.site);
    for (const Landmark& landmark : loaded)
        with_context(file.string(), [&] { return scene.camera_named(landmark.camera); });
    std::erase_if(landmarks,
                  [&](const Landmark& old) { return std::ranges::count(loaded, old.camera, &Landmark::camera) > 0; });
    landmarks.insert(landmarks.end(), loaded.begin(), loaded.end());
}

void Workspace::open_own_landmarks() {
    landmarks.clear();
    landmarks_file_.clear();
    std::error_code ignored;
    const Path file = landmarks_beside(scene.file);
    if (scene.file.empty() || !exists(file, ignored)) return;
    try {
        load_landmarks(file);
        landmarks_file_ = file;
    } catch (const Error& error) {
        tell(Message::Kind::warning, error.what());
    }
}

void Workspace::save_own_landmarks(const Document& saving) {
    const Path file = landmarks_beside(saving.scene.file);
    std::error_code error;
    const bool is_ours = equivalent(file, landmarks_file_, error);
    if (is_ours ? saving.landmarks == saved_.landmarks : saving.landmarks.empty()) return;
    if (saving.landmarks.empty()) {
        if (!remove(file, error)) throw Error("cannot remove {}: {}", file.string(), describe_errno(error.value()));
        return;
    }
    if (!is_ours && exists(file, error)) {
        throw Error("the scene is saved but not its landmarks, as {} holds others. Move it, or choose another name",
                    file.string());
    }
    write_landmarks(file, saving.landmarks);
    landmarks_file_ = file;
}

void Workspace::write_scene(const Path& file, const std::function<void()>& then) {
    const bool written = attempt([&] {
        Document next = document();
        history.note(next);
        Scene sources = next.scene;
        sources.file = scene.resolve(".") / "";
        refuse_to_overwrite(sources, file);
        saved_.scene = next.scene = save_scene(next.scene, file);
        history.note_saved(next.scene);
        preferences.note_recent(file);
        replace(next, awaited_selection_.value_or(selected));
        save_own_landmarks(next);
        saved_.landmarks = next.landmarks;
    });
    if (!written) return;
    tell(Message::Kind::note, "Saved " + file.string());
    if (then) then();
}

void Workspace::save(bool rename, const std::function<void()>& then) {
    const auto write = [this, then](const Path& file) { write_scene(file, then); };
    if (rename || scene.file.empty()) {
        const Path name = scene.file.empty() ? "scene.toml" : scene.file.filename();
        return dialog.ask({"Save the scene", folder() / name, ".toml", true, write});
    }
    if (!has_changed(scene.file, saved_.scene.text)) return write(Path(scene.file));
    const auto draw = [write, file = scene.file] {
        ui::wrapped_text(fmt::format("Another program has changed {}, and saving would replace that. To keep both, "
                                     "cancel and save under another name.",
                                     file.filename().string()),
                         theme::text);
        const ui::Answer answer = ui::accept_or_cancel("Replace");
        if (answer == ui::Answer::accept) write(file);
        return answer != ui::Answer::none;
    };
    question = {"The file has changed", draw, 400};
}

void Workspace::ask_for_screenshot() {
    const std::string name = fmt::format("{}-{:.2f}s.png", stem(), moment->time_s);
    dialog.ask({"Save a screenshot", folder() / name, ".png", true, [this](const Path& file) { screenshot = file; }});
}

void Workspace::ask_to_export(const std::string& extension) {
    const auto write = [this](const Path& file) {
        attempt([&] {
            refuse_to_overwrite(scene, file);
            write_tracks(file, scene, *moment);
            tell(Message::Kind::note,
                 fmt::format("Saved {} to {}", ui::count_of(moment->records.size(), "track"), file.string()));
        });
    };
    dialog.ask({"Export the tracks", folder() / ("tracks" + extension), extension, true, write});
}

void Workspace::finish_video() {
    const std::unique_ptr<VideoExport> finished = std::move(video);
    if (attempt([&] { finished->commit(); })) tell(Message::Kind::note, "Saved " + finished->file().string());
}

}  // namespace vs
