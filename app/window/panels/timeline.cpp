#include <algorithm>

#include "app/window/editing/scene_editor.hpp"
#include "app/window/editing/scene_files.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/reviewing/track_list.hpp"
#include "app/window/viewing/player_state.hpp"
#include "core/backend/storage.hpp"
#include "core/base/clock.hpp"
#include "core/results/moment.hpp"
#include "engine/player.hpp"
#include "io/export/tracks.hpp"

namespace vs::panels {
namespace {

std::string clock_text(double time_s, int decimals) {
    const double scale = std::pow(10.0, decimals);
    const double size_s = std::round(std::abs(time_s) * scale) / scale;
    return fmt::format("{}{:.0f}:{:0{}.{}f}", time_s < 0 && size_s > 0 ? "-" : "", std::floor(size_s / 60),
                       std::fmod(size_s, 60), decimals > 0 ? decimals + 3 : 2, decimals);
}

void track(Player& player, const PlayerState& latest, float width, double time_s) {
    const Moment& now = latest.moment();
    const double length_s = std::max(now.end_s - now.start_s, 1e-9);
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    ImGui::InvisibleButton("track", {width, ImGui::GetFrameHeight()});
    const double pointed_s =
        now.start_s + length_s * std::clamp((ImGui::GetMousePos().x - corner.x) / width, 0.0F, 1.0F);
    if (ImGui::IsItemActivated() || (ImGui::IsItemActive() && ImGui::GetIO().MouseDelta.x != 0))
        player.seek(pointed_s, true);
    // Playback rests while the handle is held.
    ImGuiStorage& state = *ImGui::GetStateStorage();
    if (ImGui::IsItemActivated()) {
        state.SetBool(ImGui::GetID("was playing"), latest.status().playing);
        player.set_playing(false);
    }
    if (ImGui::IsItemDeactivated() && state.GetBool(ImGui::GetID("was playing"))) player.set_playing(true);
    if (ImGui::IsItemActive()) time_s = pointed_s;
    ui::tooltip(clock_text(pointed_s, 3));

    ImDrawList& list = *ImGui::GetWindowDrawList();
    const float y = corner.y + std::round(ImGui::GetFrameHeight() / 2);
    const float x = corner.x + width * static_cast<float>(std::clamp((time_s - now.start_s) / length_s, 0.0, 1.0));
    const float half = ui::px(2);
    list.AddRectFilled({corner.x, y - half}, {corner.x + width, y + half}, rgba(0x343C4A), half);
    list.AddRectFilled({corner.x, y - half}, {x, y + half}, theme::accent, half);
    list.AddCircleFilled({x, y}, ui::px(ImGui::IsItemHovered() || ImGui::IsItemActive() ? 7 : 6), theme::text);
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
        ui::text(
            fmt::format("Recording  {}  {}", clock_text(recording->elapsed_s, 0), describe_bytes(recording->bytes)),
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
void live_timeline(Player& player, const PlayerState& latest, const SceneFiles& files) {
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
    ui::text(now.utc_zero_s ? iso_8601(*now.utc_zero_s + now.time_s).substr(11, 8) + " UTC" : "No frame yet");
    ui::tooltip(clock_text(now.time_s, 3) + " since the first frame");
    ImGui::SameLine(start + ui::px(152));
    record_controls(player, latest, files);
}

}  // namespace

void timeline(Workspace& work) {
    if (work.latest.moment().is_live) return live_timeline(work.player, work.latest, work.files);
    if (!work.latest.has_sources()) {
        ImGui::AlignTextToFramePadding();
        if (work.list.is_opened()) {
            return ui::text(work.list.facts().completeness.is_live
                                ? "Live cameras left no footage to play."
                                : "The footage was not found. Drop its videos on the window.",
                            theme::muted);
        }
        return ui::text(work.editor.scene().is_only_volume() ? "A volume from a file has no time to play."
                                                             : "Nothing to play until a camera has a source.",
                        theme::muted);
    }
    const Player::Status& status = work.latest.status();
    const double time_s = status.seeking_s.value_or(work.latest.moment().time_s);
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

    // The clock's place is as wide as its longest reading, so that the track stays still.
    const std::string end = clock_text(work.latest.moment().end_s, 3);
    const float clock_width = ImGui::CalcTextSize("0").x * static_cast<float>(end.size());
    const float gap = ui::px(12);
    const float menu_width = ui::px(68);
    ImGui::SameLine();
    const float start = ImGui::GetCursorPosX();
    ui::text(clock_text(time_s, 3));
    if (work.latest.moment().utc_zero_s) ui::tooltip(iso_8601(*work.latest.moment().utc_zero_s + time_s));
    ImGui::SameLine(start + clock_width + ui::px(4));

    // A narrow window gives the track the room of the end time, and then that of the speed and loop buttons.
    const float room = ImGui::GetContentRegionAvail().x;
    const float buttons_width = gap + menu_width + ui::px(4) + ui::px(30);
    const float end_width = gap + ImGui::CalcTextSize(end.c_str()).x;
    const bool has_buttons = room > buttons_width + ui::px(60);
    const bool has_end = room > buttons_width + end_width + ui::px(120);
    track(work.player, work.latest,
          std::max(room - (has_buttons ? buttons_width : 0) - (has_end ? end_width : 0), 1.0F), time_s);
    if (has_end) {
        ImGui::SameLine(0, gap);
        ui::text(end, theme::muted);
    }
    if (!has_buttons) return;
    ImGui::SameLine(0, gap);
    speed_menu(work.player, work.latest, menu_width);
    ImGui::SameLine(0, ui::px(4));
    if (ui::tool_button(icon::loop, "", "Start again at the end.", "L", status.looping))
        work.player.set_looping(!status.looping);
}

}  // namespace vs::panels
