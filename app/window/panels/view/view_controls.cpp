#include "app/window/alignment/alignment_state.hpp"
#include "app/window/editing/scene_editor.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/preferences.hpp"
#include "app/window/viewing/player_state.hpp"
#include "app/window/viewing/view_state.hpp"

namespace vs::panels {
namespace {

void viewpoint_menu(SceneEditor& editor, ViewState& view, bool is_narrow) {
    const bool pressed =
        ui::tool_button(icon::eye, is_narrow ? "" : "Look through", "See the volume over a camera's picture.", "1 to 9",
                        view.through().has_value());
    if (!ui::begin_menu("viewpoint", pressed)) return;
    if (ui::option(-1, "No camera: orbit freely", !view.through())) view.look_through(std::nullopt);
    for (std::size_t index = 0; index < editor.scene().cameras.size(); ++index) {
        if (ui::option(static_cast<int>(index), editor.scene().cameras[index].name, view.through() == index))
            view.look_through(index);
    }
    ImGui::EndPopup();
}

void layers_menu(Layers& layers, bool is_narrow) {
    const bool pressed =
        ui::tool_button(icon::layers, is_narrow ? "" : "Layers", "Choose what is drawn beside the volume.");
    if (!ui::begin_menu("layers", pressed)) return;
    for (const LayerSwitch& layer : all_layers) ImGui::Checkbox(layer.label, &(layers.*layer.shown));
    ImGui::EndPopup();
}

}  // namespace

void view_controls(Workspace& work) {
    const bool is_narrow = ImGui::GetWindowWidth() < ui::px(540);
    ImGui::SetCursorPos({ui::px(10), ui::px(10)});
    ImGui::PushStyleColor(ImGuiCol_ChildBg, rgba(0x1B1F27, 0.88));
    ImGui::PushStyleVar(ImGuiStyleVar_ChildRounding, ui::px(6));
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {ui::px(4), ui::px(4)});
    ImGui::BeginChild(
        "controls", {0, 0},
        ImGuiChildFlags_AutoResizeX | ImGuiChildFlags_AutoResizeY | ImGuiChildFlags_AlwaysUseWindowPadding);
    ImGui::PopStyleVar(2);
    ImGui::PopStyleColor();
    if (ui::tool_button(icon::frame, is_narrow ? "" : "Frame all", "Bring the volume and every camera into view.", "F"))
        work.view.frame_all();
    ImGui::SameLine(0, ui::px(2));
    viewpoint_menu(work.editor, work.view, is_narrow);
    ImGui::SameLine(0, ui::px(2));
    layers_menu(work.view.layers(), is_narrow);
    if (work.view.through()) {
        ImGui::SameLine(0, ui::px(2));
        if (ui::tool_button(icon::brush, "Mask", "Paint what this camera should ignore.", "B", work.view.is_painting()))
            work.view.toggle_painting();
    }
    if (const std::size_t count = work.alignment.problems().size();
        count > 0 && work.view.tab() != Tab::align && work.latest.has_sources()) {
        ImGui::SameLine(0, ui::px(2));
        ImGui::PushStyleColor(ImGuiCol_Text, theme::caution);
        if (ui::tool_button(icon::warning, ui::count_of(count, "problem").c_str(),
                            "See why little or nothing lights up."))
            work.view.show_section(Tab::align, "Diagnosis");
        ImGui::PopStyleColor();
    }
    if (work.view.is_painting()) mask_tools(work.editor, work.view, work.preferences);
    ImGui::EndChild();
}

}  // namespace vs::panels
