// The timeline's row of buttons and its clock, and the room that its lanes get.
#include <algorithm>
#include <cmath>

#include <imgui.h>
#include <imgui_stdlib.h>

#include "app/window/controls/notices.hpp"
#include "app/window/editing/scene_editor.hpp"
#include "app/window/editing/scene_files.hpp"
#include "app/window/panels/timeline/lanes.hpp"
#include "app/window/preferences.hpp"
#include "app/window/reviewing/track_list.hpp"
#include "app/window/timeline/timeline_state.hpp"
#include "app/window/viewing/player_state.hpp"
#include "core/backend/storage.hpp"
#include "core/base/clock.hpp"
#include "core/results/moment.hpp"
#include "engine/player.hpp"
#include "io/export/tracks.hpp"

namespace vs::panels {
namespace {

constexpr float row_height = 42;

bool has_lanes(Workspace& work) {
    constexpr float tall_window = 660;
    const LanesChoice choice = work.preferences.lanes;
    return work.timeline.has_times() &&
           (choice == LanesChoice::open ||
            (choice == LanesChoice::usual && ImGui::GetIO().DisplaySize.y >= ui::px(tall_window)));
}

/// The kind of time, the range and the zoom. It stands on the last item, and opens if that was `pressed`.
void timeline_menu(Workspace& work, bool pressed) {
    if (pressed) ImGui::OpenPopup("timeline");
    if (!ImGui::IsPopupOpen("timeline")) return;
    ImGui::SetNextWindowPos(ImGui::GetItemRectMin() - ImVec2(0, ui::px(6)), ImGuiCond_Always, {0, 1});
    if (!ImGui::BeginPopup("timeline")) return;
    TimelineState& state = work.timeline;
    const bool is_live =
        work.latest.moment().is_live || (work.list.is_stored() && work.list.facts().completeness.is_live);
    const bool is_dated = work.latest.has_sources() ? work.latest.moment().utc_zero_s.has_value()
                                                    : work.list.facts().utc_zero_s.has_value();
    const auto style_item = [&](TimeStyle style, const char* words, bool is_possible, const char* why_not) {
        if (ui::menu_item(state.scale().style() == style ? icon::check : "", words, {}, is_possible))
            work.preferences.time_style = style;
        if (!is_possible) ui::tooltip(why_not);
    };
    constexpr const char* undated = "Neither the footage's tags, its names nor its timestamps say when it was taken.";
    style_item(TimeStyle::elapsed, "Time from the start", !is_live || !is_dated,
               "Live cameras have only the time of day.");
    style_item(TimeStyle::utc, "Time of day, UTC", is_dated, undated);
    style_item(TimeStyle::local, "Time of day, in this computer's zone", is_dated, undated);
    ImGui::Separator();
    const std::optional<TimeSpan> range = state.range();
    if (ui::menu_item("", "Start the range at this time", "I", state.now_s().has_value())) state.mark_range(true);
    if (ui::menu_item("", "End the range at this time", "O", state.now_s().has_value())) state.mark_range(false);
    if (ui::menu_item("", "Clear the range", "Shift+click", range.has_value())) state.clear_range();
    ImGui::Separator();
    if (ui::menu_item("", "Zoom to the range", {}, range.has_value()) && range) {
        const double margin_s = 0.05 * range->length_s();
        state.show({range->from_s - margin_s, range->to_s + margin_s});
    }
    if (ui::menu_item("", "Show everything", "Double-click", state.is_zoomed())) state.show(state.whole());
    ImGui::EndPopup();
}

/// All of the footage, with the part that the lanes show and the range.
void overview(Workspace& work, float width) {
    TimelineState& state = work.timeline;
    const TimeSpan all{state.whole().from_s, std::max(work.latest.moment().end_s, state.whole().from_s + 1e-9)};
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    ImGui::InvisibleButton("overview", {width, ImGui::GetFrameHeight()});
    const double pointed_s =
        all.from_s + all.length_s() * std::clamp((ImGui::GetMousePos().x - corner.x) / width, 0.0F, 1.0F);
    if (ImGui::IsItemActivated() || (ImGui::IsItemActive() && ImGui::GetIO().MouseDelta.x != 0)) {
        state.scrub_to(pointed_s);
        if (!state.shown().has(pointed_s)) state.pan(pointed_s - (state.shown().from_s + state.shown().to_s) / 2);
    }
    if (ImGui::IsItemDeactivated()) state.end_drag();
    ui::tooltip(state.scale().text(pointed_s));

    ImDrawList& list = *ImGui::GetWindowDrawList();
    const float y = corner.y + std::round(ImGui::GetFrameHeight() / 2);
    const auto x_of = [&](double time_s) {
        return corner.x + width * static_cast<float>(std::clamp((time_s - all.from_s) / all.length_s(), 0.0, 1.0));
    };
    const auto band = [&](TimeSpan span, float half, ImU32 colour) {
        list.AddRectFilled({x_of(span.from_s) - 1, y - half}, {x_of(span.to_s) + 1, y + half}, colour, ui::px(2));
    };
    const double time_s = ImGui::IsItemActive() ? pointed_s : state.now_s().value_or(all.from_s);
    if (state.is_zoomed() && has_lanes(work)) band(state.shown(), ui::px(9), rgba(0xFFFFFF, 0.16));
    band(all, ui::px(2), theme::control_hovered);
    band(state.range().value_or(TimeSpan{all.from_s, time_s}), ui::px(2), theme::accent);
    list.AddCircleFilled({x_of(time_s), y}, ui::px(ImGui::IsItemHovered() || ImGui::IsItemActive() ? 7 : 6),
                         theme::text);
}

/// The present time, over which another can be typed.
void clock_field(Workspace& work) {
    TimelineState& state = work.timeline;
    const TimeScale& scale = state.scale();
    const double now_s = state.now_s().value_or(0);
    // As wide as its longest reading, so that what follows stays still.
    std::string widest = std::max(scale.text(state.whole().from_s), scale.text(state.whole().to_s),
                                  [](const std::string& a, const std::string& b) { return a.size() < b.size(); });
    std::ranges::replace_if(
        widest, [](char letter) { return letter >= '0' && letter <= '9'; }, '0');
    ImGui::PushStyleVarX(ImGuiStyleVar_FramePadding, ui::px(5));
    ImGui::SetNextItemWidth(ImGui::CalcTextSize(widest.c_str()).x + ui::px(14));
    if (state.take_wish_for_typing()) ImGui::SetKeyboardFocusHere();
    std::string typed = scale.text(now_s);
    const bool is_entered =
        ImGui::InputText("##time", &typed, ImGuiInputTextFlags_AutoSelectAll | ImGuiInputTextFlags_EnterReturnsTrue);
    ImGui::PopStyleVar();
    const bool wants_menu = ImGui::IsItemClicked(ImGuiMouseButton_Right);
    ui::tooltip(
        fmt::format("{}To go to another time, click here. {}",
                    scale.utc_zero_s ? scale.full(now_s) + " " + scale.zone(now_s) + ".\n" : "", scale.typing_help()),
        "Ctrl+G. Right-click for the kind of time.");
    timeline_menu(work, wants_menu);
    if (!is_entered) return;
    const TimeSpan all = state.whole();
    const std::optional<double> time_s = scale.parse_near(typed, now_s, all);
    if (!time_s) return work.notices.warn(fmt::format("That is not a time. {}", scale.typing_help()));
    if (!all.has(*time_s))
        work.notices.note(fmt::format("The footage runs from {} to {}.", scale.full(all.from_s), scale.full(all.to_s)));
    work.player.seek(std::clamp(*time_s, all.from_s, std::max(work.latest.moment().end_s, all.from_s)));
}

/// At the right end of the row.
void lanes_button(Workspace& work) {
    const bool is_open = has_lanes(work);
    ImGui::SameLine(ImGui::GetWindowWidth() - ImGui::GetStyle().WindowPadding.x - ui::px(26));
    if (ui::tool_button(is_open ? icon::down : icon::up, "",
                        "Show or hide the ruler, the tracks and the cameras' clips."))
        work.preferences.lanes = is_open ? LanesChoice::closed : LanesChoice::open;
}

void timeline_lanes(Workspace& work, ImVec2 low, ImVec2 high) {
    const TimeScale& scale = work.timeline.scale();
    const std::string kind = scale.utc_zero_s ? scale.zone(work.timeline.shown().from_s) : "Time";
    ImGui::SetCursorScreenPos(low - ImVec2(ImGui::GetStyle().FramePadding.x, 0));
    ImGui::PushFont(nullptr, theme::small_font_size);
    const bool is_pressed = ui::tool_button("", fmt::format("{}  {}", kind, icon::down).c_str(), "");
    ImGui::PopFont();
    ui::tooltip("Choose the kind of time, the range and the zoom.", scale.date(work.timeline.shown().from_s));
    timeline_menu(work, is_pressed);

    const Lanes lanes(work, low, high);
    draw_lanes(lanes, obey_pointer(lanes));
}

void lanes_with_grip(Workspace& work) {
    const ImVec2 corner = ImGui::GetWindowPos();
    const ImVec2 size = ImGui::GetWindowSize();
    const float margin = ImGui::GetStyle().WindowPadding.x;
    ImGui::SetCursorScreenPos(corner);
    ImGui::InvisibleButton("grip", {size.x, ui::px(4)});
    if (ImGui::IsItemHovered() || ImGui::IsItemActive()) {
        ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeNS);
        ImGui::GetWindowDrawList()->AddRectFilled(corner, ImGui::GetItemRectMax(), theme::accent_fill);
    }
    if (ImGui::IsItemActive() && ui::was_dragged(2)) {
        const float wanted = corner.y + size.y - ImGui::GetMousePos().y - ui::px(row_height);
        work.preferences.lanes_height = std::max(wanted / ImGui::GetStyle().FontScaleDpi, 1.0F);
    }
    if (ImGui::IsItemHovered() && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)) work.preferences.lanes_height = 0;
    timeline_lanes(work, corner + ImVec2(margin, ui::px(4)),
                   corner + size - ImVec2(margin, ui::px(row_height - 4) - 1));
    ImGui::SetCursorPos({margin, size.y + 1 - ui::px(row_height) + ImGui::GetStyle().WindowPadding.y});
}

void speed_menu(Player& player, const PlayerState& latest, float width) {
    ImGui::SetNextItemWidth(width);
    if (!ui::begin_combo(fmt::format("{:g}\u00D7", latest.status().speed)))
        return ui::tooltip("Playback speed. No frame is dropped, so a slow machine plays more slowly.", "[ and ]");
    for (const double speed : Player::speeds) {
        if (ImGui::Selectable(fmt::format("{:g}\u00D7", speed).c_str(), speed == latest.status().speed))
            player.set_speed(speed);
    }
    ImGui::EndCombo();
}

/// It starts at once, as what flies by does not wait for a dialog.
void start_recording(Player& player, const SceneFiles& files, bool only_tracks) {
    constexpr double around_tracks_s = 3;
    std::string stamp = iso_8601(SystemClock().unix_s()).substr(0, 19);
    std::erase(stamp, ':');
    const Path folder = files.folder() / ("recording-" + stamp + "Z");
    player.record(RecordingOptions{folder, only_tracks ? std::optional(around_tracks_s) : std::nullopt});
}

void record_controls(Player& player, const PlayerState& latest, const SceneFiles& files) {
    constexpr const char* dot = "\uF111";
    constexpr const char* square = "\uF04D";
    if (const std::optional<Recorder::Status>& recording = latest.status().recording) {
        if (ui::tool_button(square, "Stop", "End the recording in " + recording->folder.string(), {}, true))
            player.record(std::nullopt);
        ImGui::SameLine();
        ui::text(fmt::format("Recording  {}  {}", TimeScale().text(recording->elapsed_s, 0),
                             describe_bytes(recording->bytes)),
                 theme::danger);
        return;
    }
    bool& only_tracks = *ImGui::GetStateStorage()->GetBoolRef(ImGui::GetID("only tracks"));
    if (ui::tool_button(dot, "Record",
                        "Save the cameras in a new folder beside the scene, with a scene that replays them."))
        start_recording(player, files, only_tracks);
    ImGui::SameLine();
    ImGui::Checkbox("Only around tracks", &only_tracks);
    ui::tooltip("Keep only the times with a track, and three seconds before and after.");
}

/// Live cameras have no past to move through.
void live_row(Workspace& work) {
    Player& player = work.player;
    const PlayerState& latest = work.latest;
    const Moment& now = latest.moment();
    const bool playing = latest.status().playing;
    if (ui::tool_button(playing ? icon::pause : icon::play, "",
                        "Hold this moment, or go back to the present. Tracking and recording go on meanwhile.", "Space",
                        true))
        player.set_playing(!playing);
    ImGui::SameLine();
    const float start = ImGui::GetCursorPosX();
    ui::text(playing ? "Live" : "Held", playing ? theme::good : theme::caution);
    ImGui::SameLine(start + ui::px(42));
    const TimeScale scale = latest.time_scale();
    ui::text(now.utc_zero_s ? scale.brief(now.time_s) + " " + scale.zone(now.time_s) : "No frame yet");
    ui::tooltip(scale.date(now.time_s), "Right-click for the kind of time.");
    timeline_menu(work, ImGui::IsItemClicked(ImGuiMouseButton_Right));
    ImGui::SameLine(start + ui::px(152));
    record_controls(player, latest, work.files);
}

void nothing_to_play(Workspace& work) {
    ImGui::AlignTextToFramePadding();
    if (work.list.is_opened()) {
        return ui::text(work.list.facts().completeness.is_live
                            ? "Live cameras left no footage to play."
                            : "The footage was not found. Drop its videos on the window.",
                        theme::muted);
    }
    ui::text(work.editor.scene().is_only_volume() ? "A volume from a file has no time to play."
                                                  : "Nothing to play until a camera has a source.",
             theme::muted);
}

void playback_row(Workspace& work) {
    const Player::Status& status = work.latest.status();
    ImGui::PushStyleVarX(ImGuiStyleVar_ItemSpacing, ui::px(2));
    if (ui::tool_button(icon::first, "", "Go to the start.", "Home")) work.player.seek(work.latest.moment().start_s);
    ImGui::SameLine();
    if (ui::tool_button(icon::back, "", "Go back one frame.", "Left")) work.player.step(-1);
    ImGui::SameLine();
    if (ui::tool_button(status.playing ? icon::pause : icon::play, "", "Play or pause.", "Space", true))
        work.player.set_playing(!status.playing);
    ImGui::SameLine();
    if (ui::tool_button(icon::forward, "", "Go on one frame.", "Right")) work.player.step(1);
    ImGui::PopStyleVar();
    ImGui::SameLine(0, ui::px(4));
    clock_field(work);
    const float gap = ui::px(12);
    ImGui::SameLine(0, gap);

    // A narrow window gives the overview the room of the end time, and then that of the speed and loop buttons.
    const std::string end = work.timeline.scale().text(work.latest.moment().end_s);
    const float menu_width = ui::px(68);
    const float room = ImGui::GetContentRegionAvail().x - ui::px(30);
    const float buttons_width = gap + menu_width + ui::px(4) + ui::px(30);
    const float end_width = gap + ImGui::CalcTextSize(end.c_str()).x;
    const bool has_buttons = room > buttons_width + ui::px(60);
    const bool has_end = room > buttons_width + end_width + ui::px(120);
    overview(work, std::max(room - (has_buttons ? buttons_width : ui::px(6)) - (has_end ? end_width : 0), 1.0F));
    if (has_end) {
        ImGui::SameLine(0, gap);
        ui::text(end, theme::muted);
    }
    if (!has_buttons) return;
    ImGui::SameLine(0, gap);
    speed_menu(work.player, work.latest, menu_width);
    ImGui::SameLine(0, ui::px(4));
    if (ui::tool_button(icon::loop, "", "Start again at the end of the footage, or of the range.", "L", status.looping))
        work.player.set_looping(!status.looping);
}

}  // namespace

float timeline_height(Workspace& work) {
    if (!has_lanes(work)) return ui::px(row_height);
    const float kept = work.preferences.lanes_height;
    const float most = std::round(0.55F * ImGui::GetIO().DisplaySize.y);
    const float wanted = kept > 0 ? ui::px(kept) : usual_lanes_height(work);
    return ui::px(row_height) + std::max(std::min(wanted, most), least_lanes_height(work));
}

void timeline(Workspace& work) {
    if (has_lanes(work) && ImGui::GetWindowHeight() > ui::px(row_height)) lanes_with_grip(work);
    if (work.latest.moment().is_live) {
        live_row(work);
    } else {
        work.latest.has_sources() ? playback_row(work) : nothing_to_play(work);
    }
    if (work.timeline.has_times()) lanes_button(work);
}

bool time_row(const char* label, std::string_view help, const PlayerState& latest, double& time_s) {
    const TimeScale scale = latest.time_scale();
    const TimeSpan all{latest.moment().start_s, std::max(latest.moment().end_s, latest.moment().start_s)};
    std::string words = scale.text(time_s);
    if (!ui::text_row(label, fmt::format("{} {}", help, scale.typing_help()), words)) return false;
    const std::optional<double> typed_s = scale.parse_near(words, time_s, all);
    if (typed_s) time_s = std::clamp(*typed_s, all.from_s, all.to_s);
    return typed_s.has_value();
}

}  // namespace vs::panels
