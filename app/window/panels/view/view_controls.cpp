#include <algorithm>

#include <imgui.h>
#include <imgui_stdlib.h>

#include "app/window/alignment/alignment_state.hpp"
#include "app/window/controls/forms.hpp"
#include "app/window/controls/notices.hpp"
#include "app/window/editing/scene_editor.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/preferences.hpp"
#include "app/window/viewing/named_views.hpp"
#include "app/window/viewing/player_state.hpp"
#include "app/window/viewing/view_state.hpp"

namespace vs::panels {
namespace {

void ask_to_keep_view(Workspace& work) {
    const auto draw = [&work, name = std::string()]() mutable {
        std::vector<SavedView>& views = work.editor.scene().views;
        ui::wrapped_text(
            "The scene keeps the viewpoint, the layers and the layout under this name. Save it, and "
            "voxelscope screenshot --view NAME draws the same.");
        ui::row_label("Name", {});
        if (ImGui::IsWindowAppearing()) ImGui::SetKeyboardFocusHere();
        const bool entered = ImGui::InputText("##name", &name, ImGuiInputTextFlags_EnterReturnsTrue);
        std::string typed = name.substr(0, name.find_last_not_of(' ') + 1);
        typed.erase(0, typed.find_first_not_of(' '));
        const auto same = std::ranges::find(views, typed, &SavedView::name);
        const bool has_room = same != views.end() || views.size() < max_saved_views;
        if (!has_room)
            ui::remark(icon::warning, theme::caution, fmt::format("A scene keeps at most {} views.", max_saved_views));
        const bool may_accept = has_room && !typed.empty() && !work.editor.is_waiting();
        const ui::Answer answer = ui::accept_or_cancel(same != views.end() ? "Replace" : "Keep", may_accept);
        if (answer != ui::Answer::accept && !(entered && may_accept)) return answer == ui::Answer::cancel;
        (same != views.end() ? *same : views.emplace_back()) = present_view(work, typed);
        return true;
    };
    work.forms.ask({"Keep this view", draw, 400});
}

void named_view_items(Workspace& work) {
    std::vector<SavedView>& views = work.editor.scene().views;
    std::optional<std::size_t> removed;
    for (std::size_t index = 0; index < views.size(); ++index) {
        ImGui::PushID(static_cast<int>(index));
        ImGui::BeginGroup();
        if (ui::menu_item(icon::pin, views[index].name)) work.notices.attempt([&] { show_view(work, views[index]); });
        ImGui::EndGroup();
        if (ImGui::IsItemClicked(ImGuiMouseButton_Right)) removed = index;
        ui::tooltip("One of the scene's named views.", "Right-click to remove it");
        ImGui::PopID();
    }
    if (removed) views.erase(views.begin() + static_cast<std::ptrdiff_t>(*removed));
    if (ui::menu_item(icon::add, "Keep this view\u2026")) ask_to_keep_view(work);
}

void viewpoint_menu(Workspace& work, bool is_narrow) {
    const bool pressed = ui::tool_button(icon::eye, is_narrow ? "" : "Views",
                                         "Look along an axis, through a camera, or as one of the scene's named views.",
                                         {}, work.view.through().has_value());
    if (!ui::begin_menu("viewpoint", pressed)) return;
    if (ui::menu_item(work.view.through() ? "" : icon::check, "Orbit freely", "Esc"))
        work.view.look_through(std::nullopt);
    constexpr std::array labels{"Top", "Front", "Side"};
    constexpr std::array keys{"T", "Y", "Shift+Y"};
    for (std::size_t index = 0; index < labels.size(); ++index) {
        if (ui::menu_item("", labels[index], keys[index])) look_as(work, axis_views()[index]);
    }
    ImGui::Separator();
    const std::vector<SceneCamera>& cameras = work.editor.scene().cameras;
    for (std::size_t index = 0; index < cameras.size(); ++index) {
        if (ui::menu_item(work.view.through() == index ? icon::check : "", "Through " + cameras[index].name,
                          index < 9 ? std::to_string(index + 1) : ""))
            work.view.look_through(index);
    }
    if (!cameras.empty()) ImGui::Separator();
    named_view_items(work);
    ImGui::EndPopup();
}

void pose_buttons(ViewState::Posing& posing, bool is_narrow) {
    ImGui::SameLine(0, ui::px(2));
    if (ui::tool_button(icon::move, is_narrow ? "" : "Pose",
                        "Move and turn the cameras and the volume by hand, and see how far each camera misses.",
                        "Shift+P", posing.is_on))
        posing.is_on = !posing.is_on;
    if (!posing.is_on) return;
    ImGui::SameLine(0, ui::px(2));
    if (ui::tool_button("", "Fine", "Ten pixels of a drag turn a camera by a tenth of a degree.", "Hold Alt",
                        posing.is_fine))
        posing.is_fine = !posing.is_fine;
}

void layers_menu(Layers& layers, bool is_narrow) {
    const bool pressed = ui::tool_button(icon::layers, is_narrow ? "" : "Layers", "Choose what is drawn.");
    if (!ui::begin_menu("layers", pressed)) return;
    for (const LayerSwitch& layer : all_layers) ImGui::Checkbox(layer.label, &(layers.*layer.shown));
    ImGui::EndPopup();
}

}  // namespace

void view_controls(Workspace& work) {
    const bool is_narrow = ImGui::GetWindowWidth() < ui::px(620);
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
    viewpoint_menu(work, is_narrow);
    ImGui::SameLine(0, ui::px(2));
    layers_menu(work.view.layers(), is_narrow);
    pose_buttons(work.view.posing(), is_narrow);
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
