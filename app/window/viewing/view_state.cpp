#include "app/window/viewing/view_state.hpp"

#include <algorithm>

#include "app/window/editing/rig.hpp"
#include "app/window/editing/scene_editor.hpp"
#include "app/window/reviewing/selection.hpp"
#include "app/window/viewing/player_state.hpp"
#include "engine/shown_scene.hpp"

namespace vs {

void ViewState::take_opened(bool is_store) {
    const Moment& now = latest_.moment();
    const ShownScene shown = shown_scene(now, *now.scene);
    navigation_ = Navigation(shown);
    tool_ = Tool::none;
    brush_ = {};
    wall_ = {};
    has_new_track_ = false;
    if (!now.points.sensors.empty() || now.terrain.ground) open_tab(Tab::sensors);
    if (now.scene->is_only_volume()) open_tab(Tab::settings);
    if (count_unplaced(*now.scene) > 0) open_tab(Tab::cameras);
    if (shown.is_plan()) open_tab(Tab::plan);
    if (is_store) open_tab(Tab::tracks);
}

void ViewState::update() {
    if (navigation_.selected_track() != selection_.id()) navigation_.select_track(selection_.moment(), selection_.id());
}

void ViewState::show_section(Tab tab, const std::string& title) {
    open_tab(tab);
    layout().inspector = true;
    std::erase(preferences_.closed_sections, title);
}

bool ViewState::is_planning() const {
    return tab() == Tab::plan && !editor_.scene().cameras.empty();
}

bool ViewState::has_pictures() const {
    return latest_.has_sources() && !editor_.scene().cameras.empty();
}

std::optional<std::size_t> ViewState::alone() const {
    const std::vector<SceneCamera>& cameras = editor_.scene().cameras;
    const auto found = std::ranges::find(cameras, layout().camera, &SceneCamera::name);
    if (layout().camera.empty() || found == cameras.end()) return std::nullopt;
    return static_cast<std::size_t>(found - cameras.begin());
}

void ViewState::toggle_alone(std::size_t camera) {
    layout().camera = alone() == camera ? "" : editor_.scene().cameras[camera].name;
    editor_.select(camera);
}

void ViewState::show_signal(Signal signal) {
    layout().signal = signal;
    for (WallState::Picture& picture : wall_.pictures) picture.signal.reset();
}

void ViewState::toggle_camera(std::size_t camera) {
    if (middle() == Middle::pictures) return toggle_alone(camera);
    look_through(through() == camera ? std::nullopt : std::optional(camera));
}

void ViewState::look_through(std::optional<std::size_t> camera) {
    navigation_.look_through(camera);
    if (camera) {
        editor_.select(*camera);
        if (layout().middle == Middle::pictures) layout().middle = Middle::both;
    } else {
        tool_ = Tool::none;
    }
}

void ViewState::frame_all() {
    look_through(std::nullopt);
    navigation_.keep_framed(true);
    for (WallState::Picture& picture : wall_.pictures) picture.zoom = {};
}

void ViewState::select_track(int id) {
    selection_.select(id);
    navigation_.select_track(selection_.moment(), selection_.id());
    const TrackRecord* chosen = track();
    has_new_track_ = chosen != nullptr;
    if (chosen == nullptr) return;
    open_tab(Tab::tracks);
    // Also one that has ended on live cameras, and so cannot be followed.
    if (const std::optional<TrackPoint> point = chosen->at(selection_.cursor_s()))
        navigation_.orbit().target = point->position;
}

const TrackRecord* ViewState::track() const {
    return navigation_.track(selection_.moment());
}

void ViewState::toggle_painting() {
    if (editor_.scene().cameras.empty()) return;
    if (!through()) look_through(editor_.selected());
    tool_ = is_painting() ? Tool::none : Tool::brush;
}

void ViewState::toggle_marking() {
    const bool marks = !is_marking();
    if (marks) look_through(editor_.selected());
    tool_ = marks ? Tool::marker : Tool::none;
}

}  // namespace vs
