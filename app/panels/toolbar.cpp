#include "app/panels/panels.hpp"

void vs::panels::toolbar(Workspace& work) {
    ImGui::AlignTextToFramePadding();
    ImGui::PushFont(theme::bold_font(), 0);
    ui::text("voxelscope");
    ImGui::PopFont();
    ImGui::SameLine(0, ui::px(18));
    ImGui::PushStyleVarX(ImGuiStyleVar_ItemSpacing, ui::px(2));
    if (ui::tool_button(icon::open, "Open", "Open a scene file. You can also drop one on the window.", "Ctrl+O"))
        work.ask_to_open();
    ImGui::SameLine();
    if (ui::tool_button(icon::save, "Save", "Save the scene, keeping its comments.", "Ctrl+S")) work.save(false);
    ImGui::SameLine();
    if (ui::tool_button("", "Save as", "Save the scene under another name.", "Ctrl+Shift+S")) work.save(true);
    ImGui::SameLine();
    if (ui::tool_button(icon::camera, "Screenshot", "Save the 3D view as a PNG file.", "F12"))
        work.ask_for_screenshot();
    ImGui::SameLine();
    if (ui::tool_button(icon::help, "Shortcuts", "List the keys and mouse gestures.", "F1")) work.show_help = true;
    ImGui::PopStyleVar();

    const Path& file = work.scene.file;
    const std::string name =
        file.empty() ? "Built-in demo" : (file.parent_path().filename() / file.filename()).string();
    ui::right_text(work.status.opening ? "Opening\u2026" : name + (work.is_modified() ? "  \u2022  not saved" : ""));
    if (!file.empty()) ui::tooltip(file.string());
}
