#include "app/window/layout.hpp"

#include <algorithm>

#include "app/window/controls/forms.hpp"
#include "app/window/controls/notices.hpp"
#include "app/window/editing/scene_editor.hpp"
#include "app/window/editing/scene_files.hpp"
#include "app/window/exporting/exports.hpp"
#include "app/window/panels/sensors/sensors.hpp"
#include "app/window/preferences.hpp"
#include "app/window/reviewing/track_list.hpp"
#include "app/window/viewing/view_state.hpp"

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
    static constexpr auto tabs = std::to_array<ui::Segment>({
        {"Plan", "Place the cameras, and see what they will cover and how well."},
        {"Cameras", "Each camera's source, pose, lens, clock and mask, and the site."},
        {"Align", "Find out why nothing lights up, and correct the cameras."},
        {"Settings", "Motion, projection, volume and display."},
        {"Tracks", "What flew where, and the evidence for it."},
        {"World", "Depth cameras, point clouds and terrain."},
    });
    constexpr std::array contents{panels::plan,     panels::camera, panels::align,
                                  panels::settings, panels::tracks, panels::sensors};
    const bool has_sensors = panels::has_sensors_tab(work.editor.scene());
    if (work.view.tab() == Tab::sensors && !has_sensors) work.view.open_tab(Tab::settings);
    ui::choose(std::span(tabs).first(tabs.size() - (has_sensors ? 0 : 1)), work.preferences.tab);
    if (work.view.tab() == Tab::tracks) return panels::tracks(work);
    const auto tab = static_cast<std::size_t>(work.view.tab());
    ImGui::BeginChild(tabs[tab].label, {0, work.view.tab() == Tab::settings ? -timing_height_ : 0});
    ImGui::BeginDisabled(work.editor.is_waiting());
    contents[tab](work);
    ImGui::EndDisabled();
    ImGui::EndChild();
    if (work.view.tab() != Tab::settings) return;
    const float top = ImGui::GetCursorPosY();
    if (ui::section("Time per stage")) panels::timing(work.latest, renderer_);
    timing_height_ = ImGui::GetCursorPosY() - top;
}

void Layout::draw_panels(Workspace& work, ImVec2 size, bool may_draft) {
    using ui::px;
    Preferences& kept = work.preferences;
    const bool is_clean = work.exports.is_capturing();
    const float grip = px(4);
    const float top = px(38);
    const float bottom = size.y - px(26);
    const float floor = bottom - panels::timeline_height(work);
    const float left = std::floor(std::min(px(kept.left), 0.24F * size.x));
    const float right = std::ceil(size.x - std::min(px(kept.right), 0.38F * size.x));
    const ImVec2 padding = ImGui::GetStyle().WindowPadding;

    region("toolbar", {0, 0}, {size.x, top - 1}, theme::bar, {padding.x, px(8)}, [&] { panels::toolbar(work); });
    region("sources", {0, top}, {left - grip, bottom}, theme::panel, {px(10), px(8)}, [&] { panels::sources(work); });
    region("inspector", {right + grip, top}, {size.x, bottom}, theme::panel, {px(10), px(8)},
           [&] { draw_inspector(work); });
    region("timeline", {left, floor + 1}, {right, bottom}, theme::panel, padding, [&] { panels::timeline(work); });
    region("status", {0, bottom + 1}, size, theme::bar, {padding.x, px(5)},
           [&] { panels::status(work.latest, devices_); });
    region("view", {left, top}, {right, floor}, 0, {0, 0}, [&] {
        viewport_.draw(work, may_draft);
        const bool is_blank =
            work.editor.scene().is_empty() && !panels::has_sensors_tab(work.editor.scene()) && !work.list.is_opened();
        if (!is_clean) is_blank ? panels::welcome(work) : panels::view_controls(work);
        if (!is_clean) panels::placing_offer(work);
    });
    const auto resize = [](float& width, float by, Limits limits) {
        width = std::clamp<float>(width + by, limits.least, limits.most);
    };
    resize(kept.left, splitter("left", {left - grip, top}, {left, bottom}), Preferences::left_limits);
    resize(kept.right, -splitter("right", {right, top}, {right + grip, bottom}), Preferences::right_limits);
    if (!is_clean) work.notices.draw({(left + right) / 2, floor - px(work.view.is_planning() ? 68 : 44)}, right - left);
    panels::video_progress(work.exports, {left, floor + 1}, {right, bottom});
}

void Layout::draw(Workspace& work, bool with_panels, bool may_draft) {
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
        draw_panels(work, size, may_draft);
        work.files.is_asking() ? work.files.draw_question() : work.forms.draw();
    } else {
        viewport_.draw(work, may_draft);
    }
    ImGui::End();
}

}  // namespace vs
