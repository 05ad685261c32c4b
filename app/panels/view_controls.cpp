#include "app/panels/panels.hpp"

namespace vs::panels {
namespace {

void viewpoint_menu(Workspace& work) {
    if (ui::tool_button(icon::eye, "Look through", "See the volume over a camera's picture.", "1 to 9",
                        work.through.has_value())) {
        ImGui::OpenPopup("viewpoint");
    }
    ImGui::SetNextWindowPos({ImGui::GetItemRectMin().x, ImGui::GetItemRectMax().y + ui::px(8)});
    if (!ImGui::BeginPopup("viewpoint")) return;
    if (ui::option(-1, "No camera: orbit freely", !work.through)) work.look_through(std::nullopt);
    for (std::size_t index = 0; index < work.scene.cameras.size(); ++index) {
        if (ui::option(static_cast<int>(index), work.scene.cameras[index].name, work.through == index))
            work.look_through(index);
    }
    ImGui::EndPopup();
}

void layers_menu(Workspace::Layers& layers) {
    if (ui::tool_button(icon::layers, "Layers", "Choose what is drawn beside the volume.")) ImGui::OpenPopup("layers");
    ImGui::SetNextWindowPos({ImGui::GetItemRectMin().x, ImGui::GetItemRectMax().y + ui::px(8)});
    if (!ImGui::BeginPopup("layers")) return;
    ImGui::Checkbox("Ground grid", &layers.ground);
    ImGui::Checkbox("Axes", &layers.axes);
    ImGui::Checkbox("Volume's box", &layers.box);
    ImGui::Checkbox("Cameras", &layers.cameras);
    ImGui::Checkbox("Detections", &layers.detections);
    ImGui::Checkbox("Tracks", &layers.tracks);
    ImGui::Checkbox("Labels", &layers.labels);
    ImGui::Checkbox("Motion on pictures", &layers.motion);
    ImGui::Checkbox("Masks on pictures", &layers.masks);
    ImGui::EndPopup();
}

}  // namespace

void view_controls(Workspace& work) {
    ImGui::SetCursorPos({ui::px(10), ui::px(10)});
    ImGui::PushStyleColor(ImGuiCol_ChildBg, rgba(0x1B1F27, 0.88));
    ImGui::PushStyleVar(ImGuiStyleVar_ChildRounding, ui::px(6));
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {ui::px(4), ui::px(4)});
    ImGui::BeginChild(
        "controls", {0, 0},
        ImGuiChildFlags_AutoResizeX | ImGuiChildFlags_AutoResizeY | ImGuiChildFlags_AlwaysUseWindowPadding);
    ImGui::PopStyleVar(2);
    ImGui::PopStyleColor();
    if (ui::tool_button(icon::frame, "Frame all", "Bring the volume and every camera into view.", "F")) {
        work.look_through(std::nullopt);
        work.keep_framed = true;
    }
    ImGui::SameLine(0, ui::px(2));
    viewpoint_menu(work);
    ImGui::SameLine(0, ui::px(2));
    layers_menu(work.layers);
    if (work.through) {
        ImGui::SameLine(0, ui::px(2));
        if (ui::tool_button(icon::brush, "Mask", "Paint what this camera should ignore.", "B", work.is_painting()))
            work.toggle_painting();
    }
    if (work.is_painting()) mask_tools(work);
    ImGui::EndChild();
}

}  // namespace vs::panels
