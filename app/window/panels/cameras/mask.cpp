// Showing and painting a camera's mask.
#include <imgui_internal.h>

#include "app/window/editing/scene_editor.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/preferences.hpp"
#include "app/window/viewing/camera_pictures.hpp"
#include "app/window/viewing/player_state.hpp"
#include "app/window/viewing/view_state.hpp"

namespace vs::panels {

void mask_tint(CameraPictures& pictures, SceneEditor& editor, ViewState& view, std::size_t camera, ImVec2 corner,
               ImVec2 size) {
    if (view.layers().masks || view.is_painting())
        pictures.mask_tint().draw(camera, editor.scene().cameras[camera].mask_picture, corner, size);
}

void mask_brush(Workspace& work, ImVec2 corner, ImVec2 size) {
    if (!ImGui::IsItemHovered() && !ImGui::IsItemActive()) return;
    const ImGuiIO& io = ImGui::GetIO();
    const float radius = ui::px(work.preferences.brush) / 2;
    ImGui::GetWindowDrawList()->AddCircle(io.MousePos, radius, rgba(0, 0.6), 0, ui::px(3));
    ImGui::GetWindowDrawList()->AddCircle(io.MousePos, radius, work.view.brush().erases ? theme::caution : theme::text,
                                          0, ui::px(1.2F));
    // The pointer's last move may come in the same frame as the release.
    const bool held = ImGui::IsItemActive() && ImGui::IsMouseDown(ImGuiMouseButton_Left);
    const bool released = ImGui::IsItemDeactivated() && ImGui::IsMouseReleased(ImGuiMouseButton_Left);
    const bool starts = ImGui::IsItemActivated();
    if (!(held || released) || io.KeyShift || !ImGui::IsMousePosValid()) return;
    if (!starts && io.MouseDelta.x == 0 && io.MouseDelta.y == 0) return;

    const std::size_t camera = *work.view.through();
    const glm::ivec2 pixels = work.latest.moment().rig.cameras[camera].lens.size;
    const float scale = static_cast<float>(pixels.x) / size.x;
    const auto pixel = [&](ImVec2 at) { return glm::vec2(at.x - corner.x, at.y - corner.y) * scale - 0.5F; };
    ImVec2 from = starts ? io.MousePos : io.MousePos - io.MouseDelta;
    std::vector path{pixel(from)};
    // Through every move since the last frame, or a slow machine would turn curves into chords.
    for (const ImGuiInputEvent& event : ImGui::GetCurrentContext()->InputEventsTrail) {
        if (starts || event.Type != ImGuiInputEventType_MousePos) continue;
        const ImVec2 to(event.MousePos.PosX, event.MousePos.PosY);
        if (ImGui::IsMousePosValid(&to) && ImLengthSqr(to - from) > square(radius / 2))
            path.push_back(pixel(from = to));
    }
    path.push_back(pixel(io.MousePos));
    work.view.brush().stroke(work.editor.scene().cameras[camera], pixels, path, radius * scale);
}

void mask_tools(SceneEditor& editor, ViewState& view, Preferences& preferences) {
    MaskEditor& masks = view.brush();
    if (ui::tool_button("", "Paint", "Drag over what this camera should ignore.", "E", !masks.erases))
        masks.erases = false;
    ImGui::SameLine(0, ui::px(2));
    if (ui::tool_button("", "Erase", "Drag over what it should watch again.", "E", masks.erases)) masks.erases = true;
    ImGui::SameLine();
    ImGui::SetNextItemWidth(ui::px(90));
    ImGui::SliderFloat("##brush", &preferences.brush, Preferences::brush_limits.least, Preferences::brush_limits.most,
                       "Brush %.0f", ImGuiSliderFlags_Logarithmic | ImGuiSliderFlags_AlwaysClamp);
    ui::tooltip("The brush's width on the screen. Zoom in for finer work.");
    ImGui::SameLine();
    ImGui::BeginDisabled(!editor.scene().cameras[*view.through()].mask_picture);
    if (ui::tool_button("", "Clear", "Remove this camera's mask."))
        MaskEditor::clear(editor.scene().cameras[*view.through()]);
    ImGui::EndDisabled();
}

}  // namespace vs::panels
