// The ways to get cameras into a scene.
#include <algorithm>

#include "app/window/alignment/alignment_state.hpp"
#include "app/window/editing/importer.hpp"
#include "app/window/editing/rig.hpp"
#include "app/window/editing/scene_editor.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/viewing/view_state.hpp"

namespace vs::panels {
namespace {

/// Over the middle of the view. ImGui::EndChild() must follow.
void begin_card(std::string_view title) {
    const ImVec2 room = ImGui::GetWindowSize();
    const float width = std::min(ui::px(340), room.x - ui::px(16));
    ImGui::SetCursorPos({std::round((room.x - width) / 2), std::max(std::round(room.y / 2) - ui::px(140), 0.0F)});
    ImGui::PushStyleColor(ImGuiCol_ChildBg, rgba(0x1B1F27, 0.96));
    ImGui::PushStyleVar(ImGuiStyleVar_ChildRounding, ui::px(8));
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {ui::px(20), ui::px(16)});
    ImGui::BeginChild("card", {width, 0}, ImGuiChildFlags_AutoResizeY | ImGuiChildFlags_AlwaysUseWindowPadding);
    ImGui::PopStyleVar(2);
    ImGui::PopStyleColor();
    ImGui::PushFont(theme::bold_font(), 1.2F * theme::font_size);
    ui::text(title);
    ImGui::PopFont();
}

}  // namespace

void add_camera_menu(Workspace& work, bool pressed) {
    if (!ui::begin_menu("add", pressed)) return;
    if (ui::menu_item(icon::add, "A camera to plan with", "A")) add_camera(work.editor, work.view, work.notices);
    if (ui::menu_item(icon::film, "Cameras from videos\u2026")) ask_for_videos(work);
    if (ui::menu_item(icon::link, "A live camera\u2026")) ask_for_address(work, true);
    if (ui::menu_item(icon::upload, "Cameras from a calibration\u2026", "Ctrl+I")) ask_to_import(work, false);
    ImGui::EndPopup();
}

void placing_offer(Workspace& work) {
    const Scene& scene = work.editor.scene();
    if (!awaits_placing(scene) || work.view.through() || work.view.is_planning()) return;
    const std::size_t count = count_unplaced(scene);
    begin_card(fmt::format("{} {} not placed", ui::count_of(count, "camera"), count == 1 ? "is" : "are"));
    const bool is_alone = std::ranges::count_if(scene.cameras, has_source) < 2;
    ui::wrapped_text(is_alone ? "Add another that filmed the same flights, or give its pose under Cameras."
                              : "What flew through their views tells where they stand, where they look, their lenses "
                                "and their clocks.");
    ImGui::Spacing();
    ImGui::PushStyleVarY(ImGuiStyleVar_FramePadding, ui::px(6));
    refine_button(work.editor, work.alignment, ImGui::GetContentRegionAvail().x);
    ImGui::PopStyleVar();
    if (const auto& last = work.alignment.correction(); last && !last->result && !last->by_landmarks) {
        ImGui::Spacing();
        ui::remark(icon::warning, theme::caution, "They were not found: " + last->describe_failure());
    }
    ImGui::EndChild();
}

void welcome(Workspace& work) {
    begin_card("Set up a rig");
    ui::wrapped_text("It takes two cameras, and four do well. They need no source until you have filmed.");
    ImGui::Spacing();
    ImGui::PushStyleVarY(ImGuiStyleVar_FramePadding, ui::px(6));
    const float full = ImGui::GetContentRegionAvail().x;
    if (ui::button(icon::add, "Plan four cameras", "Start from a ring around the volume.", true, full))
        add_ring(work.editor, work.view, work.notices, 4);
    if (ui::button(icon::film, "Start from videos\u2026",
                   "Add a camera for each, and have them found from what flew by.", false, full))
        ask_for_videos(work);
    if (ui::button(icon::link, "Connect a live camera\u2026", "Give its address.", false, full))
        ask_for_address(work, true);
    if (ui::button(icon::upload, "Import a calibration\u2026",
                   "From OpenCV, ROS, Kalibr, COLMAP, Anipose, Caliscope, Braid, MATLAB, nerfstudio or DLT.", false,
                   full))
        ask_to_import(work, false);
    ImGui::PopStyleVar();
    ImGui::Spacing();
    ui::wrapped_text("Or drop such files on the window.");
    ImGui::EndChild();
}

}  // namespace vs::panels
