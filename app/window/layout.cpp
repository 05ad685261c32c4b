#include "app/window/layout.hpp"

#include <algorithm>

#include <glm/common.hpp>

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

/// Returns how far it was dragged, across its length.
float splitter(const char* name, ImVec2 low, ImVec2 high) {
    if (high.x <= low.x || high.y <= low.y) return 0;
    const bool is_upright = high.y - low.y > high.x - low.x;
    ImGui::SetCursorScreenPos(low);
    ImGui::InvisibleButton(name, high - low);
    const bool lit = ImGui::IsItemHovered() || ImGui::IsItemActive();
    if (lit) ImGui::SetMouseCursor(is_upright ? ImGuiMouseCursor_ResizeEW : ImGuiMouseCursor_ResizeNS);
    ImGui::GetWindowDrawList()->AddRectFilled(low, high, lit ? theme::accent_fill : theme::panel);
    return ImGui::IsItemActive() && !ImGui::IsItemActivated() ? ImGui::GetIO().MouseDelta[is_upright ? 0 : 1] : 0;
}

/// Lets the rows of the present window fade where more follow, so that none looks cut off.
void fade_lower_edge() {
    if (ImGui::GetScrollY() >= ImGui::GetScrollMaxY()) return;
    const ImVec2 low = ImGui::GetWindowPos() + ImVec2(0, ImGui::GetWindowHeight() - ui::px(28));
    const ImVec2 high = low + ImVec2(ImGui::GetWindowWidth() - ImGui::GetStyle().ScrollbarSize, ui::px(28));
    constexpr ImU32 clear = theme::panel & ~IM_COL32_A_MASK;
    ImGui::GetWindowDrawList()->AddRectFilledMultiColor(low, high, clear, clear, theme::panel, theme::panel);
}

glm::ivec4 in_pixels(ImVec2 low, ImVec2 high) {
    return {glm::round(ui::in_pixels(low)), glm::max(glm::round(ui::in_pixels(high - low)), 1.0F)};
}

/// Returns the part that the pictures have.
glm::ivec4 draw_wall(Workspace& work, ImVec2 low, ImVec2 high, bool with_controls) {
    using ui::px;
    const ImVec2 top(low.x, low.y + (with_controls ? px(32) : 0));
    const ImVec2 bottom(high.x, high.y - (with_controls ? px(22) : 0));
    const bool is_clean = work.exports.is_capturing();
    region("wall bar", low, {high.x, top.y}, theme::bar, {px(6), px(5)}, [&] {
        if (!is_clean) panels::wall_bar(work);
    });
    region("wall", top, bottom, theme::bar, {0, 0}, [&] { panels::wall(work); });
    region("readout", {low.x, bottom.y}, high, theme::bar, {0, 0}, [&] {
        if (!is_clean) panels::wall_readout(work);
    });
    return in_pixels(top, bottom);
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
    ImGui::BeginChild(tabs[tab].label);
    ImGui::BeginDisabled(work.editor.is_waiting());
    contents[tab](work);
    ImGui::EndDisabled();
    if (work.view.tab() == Tab::settings && ui::section("Time per stage")) panels::timing(work.latest, renderer_);
    fade_lower_edge();
    ImGui::EndChild();
}

void Layout::draw_middle(Workspace& work, ImVec2 low, ImVec2 high, bool with_controls, bool may_draft) {
    const Middle middle = work.view.middle();
    captured_ = in_pixels(low, high);
    shows_view_ = middle != Middle::pictures;
    if (!shows_view_) {
        captured_ = draw_wall(work, low, high, with_controls);
        return;
    }
    if (middle == Middle::both) {
        // The pictures go to the left of a wide view, and above any other.
        const ImVec2 size = high - low;
        const int axis = size.x > 1.6F * size.y ? 0 : 1;
        double& share = work.view.layout().share;
        ImVec2 end = high;
        end[axis] = std::round(low[axis] + static_cast<float>(share) * size[axis]);
        draw_wall(work, low, end, with_controls);
        low[axis] = end[axis];
        end[axis] += ui::px(4);
        share = std::clamp(share + splitter("middle", low, end) / std::max(size[axis], 1.0F), WindowLayout::least_share,
                           WindowLayout::most_share);
        low[axis] = end[axis];
    }
    region("view", low, high, 0, {0, 0}, [&] {
        viewport_.draw(work, with_controls, may_draft);
        if (!with_controls || work.exports.is_capturing()) return;
        const bool is_blank =
            work.editor.scene().is_empty() && !panels::has_sensors_tab(work.editor.scene()) && !work.list.is_opened();
        is_blank ? panels::welcome(work) : panels::view_controls(work);
        panels::placing_offer(work);
    });
}

void Layout::draw_panels(Workspace& work, ImVec2 size, bool may_draft) {
    using ui::px;
    Preferences& kept = work.preferences;
    const WindowLayout shown = kept.layout;
    const bool is_clean = work.exports.is_capturing();
    const float grip = px(4);
    const float top = px(38);
    const float bottom = size.y - px(26);
    const float timeline_top = bottom - panels::timeline_height(work);
    const float floor = shown.timeline ? timeline_top : bottom;
    const float left = shown.sources ? std::floor(std::min(px(kept.left), 0.24F * size.x)) : 0;
    const float right = shown.inspector ? std::ceil(size.x - std::min(px(kept.right), 0.38F * size.x)) : size.x;
    const ImVec2 padding = ImGui::GetStyle().WindowPadding;

    region("toolbar", {0, 0}, {size.x, top - 1}, theme::bar, {padding.x, px(8)}, [&] { panels::toolbar(work); });
    region("sources", {0, top}, {left - grip, bottom}, theme::panel, {px(10), px(8)}, [&] { panels::sources(work); });
    region("inspector", {right + grip, top}, {size.x, bottom}, theme::panel, {px(10), px(8)},
           [&] { draw_inspector(work); });
    region("timeline", {left, floor + 1}, {right, bottom}, theme::panel, padding, [&] { panels::timeline(work); });
    region("status", {0, bottom + 1}, size, theme::bar, {padding.x, px(5)},
           [&] { panels::status(work.latest, devices_); });
    draw_middle(work, {left, top}, {right, floor}, true, may_draft);
    const auto resize = [](float& width, float by, Limits limits) {
        width = std::clamp<float>(width + by / ImGui::GetStyle().FontScaleDpi, limits.least, limits.most);
    };
    if (shown.sources)
        resize(kept.left, splitter("left", {left - grip, top}, {left, bottom}), Preferences::left_limits);
    if (shown.inspector)
        resize(kept.right, -splitter("right", {right, top}, {right + grip, bottom}), Preferences::right_limits);
    if (!is_clean) work.notices.draw({(left + right) / 2, floor - px(work.view.is_planning() ? 68 : 44)}, right - left);
    panels::video_progress(work.exports, {left, timeline_top + 1}, {right, bottom});
}

void Layout::draw(Workspace& work, bool with_panels, bool may_draft) {
    const ImVec2 size = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowPos({0, 0});
    ImGui::SetNextWindowSize(size);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {0, 0});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowMinSize, {1, 1});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, 0);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 0);
    ImGui::Begin("voxelscope", nullptr,
                 fixed | ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoBackground | ImGuiWindowFlags_NoMove |
                     ImGuiWindowFlags_NoBringToFrontOnFocus);
    ImGui::PopStyleVar(4);
    if (with_panels) {
        panels::shortcuts(work);
        draw_panels(work, size, may_draft);
        work.files.is_asking() ? work.files.draw_question() : work.forms.draw();
    } else {
        draw_middle(work, {0, 0}, size, false, may_draft);
    }
    ImGui::End();
}

}  // namespace vs
