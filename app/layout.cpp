#include "app/layout.hpp"

#include <algorithm>

namespace vs {
namespace {

constexpr ImGuiWindowFlags fixed = ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse;

template <class Contents>
void region(const char* name, ImVec2 low, ImVec2 high, ImU32 colour, ImVec2 padding, Contents&& contents) {
    if (high.x <= low.x || high.y <= low.y) return;
    ImGui::SetCursorScreenPos(low);
    ImGui::PushStyleColor(ImGuiCol_ChildBg, colour);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, padding);
    const bool visible = ImGui::BeginChild(name, high - low, ImGuiChildFlags_AlwaysUseWindowPadding, fixed);
    ImGui::PopStyleVar();
    ImGui::PopStyleColor();
    if (visible) contents();
    ImGui::EndChild();
}

/// Returns how far it was dragged, before scaling.
float splitter(const char* name, ImVec2 low, ImVec2 high) {
    if (high.y <= low.y) return 0;
    ImGui::SetCursorScreenPos(low);
    ImGui::InvisibleButton(name, high - low);
    const bool lit = ImGui::IsItemHovered() || ImGui::IsItemActive();
    if (lit) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
    ImGui::GetWindowDrawList()->AddRectFilled(low, high, lit ? theme::accent_fill : theme::panel);
    return ImGui::IsItemActive() ? ImGui::GetIO().MouseDelta.x / ImGui::GetStyle().FontScaleDpi : 0;
}

}  // namespace

void Layout::draw_inspector(Workspace& work) {
    // Buttons, as ImGui's tabs lose a click that comes in the same frame as the pointer.
    using Tab = Workspace::Tab;
    const auto button = [&](Tab tab, const char* label, const char* help) {
        if (tab != Tab::settings) ImGui::SameLine(0, ui::px(2));
        if (ui::tool_button("", label, help, {}, work.tab == tab)) work.tab = tab;
    };
    button(Tab::settings, "Settings", "Motion, projection, volume and display.");
    button(Tab::cameras, "Cameras", "Each camera's pose, lens, clock and mask.");
    button(Tab::tracks, "Tracks", "What flew where, and the evidence for it.");
    if (work.tab == Tab::tracks) return panels::tracks(work);
    const bool cameras = work.tab == Tab::cameras;
    ImGui::BeginChild(cameras ? "cameras" : "settings", {0, -timing_height_});
    cameras ? panels::camera(work) : panels::settings(work);
    ImGui::EndChild();
    const float top = ImGui::GetCursorPosY();
    if (ui::section("Time per stage")) panels::timing(work);
    timing_height_ = ImGui::GetCursorPosY() - top;
}

void Layout::draw_panels(Workspace& work, ImVec2 size) {
    using ui::px;
    const float grip = px(4);
    const float top = px(38);
    const float bottom = size.y - px(26);
    const float floor = bottom - px(42);
    const float left = std::floor(std::min(px(left_), 0.24F * size.x));
    const float right = std::ceil(size.x - std::min(px(right_), 0.36F * size.x));
    const ImVec2 padding = ImGui::GetStyle().WindowPadding;

    region("toolbar", {0, 0}, {size.x, top - 1}, theme::bar, {padding.x, px(8)}, [&] { panels::toolbar(work); });
    region("sources", {0, top}, {left - grip, bottom}, theme::panel, {px(10), px(8)}, [&] { panels::sources(work); });
    region("inspector", {right + grip, top}, {size.x, bottom}, theme::panel, {px(10), px(8)},
           [&] { draw_inspector(work); });
    region("timeline", {left, floor + 1}, {right, bottom}, theme::panel, padding, [&] { panels::timeline(work); });
    region("status", {0, bottom + 1}, size, theme::bar, {padding.x, px(5)}, [&] { panels::status(work); });
    region("view", {left, top}, {right, floor}, 0, {0, 0}, [&] {
        viewport_.draw(work);
        if (!work.screenshot) panels::view_controls(work);
    });
    left_ = std::clamp(left_ + splitter("left", {left - grip, top}, {left, bottom}), 150.0F, 640.0F);
    right_ = std::clamp(right_ - splitter("right", {right, top}, {right + grip, bottom}), 280.0F, 640.0F);
    if (!work.screenshot) panels::notices(work, {(left + right) / 2, floor - px(44)}, right - left);
}

void Layout::draw(Workspace& work, bool with_panels) {
    const ImVec2 size = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowPos({0, 0});
    ImGui::SetNextWindowSize(size);
    ImGui::PushStyleColor(ImGuiCol_WindowBg, theme::edge);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {0, 0});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowMinSize, {1, 1});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, 0);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 0);
    ImGui::Begin(
        "voxelscope", nullptr,
        fixed | ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoBringToFrontOnFocus);
    ImGui::PopStyleVar(4);
    ImGui::PopStyleColor();
    if (with_panels) {
        panels::shortcuts(work);
        draw_panels(work, size);
        panels::unsaved_changes(work);
    } else {
        viewport_.draw(work);
    }
    ImGui::End();
}

}  // namespace vs
