#include <algorithm>

#include <fmt/ranges.h>

#include "app/window/panels/panels.hpp"
#include "app/window/viewing/player_state.hpp"
#include "engine/health/dropped.hpp"
#include "render/view/trails.hpp"
#include "scene/scene.hpp"

void vs::panels::status(const PlayerState& latest, const Devices& devices) {
    ImGui::PushFont(nullptr, theme::small_font_size);
    const auto item = [](std::string_view words, std::string_view help, ImU32 colour) {
        ui::text(words, colour);
        ui::tooltip(help);
        ImGui::SameLine(0, ui::px(22));
    };
    if (!latest.hides_machine()) {
        item(devices.backend, "Where the volume is computed. --backend and --device choose.", theme::muted);
        item(devices.is_zero_copy ? "\u25CF Zero-copy" : "Images are uploaded",
             "How images reach Vulkan: " + devices.handover + ".", devices.is_zero_copy ? theme::good : theme::muted);
    }
    const Moment& now = latest.moment();
    if (now.unwatched_s > 1.5 * now.period_s) {
        item(now.is_watched ? fmt::format("{:.1f} s not watched", now.unwatched_s)
                            : fmt::format("{}  Not watching ({:.1f} s in all)", icon::warning, now.unwatched_s),
             "No target can be found unless two cameras have pictures and are not blinded. Their tiles say why not.",
             now.is_watched ? theme::muted : theme::caution);
    }
    if (now.dropped != Dropped()) {
        item(fmt::format("{}  Dropped", icon::warning),
             fmt::format("{}", fmt::join(describe(now.dropped, *now.scene->settings), "\n")), theme::caution);
    }
    const std::string drawing = "Drawn by " + devices.drawing;
    if (!latest.hides_machine() &&
        ImGui::GetContentRegionAvail().x > ImGui::CalcTextSize(drawing.c_str()).x + ui::px(300))
        item(drawing, "The Vulkan device.", theme::muted);
    ImGui::NewLine();

    const std::size_t found = latest.moment().detections.size();
    const std::size_t followed = present_targets(latest.moment()).size();
    // Reading out a pixel is work too, but not worth a word.
    constexpr float brief_s = 0.3F;
    float& busy_s = *ImGui::GetStateStorage()->GetFloatRef(ImGui::GetID("busy"));
    busy_s = latest.status().busy ? busy_s + ImGui::GetIO().DeltaTime : 0;
    std::string pace = busy_s > brief_s ? "Working\u2026" : (latest.moment().is_live ? "Held, but tracking" : "Paused");
    if (latest.status().playing) {
        const bool has_frames = std::ranges::any_of(latest.moment().states, &CameraState::present);
        pace = has_frames ? fmt::format("{:.0f} frames a second", latest.status().rate) : "No frames";
    }
    if (latest.hides_machine()) pace.clear();
    ui::right_text(fmt::format("{} {}, {} {}     {}", found, found == 1 ? "detection" : "detections", followed,
                               followed == 1 ? "track" : "tracks", pace));
    ImGui::PopFont();
}
