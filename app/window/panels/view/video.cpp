// Exporting the view as a video.
#include <algorithm>

#include "app/window/controls/forms.hpp"
#include "app/window/exporting/exports.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/timeline/timeline_state.hpp"
#include "app/window/viewing/player_state.hpp"
#include "app/window/viewing/view_state.hpp"
#include "core/results/moment.hpp"
#include "engine/player.hpp"

namespace vs::panels {

void ask_for_video(Workspace& work) {
    if (!work.latest.has_sources()) return;
    const bool is_live = work.latest.moment().is_live;
    VideoExport::Request request{.from_s = is_live ? 0 : work.latest.moment().start_s,
                                 .to_s = is_live ? 30 : work.latest.moment().end_s,
                                 .speed = is_live ? 1 : work.latest.status().speed};
    if (const std::optional<TimeSpan> range = is_live ? std::nullopt : work.timeline.range()) {
        request.to_s = std::min(range->to_s, request.to_s);
        request.from_s = std::min(range->from_s, request.to_s);
    }
    const auto draw = [&work, is_live, request]() mutable {
        ui::wrapped_text("The 3D view as it is now, at its size on the screen.");
        if (is_live) {
            ui::drag_row("Length", "Filming starts at once.", {&request.to_s, 1}, 0.2, 1, 86400, "%.0f s");
        } else {
            if (time_row("From", "The time of its first frame.", work.latest, request.from_s))
                request.to_s = std::max(request.to_s, request.from_s);
            if (time_row("To", "The time of its last frame.", work.latest, request.to_s))
                request.from_s = std::min(request.from_s, request.to_s);
            ui::drag_row("Speed", "Below 1 is slow motion.", {&request.speed, 1}, 0.005, Player::speeds.front(),
                         Player::speeds.back(), "%.2f\u00D7");
        }
        ImGui::BeginDisabled(work.view.through().has_value());
        ui::drag_row("Turn", "How far the view goes round the scene meanwhile.", {&request.turn_deg, 1}, 1, -3600, 3600,
                     "%.0f\u00B0");
        ImGui::EndDisabled();
        const ui::Answer answer = ui::accept_or_cancel("Export\u2026");
        if (answer == ui::Answer::accept) work.exports.ask_for_video(request);
        return answer != ui::Answer::none;
    };
    work.forms.ask({"Export a video of the view", draw, 380});
}

void video_progress(Exports& exports, ImVec2 low, ImVec2 high) {
    if (exports.video() != nullptr && !ImGui::IsPopupOpen("video")) ImGui::OpenPopup("video");
    ImGui::SetNextWindowPos(low);
    ImGui::SetNextWindowSize(high - low);
    ImGui::PushStyleColor(ImGuiCol_ModalWindowDimBg, 0U);  // it would be filmed
    ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, 0);
    const bool is_open =
        ImGui::BeginPopupModal("video", nullptr, ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove);
    ImGui::PopStyleVar();
    ImGui::PopStyleColor();
    if (!is_open) return;
    if (exports.video() != nullptr) {
        ui::progress_bar(exports.video()->progress(), "Filming " + exports.video()->file().filename().string(),
                         ImGui::GetContentRegionAvail().x - ui::px(170));
        ImGui::SameLine();
        if (ui::button("", "Stop here", {}, false, ui::px(86))) exports.finish_video();
        ImGui::SameLine();
        if (ui::button("", "Cancel", {}, false, ui::px(68)) || ImGui::IsKeyPressed(ImGuiKey_Escape))
            exports.cancel_video();
    }
    if (exports.video() == nullptr) ImGui::CloseCurrentPopup();
    ImGui::EndPopup();
}

}  // namespace vs::panels
