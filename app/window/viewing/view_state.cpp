#include "app/window/viewing/view_state.hpp"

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
    std::erase(preferences_.closed_sections, title);
}

bool ViewState::is_planning() const {
    return tab() == Tab::plan && !editor_.scene().cameras.empty();
}

void ViewState::look_through(std::optional<std::size_t> camera) {
    navigation_.look_through(camera);
    if (camera) {
        editor_.select(*camera);
    } else {
        tool_ = Tool::none;
    }
}

void ViewState::frame_all() {
    look_through(std::nullopt);
    navigation_.keep_framed(true);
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
