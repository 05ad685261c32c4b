#include "app/window/controls/theme.hpp"

namespace vs::theme {

void apply(float scale) {
    ImGuiStyle style;
    style.WindowPadding = {12, 10};
    style.FramePadding = {8, 3};
    style.ItemSpacing = {8, 4};
    style.ItemInnerSpacing = {4, 4};
    style.WindowRounding = style.PopupRounding = 6;
    style.FrameRounding = style.GrabRounding = style.TabRounding = 4;
    style.ScrollbarSize = 10;
    style.GrabMinSize = 4;
    style.ChildBorderSize = 0;
    style.ScaleAllSizes(scale);

    const auto set = [&](ImU32 colour, std::initializer_list<ImGuiCol> uses) {
        for (const ImGuiCol use : uses) style.Colors[use] = ImGui::ColorConvertU32ToFloat4(colour);
    };
    set(0, {ImGuiCol_ChildBg, ImGuiCol_ScrollbarBg, ImGuiCol_Tab, ImGuiCol_TabSelectedOverline, ImGuiCol_TableRowBg});
    set(text, {ImGuiCol_Text});
    set(muted, {ImGuiCol_TextDisabled});
    set(panel, {ImGuiCol_WindowBg});
    set(rgba(0x222732), {ImGuiCol_PopupBg, ImGuiCol_TitleBg, ImGuiCol_TitleBgActive, ImGuiCol_TableHeaderBg});
    set(edge, {ImGuiCol_Border, ImGuiCol_Separator, ImGuiCol_TableBorderLight, ImGuiCol_TableBorderStrong});
    set(control, {ImGuiCol_FrameBg, ImGuiCol_Button, ImGuiCol_TabSelected});
    set(control_hovered,
        {ImGuiCol_FrameBgHovered, ImGuiCol_ButtonHovered, ImGuiCol_HeaderHovered, ImGuiCol_TabHovered});
    set(rgba(0x3D4758), {ImGuiCol_FrameBgActive, ImGuiCol_ButtonActive, ImGuiCol_HeaderActive, ImGuiCol_ScrollbarGrab});
    set(accent, {ImGuiCol_CheckMark, ImGuiCol_NavCursor});
    set(accent_fill, {ImGuiCol_Header, ImGuiCol_TextSelectedBg});
    set(0, {ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive});  // a slider is drawn as a filled bar
    set(rgba(0x000000, 0.55), {ImGuiCol_ModalWindowDimBg});
    ImGui::GetStyle() = style;
    set_text_scale(scale);
}

}  // namespace vs::theme
