#include <algorithm>

#include "app/window/alignment/alignment_state.hpp"
#include "app/window/editing/scene_editor.hpp"
#include "app/window/panels/sensors/sensors.hpp"
#include "app/window/panels/settings/stored_volume.hpp"
#include "app/window/preferences.hpp"
#include "app/window/viewing/camera_pictures.hpp"
#include "app/window/viewing/player_state.hpp"
#include "app/window/viewing/view_state.hpp"
#include "core/results/moment.hpp"
#include "engine/health/findings.hpp"
#include "engine/health/watch_log.hpp"
#include "render/passes/march_request.hpp"
#include "render/view/scenery.hpp"
#include "scene/address.hpp"
#include "scene/calibrated.hpp"

namespace vs::panels {
namespace {

std::string describe_share(double share) {
    return share == 0 ? "0 %" : fmt::format("{:.{}f} %", 100 * share, share < 1e-3 ? 3 : (share < 1e-2 ? 2 : 1));
}

/// Why the camera shows no picture.
void draw_absence(const Moment& now, std::size_t index, ImVec2 corner, ImVec2 size) {
    const std::optional<LiveStatus>& live = now.states[index].live;
    const ImVec2 middle = corner + size / 2;
    if (!live || live->cause.empty()) {
        const bool is_connecting = live && live->state == LiveStatus::State::connecting;
        const char* words = !has_source(now.scene->cameras[index]) ? "No source" : "No frame at this time";
        ui::draw_text(middle, {0.5F, 0.5F}, is_connecting ? "Connecting\u2026" : words, theme::muted);
        return;
    }
    const bool is_lost = live->state == LiveStatus::State::lost;
    const char* title =
        !is_lost ? "Does not fit its lens" : (live->outages > 0 ? "Lost; trying again" : "Absent; trying again");
    ImGui::GetWindowDrawList()->PushClipRect(corner, corner + size, true);
    ui::draw_text(middle, {0.5F, 1}, fmt::format("{}  {}", icon::warning, title), theme::danger);
    if (is_lost) {
        const float overhang = std::max(ui::small_text_size(live->cause).x - size.x + ui::px(12), 0.0F);
        ui::draw_text(middle + ImVec2(overhang / 2, ui::px(2)), {0.5F, 0}, live->cause, theme::muted);
    }
    ImGui::GetWindowDrawList()->PopClipRect();
}

/// Along the top of the picture.
void draw_live_figures(const CameraState& state, ImVec2 corner, ImVec2 size) {
    const LiveStatus& live = *state.live;
    const bool is_sending = live.state == LiveStatus::State::live;
    if (!is_sending && live.dropped == 0) return;
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const float height = ui::px(19);
    list.AddRectFilled(corner, corner + ImVec2(size.x, height), rgba(0x101318, 0.72), ui::px(4),
                       ImDrawFlags_RoundCornersTop);
    const float taken =
        ui::draw_text(corner + ImVec2(size.x - ui::px(6), height / 2), {1, 0.5F},
                      fmt::format("{} dropped", live.dropped), live.dropped > 0 ? theme::caution : theme::muted)
            .x;
    if (!is_sending) return;
    list.AddCircleFilled(corner + ImVec2(ui::px(9), height / 2), ui::px(3), theme::good);
    list.PushClipRect(corner, corner + ImVec2(size.x - taken - ui::px(10), height), true);
    ui::draw_text(corner + ImVec2(ui::px(17), height / 2), {0, 0.5F},
                  fmt::format("{:.{}f}/s  {:.0f} ms", live.rate, live.rate < 10 ? 1 : 0, 1e3 * state.delay_s),
                  theme::text);
    list.PopClipRect();
}

std::string describe_source(const Moment& now, std::size_t index) {
    const SceneCamera& camera = now.scene->cameras[index];
    const CameraState& state = now.states[index];
    const SourceInfo& info = now.states[index].source;
    if (!has_source(camera)) return "It has no source yet.";
    std::string text = state.live ? shown_address(camera.source[0]) + "\n" : "";
    if (state.live && !state.live->cause.empty()) text += state.live->cause + "\n";
    if (!state.live && state.is_frozen) text += "Its picture has frozen, so it sits out.\n";
    if (state.blindness != Blindness::none)
        text += fmt::format("Blinded by {}.\n", describe(lapse_of(state.blindness)));
    if (state.live && info.format.empty()) return text + "No picture has come yet.";
    text += fmt::format(
        "{} x {}, {:.{}g} frames a second ({})\n{} of its pixels changed\n{} frames fell between the moments",
        info.size.x, info.size.y, state.live ? state.live->rate : info.frame_rate, state.live ? 3 : 5, info.format,
        describe_share(state.changed_share), state.skipped);
    if (!state.live) return text;
    return text + fmt::format("\n{} frames received, {} dropped; outages: {}\nComputed {:.0f} ms after {}",
                              state.live->received, state.live->dropped, state.live->outages, 1e3 * state.delay_s,
                              state.live->follows_wall_clock ? "they were taken, by its own clock" : "they arrive");
}

void draw_picture(Workspace& work, std::size_t index, ImVec2 corner, ImVec2 size) {
    const Moment& now = work.latest.moment();
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const CameraState& state = now.states[index];
    if (!state.present || (state.live && !state.live->cause.empty())) return draw_absence(now, index, corner, size);
    const Camera& camera = now.rig.cameras[index];
    const ImVec2 pixels(static_cast<float>(camera.lens.size.x), static_cast<float>(camera.lens.size.y));
    const float scale = std::min(size.x / pixels.x, size.y / pixels.y);
    const ImVec2 low = corner + (size - pixels * scale) / 2;
    const ImVec2 high = low + pixels * scale;
    work.pictures.note_size(index, std::max(pixels.x, pixels.y) * scale * ImGui::GetIO().DisplayFramebufferScale.x);
    list.AddImageRounded(work.pictures.picture_texture(index), low, high, {0, 0}, {1, 1}, IM_COL32_WHITE, ui::px(4));
    if (work.view.layers().motion)
        list.AddImage(work.pictures.motion_texture(index), low, high, {0, 0}, {1, 1}, rgba(motion_rgb));
    mask_tint(work.pictures, work.editor, work.view, index, low, high - low);
    for (const Detection& detection : now.detections) {
        const std::optional<glm::vec2> pixel = camera.project(detection.position);
        if (!work.view.layers().detections || !pixel || (detection.cameras >> index & 1U) == 0) continue;
        const float radius = ui::px(now.detections.size() > 24 ? 1 : 4.5F);
        list.AddCircle(low + ImVec2(pixel->x + 0.5F, pixel->y + 0.5F) * scale, radius, rgba(detection_rgb, 0.8), 0,
                       ui::px(1));
    }
}

void source(Workspace& work, std::size_t index, float tallest) {
    const Moment& now = work.latest.moment();
    const CameraState& state = now.states[index];
    const glm::vec2 pixels = now.rig.cameras[index].lens.size;
    const float width = std::max(ImGui::GetContentRegionAvail().x, 1.0F);
    const float caption = ui::px(21);
    const ImVec2 size(width, std::round(std::clamp(width * pixels.y / pixels.x, ui::px(30), tallest)));
    const ImVec2 corner = ImGui::GetCursorScreenPos();

    if (ImGui::InvisibleButton("source", size + ImVec2(0, caption))) {
        work.editor.select(index);
        if (work.view.tab() != Tab::plan && work.view.tab() != Tab::align) work.view.open_tab(Tab::cameras);
        if (work.view.is_marking()) work.view.look_through(index);
    }
    const bool hovered = ImGui::IsItemHovered();
    if (hovered && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left))
        work.view.look_through(work.view.through() == index ? std::nullopt : std::optional(index));
    if (!ImGui::IsItemVisible()) return;
    std::string problems;
    for (const Problem& problem : work.alignment.problems()) {
        if (problem.camera == index) problems += problem.text + "\n";
    }
    if (hovered) ui::tooltip(problems + describe_source(now, index), "Click to edit, double-click to look through");

    ImDrawList& list = *ImGui::GetWindowDrawList();
    const ImU32 colour = rgba(camera_rgb(index));
    list.AddRectFilled(corner, corner + size, theme::well, ui::px(4));
    draw_picture(work, index, corner, size);
    if (state.live) draw_live_figures(state, corner, size);
    if (work.editor.selected() == index || hovered)
        list.AddRect(corner, corner + size, work.editor.selected() == index ? colour : theme::muted, ui::px(4), 0,
                     ui::px(1.5F));

    const ImVec2 line = corner + ImVec2(0, size.y + caption / 2 + ui::px(1));
    const SceneCamera& camera = now.scene->cameras[index];
    const bool is_known = is_calibrated(camera);
    const bool is_blind = state.blindness != Blindness::none;
    std::string activity = state.present ? describe_share(state.changed_share) + " changed" : "";
    if (is_blind) activity = fmt::format("Blinded: {}", name_of(lapse_of(state.blindness)));
    const float taken =
        ui::draw_text(line + ImVec2(width, 0), {1, 0.5F},
                      is_known ? activity : (is_placed(camera) ? "Lens unknown" : "Not placed"),
                      !is_known || is_blind || state.changed_share > noisy_share ? theme::caution : theme::muted)
            .x;
    list.AddCircleFilled(line + ImVec2(ui::px(4), 0), ui::px(3.5F), colour);
    list.PushClipRect(corner, corner + size + ImVec2(-taken - ui::px(6), caption), true);
    std::string name = work.editor.scene().cameras[index].name;
    if (!problems.empty()) name = fmt::format("{}  {}", icon::warning, name);
    if (work.view.through() == index) name += fmt::format("  {}", icon::eye);
    ui::draw_text(line + ImVec2(ui::px(13), 0), {0, 0.5F}, name, problems.empty() ? theme::text : theme::caution);
    list.PopClipRect();
}

}  // namespace

void sources(Workspace& work) {
    ImGui::AlignTextToFramePadding();
    ImGui::PushFont(theme::bold_font(), 0);
    ui::text("Sources");
    ImGui::PopFont();
    ImGui::SameLine(ui::px(72));
    add_camera_menu(work, ui::tool_button(icon::add, "", "Add a camera."));
    ImGui::SameLine(std::max(ImGui::GetWindowWidth() - ui::px(76), ui::px(104)));
    if (ui::tool_button("", "Motion", "Mark the pixels that changed.", "M", work.view.layers().motion))
        work.view.layers().motion = !work.view.layers().motion;

    ImGui::BeginChild("list");
    const std::size_t count = work.editor.scene().cameras.size();
    const float share =
        ImGui::GetContentRegionAvail().y / static_cast<float>(std::max<std::size_t>(count, 1)) - ui::px(27);
    for (std::size_t index = 0; index < count; ++index) {
        ImGui::PushID(static_cast<int>(index));
        source(work, index, std::max(share, ui::px(130)));
        ImGui::PopID();
    }
    cloud_list(work.latest);
    stored_volume_entry(work.editor);
    ImGui::EndChild();
}

}  // namespace vs::panels
