// The keys, and the window that lists them.
#include "app/window/panels/shortcuts.hpp"

#include <algorithm>

#include <imgui_internal.h>

#include "app/window/controls/notices.hpp"
#include "app/window/editing/importer.hpp"
#include "app/window/editing/rig.hpp"
#include "app/window/editing/scene_editor.hpp"
#include "app/window/editing/scene_files.hpp"
#include "app/window/editing/zone_editor.hpp"
#include "app/window/exporting/exports.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/panels/tracks/tracks.hpp"
#include "app/window/panels/wall/tile.hpp"
#include "app/window/preferences.hpp"
#include "app/window/reviewing/overview.hpp"
#include "app/window/reviewing/reviewer.hpp"
#include "app/window/reviewing/track_list.hpp"
#include "app/window/timeline/timeline_state.hpp"
#include "app/window/viewing/named_views.hpp"
#include "app/window/viewing/player_state.hpp"
#include "app/window/viewing/view_state.hpp"
#include "engine/player.hpp"

namespace vs::panels {
namespace {

struct Shortcut {
    const char* keys;  ///< Null for another chord of the entry before.
    const char* effect;
    ImGuiKeyChord chord = 0;
    void (*act)(Workspace&) = nullptr;
    bool repeats = false;
};

void change_speed(Player& player, const PlayerState& latest, int steps) {
    const auto& speeds = Player::speeds;
    const auto index = std::find(speeds.begin(), speeds.end(), latest.status().speed) - speeds.begin() + steps;
    player.set_speed(speeds[static_cast<std::size_t>(std::clamp<std::ptrdiff_t>(index, 0, std::ssize(speeds) - 1))]);
}

void frame_all(Workspace& work) {
    work.view.frame_all();
}

void escape(Workspace& work) {
    if (work.zones.outline()) return work.zones.outline().reset();
    if (work.notices.dismiss_last() || work.view.put_tool_away()) return;
    if (work.view.middle() != Middle::view && work.view.wall().pick) return work.view.wall().pick.reset();
    if (work.view.middle() == Middle::pictures && work.view.alone()) return work.view.layout().camera.clear();
    work.view.through() ? work.view.look_through(std::nullopt) : work.view.select_track(0);
}

void next_middle(Workspace& work) {
    work.view.layout().middle =
        static_cast<Middle>((static_cast<std::size_t>(work.view.middle()) + 1) % middle_names.size());
}

void next_signal(Workspace& work) {
    const std::size_t next = static_cast<std::size_t>(work.view.layout().signal) + 1;
    if (work.view.middle() == Middle::view) work.view.layout().middle = Middle::both;
    work.view.show_signal(static_cast<Signal>(next < signals_of(work.editor.scene()).size() ? next : 0));
}

void toggle_panels(Workspace& work) {
    WindowLayout& layout = work.view.layout();
    layout.sources = layout.inspector = layout.timeline = !(layout.sources || layout.inspector || layout.timeline);
}

void type_time(Workspace& work) {
    if (!work.list.has_footage()) return;
    work.view.layout().timeline = true;
    work.timeline.ask_for_typing();
}

void undo(Workspace& work) {
    work.reviewer.is_latest() ? work.reviewer.undo() : work.editor.undo();
}

void next_track(Workspace& work) {
    work.zones.is_open = false;
    work.reviewer.step(true);
}

void previous_track(Workspace& work) {
    work.zones.is_open = false;
    work.reviewer.step(false);
}

void redo(Workspace& work) {
    work.reviewer.is_next() ? work.reviewer.redo() : work.editor.redo();
}

void enlarge(Workspace& work) {
    work.preferences.step_zoom(1);
}

void shrink(Workspace& work) {
    work.preferences.step_zoom(-1);
}

constexpr auto table = std::to_array<Shortcut>({
    {"Drag", "Orbit"},
    {"Right-drag, Shift+drag", "Pan"},
    {"Wheel", "Zoom towards the pointer"},
    {"Click", "Select a track, and follow it"},
    {"Double-click", "Centre on a detection, or look through a camera"},
    {"F", "Frame everything", ImGuiKey_F, frame_all},
    {"T", "Look from the top", ImGuiKey_T, [](Workspace& work) { look_as(work, axis_views()[0]); }},
    {"Y, Shift+Y", "Look from the front, or from the side", ImGuiKey_Y,
     [](Workspace& work) { look_as(work, axis_views()[1]); }},
    {nullptr, nullptr, ImGuiMod_Shift | ImGuiKey_Y, [](Workspace& work) { look_as(work, axis_views()[2]); }},
    {"R", "Reset the view", ImGuiKey_R, [](Workspace& work) { look_as(work, {}); }},
    {"Shift+P", "Pose the cameras and the volume by hand", ImGuiMod_Shift | ImGuiKey_P,
     [](Workspace& work) { work.view.posing().is_on = !work.view.posing().is_on; }},
    {"Shift+V", "Show or hide the volume", ImGuiMod_Shift | ImGuiKey_V,
     [](Workspace& work) { work.view.layers().volume = !work.view.layers().volume; }},
    {"1 to 9", "Look through a camera, or show its picture alone"},
    {"V", "Show the 3D view, the pictures, or both", ImGuiKey_V, next_middle},
    {"Q", "Show the pictures' next signal", ImGuiKey_Q, next_signal},
    {"H", "Hide or show the panels", ImGuiKey_H, toggle_panels},
    {"F11", "Full screen", ImGuiKey_F11,
     [](Workspace& work) { work.preferences.full_screen = !work.preferences.full_screen; }},
    {"Esc", "Dismiss a message; stop painting, marking, looking through or selecting", ImGuiKey_Escape, escape},
    {"M", "Show or hide motion on the pictures", ImGuiKey_M,
     [](Workspace& work) { work.view.layers().motion = !work.view.layers().motion; }},
    {"B", "Paint a camera's mask", ImGuiKey_B, [](Workspace& work) { work.view.toggle_painting(); }},
    {"E", "Switch between painting and erasing", ImGuiKey_E,
     [](Workspace& work) { work.view.brush().erases = work.view.brush().erases != work.view.is_painting(); }},
    {"Space", "Play or pause", ImGuiKey_Space,
     [](Workspace& work) { work.player.set_playing(!work.latest.status().playing); }},
    {"Left", "Back one frame", ImGuiKey_LeftArrow, [](Workspace& work) { work.player.step(-1); }, true},
    {"Right", "On one frame", ImGuiKey_RightArrow, [](Workspace& work) { work.player.step(1); }, true},
    {"Home", "Go to the start", ImGuiKey_Home, [](Workspace& work) { work.player.seek(work.latest.moment().start_s); }},
    {"Ctrl+G", "Type a time to go to", ImGuiMod_Ctrl | ImGuiKey_G, type_time},
    {"I, O", "Start or end the range at this time", ImGuiKey_I,
     [](Workspace& work) { work.timeline.mark_range(true); }},
    {nullptr, nullptr, ImGuiKey_O, [](Workspace& work) { work.timeline.mark_range(false); }},
    {"[", "Slower", ImGuiKey_LeftBracket, [](Workspace& work) { change_speed(work.player, work.latest, -1); }},
    {"]", "Faster", ImGuiKey_RightBracket, [](Workspace& work) { change_speed(work.player, work.latest, 1); }},
    {"L", "Loop", ImGuiKey_L, [](Workspace& work) { work.player.set_looping(!work.latest.status().looping); }},
    {"N, Down", "Go to the next track", ImGuiKey_N, next_track, true},
    {nullptr, nullptr, ImGuiKey_DownArrow, next_track, true},
    {"P, Up", "Go to the track before", ImGuiKey_P, previous_track, true},
    {nullptr, nullptr, ImGuiKey_UpArrow, previous_track, true},
    {"K", "Keep the track", ImGuiKey_K, [](Workspace& work) { work.reviewer.judge(Judgement::kept); }},
    {"X", "Reject it", ImGuiKey_X, [](Workspace& work) { work.reviewer.judge(Judgement::rejected); }},
    {"G", "Label it", ImGuiKey_G, ask_for_label},
    {"Shift+1 to Shift+9", "Give it a label that is in use"},
    {"C", "Write a note on it", ImGuiKey_C, ask_for_note},
    {"J", "Join it with another", ImGuiKey_J, ask_to_join},
    {"S", "Split it", ImGuiKey_S, [](Workspace& work) { work.reviewer.split(); }},
    {"U, Shift+U", "Undo or redo a review", ImGuiKey_U, [](Workspace& work) { work.reviewer.undo(); }},
    {nullptr, nullptr, ImGuiMod_Shift | ImGuiKey_U, [](Workspace& work) { work.reviewer.redo(); }},
    {"W", "Draw all tracks whole", ImGuiKey_W,
     [](Workspace& work) { work.overview.shows_paths = !work.overview.shows_paths; }},
    {"D", "Show their density", ImGuiKey_D,
     [](Workspace& work) { work.overview.shows_density = !work.overview.shows_density; }},
    {"Ctrl+Z", "Undo", ImGuiMod_Ctrl | ImGuiKey_Z, undo, true},
    {"Ctrl+Shift+Z, Ctrl+Y", "Redo", ImGuiMod_Ctrl | ImGuiMod_Shift | ImGuiKey_Z, redo, true},
    {nullptr, nullptr, ImGuiMod_Ctrl | ImGuiKey_Y, redo, true},
    {"A", "Add a camera", ImGuiKey_A, [](Workspace& work) { add_camera(work.editor, work.view, work.notices); }},
    {"Ctrl+N", "Start a new scene", ImGuiMod_Ctrl | ImGuiKey_N,
     [](Workspace& work) { work.files.start_new(blank_scene()); }},
    {"Ctrl+I", "Import a calibration", ImGuiMod_Ctrl | ImGuiKey_I, [](Workspace& work) { ask_to_import(work, false); }},
    {"Ctrl+O", "Open a scene or a store", ImGuiMod_Ctrl | ImGuiKey_O,
     [](Workspace& work) { work.files.ask_to_open(); }},
    {"Ctrl+S", "Save the scene", ImGuiMod_Ctrl | ImGuiKey_S, [](Workspace& work) { work.files.save(false); }},
    {"Ctrl+Shift+S", "Save it under another name", ImGuiMod_Ctrl | ImGuiMod_Shift | ImGuiKey_S,
     [](Workspace& work) { work.files.save(true); }},
    {"Ctrl+E", "Export the tracks", ImGuiMod_Ctrl | ImGuiKey_E,
     [](Workspace& work) { work.exports.ask_for_tracks(".csv"); }},
    {"F12", "Save a screenshot", ImGuiKey_F12, [](Workspace& work) { work.exports.ask_for_screenshot(); }},
    {"Shift+F12", "Export a video of the view", ImGuiMod_Shift | ImGuiKey_F12, ask_for_video},
    {"Ctrl+Plus, Ctrl+Minus", "Larger or smaller text and controls", ImGuiMod_Ctrl | ImGuiKey_Equal, enlarge},
    {nullptr, nullptr, ImGuiMod_Ctrl | ImGuiMod_Shift | ImGuiKey_Equal, enlarge},
    {nullptr, nullptr, ImGuiMod_Ctrl | ImGuiKey_KeypadAdd, enlarge},
    {nullptr, nullptr, ImGuiMod_Ctrl | ImGuiKey_Minus, shrink},
    {nullptr, nullptr, ImGuiMod_Ctrl | ImGuiKey_KeypadSubtract, shrink},
    {"F1", "This list", ImGuiKey_F1, [](Workspace& work) { work.view.ask_for_help(); }},
    {"Ctrl+Q", "Quit", ImGuiMod_Ctrl | ImGuiKey_Q, [](Workspace& work) { work.files.quit(); }},
});

/// For the first nine cameras, and the first nine labels.
constexpr std::size_t digits = 9;

ImGuiKeyChord camera_chord(std::size_t camera) {
    return ImGuiKey_1 + static_cast<int>(camera);
}

ImGuiKeyChord label_chord(std::size_t label) {
    return ImGuiMod_Shift | camera_chord(label);
}

void obey_keys(Workspace& work) {
    if (ImGui::GetIO().WantTextInput || ImGui::IsPopupOpen(nullptr, ImGuiPopupFlags_AnyPopup)) return;
    for (const Shortcut& shortcut : table) {
        const ImGuiInputFlags flags = ImGuiInputFlags_RouteAlways | (shortcut.repeats ? ImGuiInputFlags_Repeat : 0);
        if (shortcut.act != nullptr && ImGui::Shortcut(shortcut.chord, flags)) shortcut.act(work);
    }
    for (std::size_t camera = 0; camera < std::min(work.editor.scene().cameras.size(), digits); ++camera) {
        if (ImGui::IsKeyChordPressed(camera_chord(camera))) work.view.toggle_camera(camera);
    }
    for (std::size_t label = 0; label < digits; ++label) {
        if (ImGui::IsKeyChordPressed(label_chord(label)) && label < work.reviewer.labels().size())
            work.reviewer.label(std::string(work.reviewer.labels()[label]));
    }
}

}  // namespace

std::vector<int> bound_chords() {
    std::vector<int> chords;
    for (const Shortcut& shortcut : table) {
        if (shortcut.act != nullptr) chords.push_back(shortcut.chord);
    }
    for (std::size_t digit = 0; digit < digits; ++digit)
        chords.insert(chords.end(), {camera_chord(digit), label_chord(digit)});
    return chords;
}

void shortcuts(Workspace& work) {
    obey_keys(work);
    if (ImGui::IsKeyPressed(ImGuiKey_Escape, false)) ImGui::ClosePopupsExceptModals();
    if (work.view.take_wish_for_help()) ImGui::OpenPopup("shortcuts");
    ImGui::SetNextWindowPos(ImGui::GetIO().DisplaySize / 2, ImGuiCond_Always, {0.5F, 0.5F});
    if (!ImGui::BeginPopup("shortcuts")) return;
    const bool has_two_columns = ImGui::GetIO().DisplaySize.x > ui::px(1100);
    ImGui::BeginGroup();
    for (const Shortcut& shortcut : table) {
        if (shortcut.keys == nullptr) continue;
        if (has_two_columns && shortcut.chord == ImGuiKey_N) {
            ImGui::EndGroup();
            ImGui::SameLine(0, ui::px(28));
            ImGui::BeginGroup();
        }
        ui::text(shortcut.keys, theme::accent);
        ImGui::SameLine(ui::px(170));
        ui::text(shortcut.effect);
    }
    ImGui::EndGroup();
    if (!ImGui::IsWindowAppearing() && ImGui::IsKeyPressed(ImGuiKey_F1, false)) ImGui::CloseCurrentPopup();
    ImGui::EndPopup();
}

}  // namespace vs::panels
