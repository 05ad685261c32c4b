#include "app/window/editing/drop.hpp"

#include <algorithm>

#include "app/window/controls/file_dialog.hpp"
#include "app/window/controls/forms.hpp"
#include "app/window/controls/notices.hpp"
#include "app/window/editing/frame_rate.hpp"
#include "app/window/editing/importer.hpp"
#include "app/window/editing/rig.hpp"
#include "app/window/editing/scene_editor.hpp"
#include "app/window/editing/scene_files.hpp"
#include "app/window/exporting/exports.hpp"
#include "app/window/panels/sensors/sensors.hpp"
#include "app/window/preferences.hpp"
#include "app/window/viewing/view_state.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "engine/load_scene.hpp"
#include "engine/sources/open_source.hpp"
#include "io/cloud/cloud.hpp"
#include "io/csv/table.hpp"
#include "io/live/recording/replay.hpp"
#include "io/points/point_table.hpp"
#include "io/video/sources.hpp"
#include "io/volume/volume_file.hpp"
#include "scene/address.hpp"
#include "scene/points.hpp"
#include "store/file/schema.hpp"

namespace vs {
namespace {

bool has_extension(const Path& path, std::initializer_list<std::string_view> extensions) {
    return std::ranges::count(extensions, extension_of(path)) > 0;
}

/// A folder of several videos stands for them.
std::vector<std::string> sources_in(const std::string& path) {
    std::vector<std::string> videos;
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(path, ignored)) {
        if (!entry.path().filename().string().starts_with('.') &&
            has_extension(entry, {".mp4", ".m4v", ".mov", ".mkv", ".avi", ".mts", ".ts", ".webm", ".mpg"}))
            videos.push_back(entry.path().string());
    }
    return videos.size() > 1 && !is_recording(path) ? videos : std::vector{path};
}

/// Such as `process --tracks` and `--detections` write.
bool is_table_of_results(const Path& path) {
    constexpr std::size_t most_bytes = 64 << 20;
    try {
        const Table table(path, most_bytes, {"time", "x", "y", "z", "cameras"}, {}, TextParts::Count::many);
        return true;
    } catch (const Error&) {
        return false;
    }
}

/// Returns false for what can only be a source.
bool take_document(Workspace& work, const Path& path) {
    if (has_extension(path, {".db"}) || is_store(path)) {
        work.files.open(path);
        return true;
    }
    if (is_table(path) && is_table_of_results(path)) {
        throw Error(
            "{}: this is a table of results, which the window does not open. To review tracks, drop their "
            "store: the .db file beside the scene, or the one that `process --store` writes",
            path.string());
    }
    if (is_table(path) && point_timing_of(path) != PointTiming::none) return false;
    std::error_code ignored;
    std::optional<Error> as_scene;
    if (has_extension(path, {".toml"}) || exists(path / "scene.toml", ignored)) {
        try {
            load_scene(path, {}, IfEmpty::allow);
            work.files.open(path);
            return true;
        } catch (const Error& error) {
            as_scene = error;
        }
    }
    if (is_volume_file(path)) {
        work.files.open(path);
        return true;
    }
    if (offer_import(work, path)) return true;
    if (as_scene) throw Error(*as_scene);
    if (is_cloud_file(path)) {
        panels::add_cloud(work, path);
        return true;
    }
    if (!is_table(path)) return false;
    work.files.load_landmarks(path);
    work.view.show_section(Tab::align, "Landmarks");
    return true;
}

void take_sources(Workspace& work, std::vector<std::string> sources) {
    SceneEditor& editor = work.editor;
    Document next = editor.is_demo() ? Document{blank_scene()} : editor.document();
    std::vector<SceneCamera>& cameras = next.scene.cameras;
    std::size_t last = editor.selected();
    std::string told;
    const auto give = [&](std::size_t camera, const std::string& source) {
        give_source(next.scene, cameras[last = camera], source);
        told += fmt::format("{}{} shows {}", told.empty() ? "" : ", ", cameras[camera].name,
                            is_address(source) ? "a live stream" : Path(source).filename().string());
        if (const glm::ivec2 size = nominal_size(cameras[camera].calibration); gives_points(cameras[camera]))
            told += fmt::format(" in a picture of {} \u00D7 {}", size.x, size.y);
    };
    // To the cameras of their names first, then to those that have no source, and then to new ones.
    std::ranges::sort(sources, naturally_before);
    std::erase_if(sources, [&](const std::string& source) {
        const std::string stem = Path(source).stem().string();
        auto named = std::ranges::find(cameras, stem, &SceneCamera::name);
        if (named == cameras.end())
            named = std::ranges::find(cameras, lower_case(stem),
                                      [](const SceneCamera& one) { return lower_case(one.name); });
        if (named != cameras.end()) give(static_cast<std::size_t>(named - cameras.begin()), source);
        return named != cameras.end();
    });
    for (const std::string& source : sources) {
        const auto idle = std::ranges::find_if(cameras, [](const SceneCamera& one) { return one.source.empty(); });
        const bool is_for_selected = sources.size() == 1 && last < cameras.size() && cameras[last].source.empty();
        const auto camera = is_for_selected ? last : static_cast<std::size_t>(idle - cameras.begin());
        if (camera == cameras.size()) append_camera(next.scene, source);
        give(camera, source);
    }
    with_frame_rates(work, std::move(next), [&work, &editor, last, told](Document timed) {
        // A file that is no video is refused here, with the others, before anything is said to be done.
        for (const SceneCamera& camera : timed.scene.cameras) {
            const auto is_unchanged = [&](const SceneCamera& old) { return old.source == camera.source; };
            if (!camera.source.empty() && !is_live(camera) &&
                std::ranges::none_of(editor.scene().cameras, is_unchanged))
                open_source(timed.scene, camera, {});
        }
        if (count_unplaced(timed.scene) > 0 && work.view.tab() == Tab::plan) work.view.open_tab(Tab::cameras);
        editor.is_demo() ? work.files.start_new(std::move(timed.scene)) : editor.replace(std::move(timed), last);
        work.notices.note("Camera " + told + ".");
    });
}

}  // namespace

void take_dropped(Workspace& work, const std::vector<std::string>& paths) {
    if (work.forms.is_open() || work.files.is_asking() || work.exports.video() != nullptr || work.dialog.is_open())
        return work.notices.warn("Finish what is open, and then drop that again.");
    work.notices.attempt([&] {
        std::vector<std::string> sources;
        for (const std::string& path : paths) {
            if (is_address(path) || !take_document(work, path)) {
                std::ranges::move(sources_in(path), std::back_inserter(sources));
            } else if (paths.size() > 1) {
                return work.notices.warn(
                    fmt::format("Only {} was taken. Videos and points can be dropped together; drop all else singly.",
                                Path(path).filename().string()));
            }
        }
        if (!sources.empty()) take_sources(work, std::move(sources));
    });
}

}  // namespace vs
