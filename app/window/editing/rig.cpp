#include "app/window/editing/rig.hpp"

#include <algorithm>

#include <imgui.h>

#include "app/window/controls/file_dialog.hpp"
#include "app/window/controls/notices.hpp"
#include "app/window/editing/scene_editor.hpp"
#include "app/window/editing/scene_files.hpp"
#include "app/window/preferences.hpp"
#include "app/window/viewing/player_state.hpp"
#include "app/window/viewing/view_state.hpp"
#include "calibrate/plan/planner.hpp"
#include "core/base/error.hpp"
#include "core/settings.hpp"
#include "demo/demo.hpp"
#include "scene/address.hpp"
#include "scene/calibrated.hpp"
#include "scene/points.hpp"
#include "scene/saved_view.hpp"

namespace vs {
namespace {

bool has_camera(const Scene& scene, const std::string& name) {
    return std::ranges::count(scene.cameras, name, &SceneCamera::name) > 0;
}

bool is_live_source(const std::string& chosen) {
    return is_live(SceneCamera{.source = {chosen}});
}

void add_cameras(SceneEditor& editor, ViewState& view, Notices& notices, int count, const std::string& chosen_source) {
    notices.attempt([&] {
        Document next = editor.document();
        for (int added = 0; added < count; ++added) append_camera(next.scene, chosen_source);
        const std::size_t first = next.scene.cameras.size() - static_cast<std::size_t>(count);
        editor.replace(std::move(next), first);
        view.navigation().keep_framed(true);
        if (view.tab() != Tab::cameras) view.open_tab(chosen_source.empty() ? Tab::plan : Tab::cameras);
    });
}

}  // namespace

std::string free_name(const Scene& scene, const std::string& wanted) {
    std::string name = wanted;
    for (int number = 2; has_camera(scene, name); ++number) name = fmt::format("{}-{}", wanted, number);
    return name;
}

std::string as_source(const Scene& scene, const std::string& chosen) {
    if (is_live_source(chosen)) return chosen;
    // Relative where it can be, so that a folder with the scene and its videos can be moved.
    std::error_code ignored;
    const Path path = absolute(Path(chosen), ignored).lexically_normal();
    const Path near = proximate(path.parent_path(), scene.resolve("."), ignored) / path.filename();
    const bool is_outside = *near.begin() == ".." && !scene.file.empty();
    return (is_outside ? path : near.lexically_normal()).string();
}

void give_source(const Scene& scene, SceneCamera& camera, const std::string& chosen) {
    camera.source.clear();
    camera.frame_numbers.clear();
    if (!has_depth(camera)) camera.timestamps.clear();  // they were those of the old footage
    if (chosen.empty()) return;
    camera.source.push_back(as_source(scene, chosen));
    // A size that was only planned gives way to the real one. Points have none, so they keep the one that is shown.
    Calibration& lens = camera.calibration;
    if (lens.intrinsics || lens.skew != 0) return;
    lens.resolution = gives_points(camera) ? std::optional(nominal_size(lens)) : std::nullopt;
}

void append_camera(Scene& scene, const std::string& chosen_source) {
    if (scene.cameras.size() >= max_cameras) throw Error("a scene holds at most {} cameras", max_cameras);
    std::vector<Pose> poses;
    for (const Camera& other : placed_cameras(scene)) poses.push_back(other.pose);
    SceneCamera camera{.pose = next_pose(poses, scene.grid())};
    if (!scene.cameras.empty()) {
        const SceneCamera& last = scene.cameras.back();
        camera.by_location = last.by_location;
        // A planned lens is likely to be bought again. Nothing says what lens has filmed a source.
        if (!last.calibration.intrinsics && chosen_source.empty()) {
            camera.calibration = {.resolution = last.calibration.resolution,
                                  .fov_deg = last.calibration.fov_deg,
                                  .kind = last.calibration.kind};
        }
    }
    if (!is_live_source(chosen_source)) {
        const Path path(chosen_source);
        camera.name = (path.has_filename() ? path : path.parent_path()).stem().string();
    }
    for (std::size_t number = scene.cameras.size() + 1; camera.name.empty(); ++number) {
        if (!has_camera(scene, fmt::format("cam{}", number))) camera.name = fmt::format("cam{}", number);
    }
    camera.name = free_name(scene, camera.name);
    give_source(scene, camera, chosen_source);
    if (!chosen_source.empty()) forget_pose(camera);
    // The volume of a new scene stays open, so that it is saved as such and fitted once the cameras are found.
    if (!chosen_source.empty() && scene.is_empty() && scene.text.empty() && scene.terrain.source.empty()) {
        scene.volume_is_open.fill(true);
        fit_volume_to_cameras(scene);
    }
    scene.cameras.push_back(std::move(camera));
}

Scene scene_of_videos(std::span<const std::string> videos, std::span<const std::string> overrides) {
    Scene scene = blank_scene();
    for (const std::string& video : videos) append_camera(scene, video);
    if (overrides.empty()) return scene;
    scene = parse_scene(with_text(scene, PoseForm::as_written).text, {}, overrides);
    scene.text.clear();  // only the demo has a text and no file
    return scene;
}

void forget_pose(SceneCamera& camera) {
    camera.pose = {{}, rotation_of(Aim{})};
    camera.has_position = camera.has_aim = camera.by_location = false;
    camera.position_error_m = camera.aim_error_deg = std::nullopt;
}

std::size_t count_unplaced(const Scene& scene) {
    return static_cast<std::size_t>(std::ranges::count_if(
        scene.cameras, [](const SceneCamera& camera) { return !camera.source.empty() && !is_placed(camera); }));
}

bool awaits_placing(const Scene& scene) {
    return count_unplaced(scene) > 0 && std::ranges::count_if(scene.cameras, is_placed) < 2 && scene.clouds.empty();
}

std::vector<std::string> drop_missing_sources(Scene& scene) {
    std::vector<std::string> missing;
    for (SceneCamera& camera : scene.cameras) {
        if (camera.source.empty() || is_address(camera.source[0]) || is_live(camera) ||
            camera.source[0].starts_with(demo_source_prefix))
            continue;
        const Path path = scene.resolve(camera.source[0]);
        const bool is_pattern = path.filename().string().find_first_of("*?[") != std::string::npos;
        std::error_code ignored;
        if (exists(is_pattern ? path.parent_path() / "." : path, ignored)) continue;
        missing.push_back(fmt::format("{}: there is no {}.", camera.name, path.string()));
        camera.source.clear();
    }
    return missing;
}

void move_site(Scene& scene, std::span<Landmark> landmarks, const GeoSite& to) {
    for (Landmark& landmark : landmarks) {
        const auto camera = std::ranges::find(scene.cameras, landmark.camera, &SceneCamera::name);
        if (scene.site && camera != scene.cameras.end() && camera->by_location)
            landmark.position = to.to_world(scene.site->to_geodetic(landmark.position));
    }
    scene.set_site(to);
}

void add_camera(SceneEditor& editor, ViewState& view, Notices& notices, const std::string& chosen_source) {
    add_cameras(editor, view, notices, 1, chosen_source);
}

void add_ring(SceneEditor& editor, ViewState& view, Notices& notices, int count) {
    add_cameras(editor, view, notices, count, {});
}

void ask_for_videos(Workspace& work) {
    work.dialog.ask({"Choose a video for each new camera", work.files.folder() / "", "", false,
                     [&work](const Path& file) { add_camera(work.editor, work.view, work.notices, file.string()); },
                     FileDialog::Choice::files});
}

void remove_camera(SceneEditor& editor, Notices& notices) {
    if (editor.is_waiting() || editor.scene().cameras.empty()) return;
    Document next = editor.document();
    const auto camera = next.scene.cameras.begin() + static_cast<std::ptrdiff_t>(editor.selected());
    notices.note(fmt::format("Removed {}. Ctrl+Z brings it back.", camera->name));
    std::erase_if(next.landmarks, [&](const Landmark& landmark) { return landmark.camera == camera->name; });
    next.scene.cameras.erase(camera);
    editor.replace(std::move(next), editor.selected());
}

void rename_camera(SceneEditor& editor, Notices& notices, std::string name) {
    name.erase(name.find_last_not_of(' ') + 1);
    name.erase(0, name.find_first_not_of(' '));
    std::string& old = editor.scene().cameras[editor.selected()].name;
    if (name.empty() || name == old) return;
    if (has_camera(editor.scene(), name)) return notices.warn(fmt::format("Another camera is named \"{}\".", name));
    for (Landmark& landmark : editor.landmarks()) {
        if (landmark.camera == old) landmark.camera = name;
    }
    for (SavedView& view : editor.scene().views) {
        if (view.through == old) view.through = name;
        if (view.layout.camera == old) view.layout.camera = name;
    }
    old = name;
}

bool is_planned(const SceneCamera& camera) {
    return camera.is_enabled && is_placed(camera);
}

void update_plan(Workspace& work) {
    const PlanSettings settings =
        plan_settings(work.editor.scene(), {work.preferences.target_m, work.preferences.sigma_px});
    Scene planned = work.editor.scene();
    std::vector<Camera> cameras;
    for (std::size_t index = 0; index < planned.cameras.size(); ++index) {
        if (is_planned(planned.cameras[index])) cameras.push_back(work.editor.cameras()[index]);
    }
    std::erase_if(planned.cameras, std::not_fn(is_planned));
    work.planner.update(planned, cameras, settings, ImGui::IsAnyItemActive(), work.latest.moment().terrain.sights);
}

void fit_volume(Workspace& work) {
    update_plan(work);
    const std::optional<Grid> grid = work.planner.plan().fit();
    if (!grid) return work.notices.warn("No two cameras look at the same place, so there is nothing to fit.");
    Settings& settings = *work.editor.scene().settings;
    settings.grid = *grid;
    settings.targets.keeps_to_volume = false;
    work.view.navigation().keep_framed(true);
}

}  // namespace vs
