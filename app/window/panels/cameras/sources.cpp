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

std::string problems_of(const AlignmentState& alignment, std::size_t index) {
    std::string problems;
    for (const Problem& problem : alignment.problems()) {
        if (problem.camera == index) problems += problem.text + "\n";
    }
    return problems;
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
    const LiveStatus& live = *state.live;
    text += fmt::format("\n{} frames received, {} dropped; outages: {}\nComputed {:.0f} ms after {}", live.received,
                        live.dropped, live.outages, 1e3 * state.delay_s,
                        live.follows_wall_clock ? "they were taken, by its own clock" : "they arrive");
    if (!live.link) return text;
    return text + fmt::format("\n{:.1f} kB/s from its node, a round trip of {:.0f} ms; messages refused: {}",
                              live.link->bytes_per_s / 1e3, 1e3 * live.link->round_trip_s, live.link->refused);
}

void draw_picture(Workspace& work, std::size_t index, ImVec2 corner, ImVec2 size) {
    const Moment& now = work.latest.moment();
    ImDrawList& list = *ImGui::GetWindowDrawList();
    if (is_absent(now.states[index])) return draw_absence(now, index, corner, size);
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
        if (!work.view.layers().detections || !pixel || !detection.cameras[index]) continue;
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
        // The other tabs have a camera's controls of their own.
        if (work.view.tab() == Tab::tracks || work.view.tab() == Tab::sensors) work.view.open_tab(Tab::cameras);
        if (work.view.is_marking()) work.view.look_through(index);
    }
    const bool hovered = ImGui::IsItemHovered();
    if (hovered && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)) work.view.toggle_camera(index);
    if (!ImGui::IsItemVisible()) return;
    if (hovered) {
        ui::tooltip(fmt::format("{}\n{}{}", now.scene->cameras[index].name, problems_of(work.alignment, index),
                                describe_source(now, index)),
                    work.view.middle() == Middle::pictures ? "Click to choose it, double-click to show it alone"
                                                           : "Click to choose it, double-click to look through");
    }

    ImDrawList& list = *ImGui::GetWindowDrawList();
    const ImU32 colour = rgba(camera_rgb(index));
    list.AddRectFilled(corner, corner + size, theme::well, ui::px(4));
    draw_picture(work, index, corner, size);
    draw_live_figures(state, corner, size);
    if (work.editor.selected() == index || hovered)
        list.AddRect(corner, corner + size, work.editor.selected() == index ? colour : theme::muted, ui::px(4), 0,
                     ui::px(1.5F));

    draw_caption(work, index, corner + ImVec2(0, size.y), width);
}

}  // namespace

bool is_absent(const CameraState& state) {
    return !state.present || (state.live && !state.live->cause.empty());
}

void draw_absence(const Moment& now, std::size_t index, ImVec2 corner, ImVec2 size) {
    const std::optional<LiveStatus>& live = now.states[index].live;
    const auto say = [&](std::string_view words, float pivot, ImU32 colour) {
        ui::draw_text(corner + size / 2, {0.5F, pivot}, ui::shortened(words, size.x - ui::px(12), true), colour);
    };
    if (!live || live->cause.empty()) {
        const bool is_connecting = live && live->state == LiveStatus::State::connecting;
        const char* words = !has_source(now.scene->cameras[index]) ? "No source" : "No frame at this time";
        return say(is_connecting ? "Connecting\u2026" : words, 0.5F, theme::muted);
    }
    const bool is_lost = live->state == LiveStatus::State::lost;
    const char* title =
        !is_lost ? "Does not fit its lens" : (live->outages > 0 ? "Lost; trying again" : "Absent; trying again");
    say(fmt::format("{}  {}", icon::warning, title), 1, theme::danger);
    if (is_lost) say(live->cause, -0.15F, theme::muted);
}

void draw_live_figures(const CameraState& state, ImVec2 corner, ImVec2 size) {
    if (!state.live) return;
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
    const std::string words =
        fmt::format("{:.{}f}/s  {:.0f} ms", live.rate, live.rate < 10 ? 1 : 0, 1e3 * state.delay_s);
    ui::draw_text(corner + ImVec2(ui::px(17), height / 2), {0, 0.5F},
                  ui::shortened(words, size.x - taken - ui::px(27), true), theme::text);
}

void draw_caption(Workspace& work, std::size_t index, ImVec2 corner, float width, std::string_view more) {
    const Moment& now = work.latest.moment();
    const CameraState& state = now.states[index];
    const SceneCamera& camera = now.scene->cameras[index];
    const bool is_blind = state.blindness != Blindness::none;
    std::string activity = state.present ? describe_share(state.changed_share) : "";
    if (state.present && width > ui::px(200)) activity += " changed";
    if (is_blind) activity = fmt::format("Blinded: {}", name_of(lapse_of(state.blindness)));
    if (!is_calibrated(camera)) activity = is_placed(camera) ? "Lens unknown" : "Not placed";
    if (!camera.is_enabled) activity = "Switched off";
    const bool is_amiss = !takes_part(camera) || is_blind || state.changed_share > noisy_share;
    if (!is_amiss && width < ui::px(110)) activity.clear();
    const ImVec2 line = corner + ImVec2(0, ui::px(21) / 2 + ui::px(1));
    const float taken = ui::draw_text(line + ImVec2(width, 0), {1, 0.5F}, ui::shortened(activity, 0.6F * width, true),
                                      is_amiss ? theme::caution : theme::muted)
                            .x;
    ImGui::GetWindowDrawList()->AddCircleFilled(line + ImVec2(ui::px(4), 0), ui::px(3.5F), rgba(camera_rgb(index)));
    const bool has_problems = !problems_of(work.alignment, index).empty();
    const std::string before = has_problems ? fmt::format("{}  ", icon::warning) : "";
    const std::string after = (work.view.through() == index ? fmt::format("  {}", icon::eye) : "") + std::string(more);
    const float room = width - taken - ui::px(19);
    const std::string name = ui::shortened(before + work.editor.scene().cameras[index].name,
                                           std::max(room - ui::small_text_size(after).x, room / 2), true);
    ui::draw_text(line + ImVec2(ui::px(13), 0), {0, 0.5F}, ui::shortened(name + after, room, true),
                  has_problems ? theme::caution : theme::text);
}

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

    // The scroll bar has the panel's margin. If it took from the pictures, they might then fit without it, and so on.
    const float width = ImGui::GetContentRegionAvail().x;
    ImGui::SetNextWindowContentSize({width, 0});
    ImGui::BeginChild("list", {width + ImGui::GetStyle().ScrollbarSize, 0});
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
