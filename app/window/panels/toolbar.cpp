// The bar at the top, and its menus.
#include "app/window/editing/importer.hpp"
#include "app/window/editing/scene_editor.hpp"
#include "app/window/editing/scene_files.hpp"
#include "app/window/exporting/exports.hpp"
#include "app/window/panels/sensors/sensors.hpp"
#include "app/window/panels/settings/stored_volume.hpp"
#include "app/window/preferences.hpp"
#include "app/window/reviewing/reviewer.hpp"
#include "app/window/viewing/player_state.hpp"
#include "app/window/viewing/view_state.hpp"

namespace vs::panels {
namespace {

std::string short_name(const Path& file) {
    return (file.parent_path().filename() / file.filename()).string();
}

void file_menu(Workspace& work) {
    if (!ui::begin_menu("file", ui::tool_button("", "File", "Scenes, calibrations and exports."))) return;
    if (ui::menu_item(icon::file, "New scene", "Ctrl+N")) work.files.start_new(blank_scene());
    if (ui::menu_item(icon::open, "Open\u2026", "Ctrl+O")) work.files.ask_to_open();
    if (ui::menu_item("", "Open a store of results\u2026")) work.files.ask_to_open(true);
    if (ui::menu_item("", "Open the demo")) work.files.open({});
    ImGui::Separator();
    if (ui::menu_item(icon::save, "Save", "Ctrl+S")) work.files.save(false);
    if (ui::menu_item("", "Save as\u2026", "Ctrl+Shift+S")) work.files.save(true);
    ImGui::Separator();
    if (ui::menu_item(icon::upload, "Import a calibration\u2026", "Ctrl+I")) ask_to_import(work, false);
    if (ui::menu_item("", "Import a COLMAP folder\u2026")) ask_to_import(work, true);
    ImGui::Separator();
    export_tracks_items(work);
    if (ui::menu_item(icon::camera, "Export a picture of the view\u2026", "F12")) work.exports.ask_for_screenshot();
    if (ui::menu_item(icon::video, "Export a video of the view\u2026", "Shift+F12", work.latest.has_sources()))
        ask_for_video(work);
    ImGui::Separator();
    volume_file_items(work);
    ImGui::Separator();
    if (ui::menu_item(icon::add, "Add a point cloud\u2026")) ask_for_cloud(work);
    if (ui::menu_item("", "Add terrain\u2026")) ask_for_terrain(work);
    if (ui::menu_item("", "Add depth to the selected camera\u2026", {}, !work.editor.scene().cameras.empty()))
        ask_for_depth(work);
    ImGui::Separator();
    if (ui::menu_item(icon::quit, "Quit", "Ctrl+Q")) work.files.quit();
    ImGui::EndPopup();
}

void recent_menu(SceneFiles& files, Preferences& preferences) {
    if (!ui::begin_menu("recent", ui::tool_button("", "Recent", "The scenes that you opened or saved last."))) return;
    std::vector<Path>& recent = preferences.recent;
    for (const Path& file : std::vector(recent)) {
        if (ui::menu_item(icon::history, short_name(file))) files.open(file);
        ui::tooltip(file.string());
    }
    if (!recent.empty()) ImGui::Separator();
    if (ui::menu_item("", recent.empty() ? "No scene yet" : "Clear this list", {}, !recent.empty())) recent.clear();
    ImGui::EndPopup();
}

void view_menu(ViewState& view, Preferences& preferences) {
    if (!ui::begin_menu("view", ui::tool_button("", "View", "The size and layout of the window's contents."))) return;
    Preferences& kept = preferences;
    const auto toggle = [](const char* words, const char* keys, bool& is_on) {
        if (ui::menu_item(is_on ? icon::check : "", words, keys)) is_on = !is_on;
    };
    toggle("Sources", "", kept.layout.sources);
    toggle("Timeline", "", kept.layout.timeline);
    toggle("Tabs", "", kept.layout.inspector);
    toggle("Full screen", "F11", kept.full_screen);
    ImGui::Separator();
    if (ui::menu_item("", "Larger text and controls", "Ctrl+Plus", kept.zoom < Preferences::zoom_limits.most))
        kept.step_zoom(1);
    if (ui::menu_item("", "Smaller text and controls", "Ctrl+Minus", kept.zoom > Preferences::zoom_limits.least))
        kept.step_zoom(-1);
    if (ui::menu_item("", "Reset the layout")) kept = {.tab = kept.tab, .recent = kept.recent};
    ImGui::Separator();
    if (ui::menu_item(icon::help, "Keys and mouse", "F1")) view.ask_for_help();
    ImGui::EndPopup();
}

/// Its icon is a window, of which the panel's part is filled while it is shown.
void panel_button(const char* help, ImVec2 from, ImVec2 to, bool& is_shown) {
    ImGui::SameLine();
    if (ui::tool_button("", "", help, "H shows or hides all three")) is_shown = !is_shown;
    const ImVec2 size(ui::px(16), ui::px(12));
    const ImVec2 middle = (ImGui::GetItemRectMin() + ImGui::GetItemRectMax() - size) / 2;
    const ImVec2 corner(std::round(middle.x), std::round(middle.y));
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.AddRectFilled(corner + size * from, corner + size * to, is_shown ? theme::text : theme::faint, ui::px(1));
    list.AddRect(corner, corner + size, is_shown ? theme::text : theme::muted, ui::px(2), 0, ui::px(1));
}

void layout_buttons(ViewState& view, Preferences& preferences) {
    static constexpr auto middles = std::to_array<ui::Segment>({
        {"3D", "The 3D view fills the middle."},
        {"Both", "The 3D view and the cameras' pictures share the middle."},
        {"Pictures", "The cameras' pictures fill the middle."},
    });
    ImGui::BeginDisabled(!view.has_pictures());
    for (std::size_t index = 0; index < middles.size(); ++index) {
        const auto middle = static_cast<Middle>(index);
        ImGui::SameLine(0, ui::px(index == 0 ? 18 : 2));
        if (ui::tool_button("", middles[index].label, middles[index].help, "V goes through them",
                            view.middle() == middle))
            view.layout().middle = middle;
    }
    ImGui::EndDisabled();
    ImGui::SameLine(0, ui::px(8));
    ImGui::Dummy({0, 0});
    panel_button("Show or hide the sources.", {0, 0}, {0.375F, 1}, view.layout().sources);
    panel_button("Show or hide the timeline.", {0, 0.667F}, {1, 1}, view.layout().timeline);
    panel_button("Show or hide the tabs.", {0.625F, 0}, {1, 1}, view.layout().inspector);
    ImGui::SameLine();
    if (ui::tool_button(icon::expand, "", "Fill the screen.", "F11", preferences.full_screen))
        preferences.full_screen = !preferences.full_screen;
}

bool history_button(const char* icon, const char* verb, const std::string& change, const char* keys) {
    ImGui::SameLine();
    ImGui::PushID(verb);
    ImGui::BeginDisabled(change.empty());
    const bool pressed = ui::tool_button(icon, "", "");
    ImGui::EndDisabled();
    ImGui::PopID();
    ui::tooltip(fmt::format("{} {}", verb, change), keys);
    return pressed;
}

}  // namespace

void toolbar(Workspace& work) {
    ImGui::AlignTextToFramePadding();
    ImGui::PushFont(theme::bold_font(), 0);
    ui::text("voxelscope");
    ImGui::PopFont();
    ImGui::SameLine(0, ui::px(18));
    file_menu(work);
    ImGui::SameLine(0, ui::px(2));
    recent_menu(work.files, work.preferences);
    ImGui::SameLine(0, ui::px(2));
    view_menu(work.view, work.preferences);
    ImGui::SameLine(0, ui::px(18));
    ImGui::PushStyleVarX(ImGuiStyleVar_ItemSpacing, ui::px(2));
    const bool opens =
        ui::tool_button(icon::open, "", "Open a scene or a store. You can also drop one on the window.", "Ctrl+O");
    ImGui::SameLine();
    const bool saves = ui::tool_button(icon::save, "", "Save the scene, keeping its comments.", "Ctrl+S");
    const bool undoes_review = work.reviewer.is_latest();
    if (history_button(icon::undo, "Undo", undoes_review ? work.reviewer.undoable() : work.editor.history().undoable(),
                       "Ctrl+Z"))
        undoes_review ? work.reviewer.undo() : work.editor.undo();
    const bool redoes_review = work.reviewer.is_next();
    if (history_button(icon::redo, "Redo", redoes_review ? work.reviewer.redoable() : work.editor.history().redoable(),
                       "Ctrl+Shift+Z"))
        redoes_review ? work.reviewer.redo() : work.editor.redo();
    layout_buttons(work.view, work.preferences);
    ImGui::PopStyleVar();
    if (opens) work.files.ask_to_open();
    if (saves) work.files.save(false);

    const Path file =
        work.editor.scene().file.empty() ? Path(work.editor.scene().volume_source) : work.editor.scene().file;
    const std::string name = work.editor.is_demo() ? "Built-in demo" : (file.empty() ? "New scene" : short_name(file));
    const char* state = work.files.is_modified() ? "  \u2022  not saved" : "";
    const float room = ImGui::GetWindowWidth() - ImGui::GetItemRectMax().x - ImGui::CalcTextSize(state).x - ui::px(24);
    ui::right_text(work.latest.status().opening ? "Opening\u2026" : ui::shortened(name, room) + state);
    if (!file.empty()) ui::tooltip(file.string());
}

}  // namespace vs::panels
