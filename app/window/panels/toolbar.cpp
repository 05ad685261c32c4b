// The bar at the top, and its menus.
#include "app/window/importer.hpp"
#include "app/window/panels/sensors.hpp"
#include "app/window/panels/stored_volume.hpp"

namespace vs::panels {
namespace {

std::string short_name(const Path& file) {
    return (file.parent_path().filename() / file.filename()).string();
}

void file_menu(Workspace& work) {
    if (!ui::begin_menu("file", ui::tool_button("", "File", "Scenes, calibrations and exports."))) return;
    if (ui::menu_item(icon::file, "New scene", "Ctrl+N")) work.start_new();
    if (ui::menu_item(icon::open, "Open\u2026", "Ctrl+O")) work.ask_to_open();
    if (ui::menu_item("", "Open the demo")) work.open({});
    ImGui::Separator();
    if (ui::menu_item(icon::save, "Save", "Ctrl+S")) work.save(false);
    if (ui::menu_item("", "Save as\u2026", "Ctrl+Shift+S")) work.save(true);
    ImGui::Separator();
    if (ui::menu_item(icon::upload, "Import a calibration\u2026", "Ctrl+I")) ask_to_import(work, false);
    if (ui::menu_item("", "Import a COLMAP folder\u2026")) ask_to_import(work, true);
    ImGui::Separator();
    export_tracks_items(work);
    if (ui::menu_item(icon::camera, "Export a picture of the view\u2026", "F12")) work.ask_for_screenshot();
    if (ui::menu_item(icon::video, "Export a video of the view\u2026", "Shift+F12", work.has_sources()))
        ask_for_video(work);
    ImGui::Separator();
    volume_file_items(work);
    ImGui::Separator();
    if (ui::menu_item(icon::add, "Add a point cloud\u2026")) ask_for_cloud(work);
    if (ui::menu_item("", "Add terrain\u2026")) ask_for_terrain(work);
    if (ui::menu_item("", "Add depth to the selected camera\u2026", {}, !work.scene.cameras.empty()))
        ask_for_depth(work);
    ImGui::Separator();
    if (ui::menu_item(icon::quit, "Quit", "Ctrl+Q")) work.leave_scene([&work] { work.done = true; });
    ImGui::EndPopup();
}

void recent_menu(Workspace& work) {
    if (!ui::begin_menu("recent", ui::tool_button("", "Recent", "The scenes that you opened or saved last."))) return;
    std::vector<Path>& recent = work.preferences.recent;
    for (const Path& file : std::vector(recent)) {
        if (ui::menu_item(icon::history, short_name(file))) work.open(file);
        ui::tooltip(file.string());
    }
    if (!recent.empty()) ImGui::Separator();
    if (ui::menu_item("", recent.empty() ? "No scene yet" : "Clear this list", {}, !recent.empty())) recent.clear();
    ImGui::EndPopup();
}

void view_menu(Workspace& work) {
    if (!ui::begin_menu("view", ui::tool_button("", "View", "The size and layout of the window's contents."))) return;
    Preferences& kept = work.preferences;
    if (ui::menu_item("", "Larger text and controls", "Ctrl+Plus", kept.zoom < Preferences::zoom_limits.most))
        kept.step_zoom(1);
    if (ui::menu_item("", "Smaller text and controls", "Ctrl+Minus", kept.zoom > Preferences::zoom_limits.least))
        kept.step_zoom(-1);
    if (ui::menu_item("", "Reset the layout")) kept = {.tab = kept.tab, .recent = kept.recent};
    ImGui::Separator();
    if (ui::menu_item(icon::help, "Keys and mouse", "F1")) work.show_help = true;
    ImGui::EndPopup();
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
    recent_menu(work);
    ImGui::SameLine(0, ui::px(2));
    view_menu(work);
    ImGui::SameLine(0, ui::px(18));
    ImGui::PushStyleVarX(ImGuiStyleVar_ItemSpacing, ui::px(2));
    const bool opens = ui::tool_button(icon::open, "", "Open a scene. You can also drop one on the window.", "Ctrl+O");
    ImGui::SameLine();
    const bool saves = ui::tool_button(icon::save, "", "Save the scene, keeping its comments.", "Ctrl+S");
    if (history_button(icon::undo, "Undo", work.history.undoable(), "Ctrl+Z")) work.undo();
    if (history_button(icon::redo, "Redo", work.history.redoable(), "Ctrl+Shift+Z")) work.redo();
    ImGui::PopStyleVar();
    if (opens) work.ask_to_open();
    if (saves) work.save(false);

    const Path file = work.scene.file.empty() ? Path(work.scene.volume_source) : work.scene.file;
    const std::string name = work.is_demo() ? "Built-in demo" : (file.empty() ? "New scene" : short_name(file));
    ui::right_text(work.status.opening ? "Opening\u2026" : name + (work.is_modified() ? "  \u2022  not saved" : ""));
    if (!file.empty()) ui::tooltip(file.string());
}

}  // namespace vs::panels
