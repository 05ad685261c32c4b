// What is wrong with the cameras, and the two ways to correct them.
#include <algorithm>

#include "app/window/alignment/alignment_state.hpp"
#include "app/window/editing/scene_editor.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/viewing/player_state.hpp"
#include "app/window/viewing/view_state.hpp"
#include "render/view/scenery.hpp"
#include "scene/address.hpp"

namespace vs::panels {
namespace {

void diagnosis_rows(ViewState& view, AlignmentState& alignment) {
    if (alignment.problems().empty()) return ui::remark(icon::done, theme::good, "No problem found.");
    for (const Problem& problem : alignment.problems()) {
        ui::remark(icon::warning, problem.is_fault ? theme::danger : theme::caution, problem.text);
        if (!problem.camera) continue;
        ui::tooltip("Click to look through this camera");
        if (ImGui::IsItemClicked()) view.look_through(problem.camera);
    }
}

void self_correction_rows(const PlayerState& latest, SceneEditor& editor, AlignmentState& alignment) {
    Corrector& corrector = alignment.corrector();
    RefineOptions& options = corrector.options;
    const bool can_start =
        std::ranges::count_if(editor.scene().cameras, [](const SceneCamera& one) { return !one.source.empty(); }) >= 2;
    ui::wrapped_text(can_start ? "Corrects each camera's aim and clock from whatever flew by. Positions stay."
                               : "Corrects each camera's aim and clock, once two or more have a source.");
    ImGui::BeginDisabled(corrector.is_running() || !can_start);
    if (!latest.moment().is_live) {
        double from_s = options.from_s.value_or(latest.moment().start_s);
        if (ui::drag_row("From", "The scene time to start at. After a bump, start there.", {&from_s, 1}, 0.05,
                         latest.moment().start_s, latest.moment().end_s, "%.1f s"))
            options.from_s = from_s;
    }
    ImGui::EndDisabled();
    if (corrector.is_running()) {
        auto [share, stage] = corrector.progress();
        stage[0] = static_cast<char>(std::toupper(stage[0]));
        ui::progress_bar(share, stage, ImGui::GetContentRegionAvail().x - ui::px(72));
        ImGui::SameLine(0, ui::px(4));
        if (ui::button("", "Cancel", "Stop, and change nothing.", false, ui::px(68))) corrector.cancel();
        return;
    }
    ImGui::BeginDisabled(!can_start);
    if (ui::button(icon::magic, "Refine", "Find things that several cameras saw, and make the cameras agree.", true))
        alignment.start_self_correction();
    ImGui::SameLine(0, ui::px(12));
    ImGui::Checkbox("Focal length too", &options.focal);
    ImGui::EndDisabled();
}

std::string describe_miss(double miss_px) {
    return std::isfinite(miss_px) ? fmt::format("{:.{}f}", miss_px, miss_px < 1 ? 2 : (miss_px < 100 ? 1 : 0))
                                  : "unseen";
}

void residual_table(const Correction& correction) {
    ImGui::PushFont(nullptr, theme::small_font_size);
    if (ImGui::BeginTable("residuals", 4,
                          ImGuiTableFlags_RowBg | ImGuiTableFlags_SizingStretchProp | ImGuiTableFlags_PadOuterX)) {
        const std::array<std::pair<const char*, float>, 4> columns{
            {{"Camera", 70}, {"Miss, px", 88}, {"Turned", 50}, {correction.by_landmarks ? "Moved" : "Clock", 66}}};
        for (const auto& [title, weight] : columns) ImGui::TableSetupColumn(title, 0, weight);
        const auto cell = [](std::string_view words, ImU32 colour, std::string_view help = {}) {
            ImGui::TableNextColumn();
            ui::text(words, colour);
            ui::tooltip(help);
        };
        ImGui::TableNextRow(ImGuiTableRowFlags_Headers);
        for (const auto& column : columns) cell(column.first, theme::muted);
        for (std::size_t index = 0; index < correction.before.size(); ++index) {
            const CameraChange& change = correction.result->cameras[index];
            if (!change.used) continue;
            ImGui::TableNextRow();
            cell(
                correction.before[index].name, rgba(camera_rgb(index)),
                change.zoom != 1 ? fmt::format("Its focal length changed by {:+.2f} %.", 100 * (change.zoom - 1)) : "");
            cell(fmt::format("{} \u2192 {}", describe_miss(change.before_px), describe_miss(change.after_px)),
                 change.after_px < 2 ? theme::good : theme::caution,
                 fmt::format("The median over {}, before and after.",
                             ui::count_of(change.sightings, correction.by_landmarks ? "landmark" : "sighting")));
            cell(fmt::format("{:.2f}\u00B0", change.turned_deg), theme::text,
                 fmt::format("Standard error: {:.2g}\u00B0", change.aim_doubt_deg));
            if (correction.by_landmarks) {
                cell(fmt::format("{:.2f} m", change.moved_m), theme::text,
                     fmt::format("Standard error: {:.2g} m", change.position_doubt_m));
            } else {
                cell(fmt::format("{:+.1f} ms", 1e3 * change.delayed_s), theme::text,
                     fmt::format("Standard error: {:.2g} ms", 1e3 * change.clock_doubt_s));
            }
        }
        ImGui::EndTable();
    }
    ImGui::PopFont();
}

void outcome_rows(SceneEditor& editor, AlignmentState& alignment, bool of_landmarks) {
    if (!alignment.correction() || alignment.correction()->by_landmarks != of_landmarks) return;
    const Correction& correction = *alignment.correction();
    ImGui::Spacing();
    if (correction.result) {
        residual_table(correction);
        for (std::size_t index = 0; index < correction.before.size(); ++index) {
            if (const std::optional<double> fov_deg = correction.result->cameras[index].found_fov_deg)
                ui::remark(
                    icon::info, theme::muted,
                    fmt::format("{}: its field of view is {:.2f}\u00B0.", correction.before[index].name, *fov_deg));
        }
        for (const std::string& note : correction.result->notes) ui::remark(icon::info, theme::muted, note);
        const bool holds = correction.holds_in(editor.scene(), true);
        if (correction.result->changed &&
            (holds ? ui::button(icon::undo, "Undo", "Put these cameras back as they were.")
                   : ui::button(icon::check, "Apply", "Give these cameras the corrected values.")))
            correction.put_into(editor.scene(), !holds);
    } else {
        ui::remark(icon::warning, theme::caution, "Nothing was changed: " + hide_passwords(correction.failure));
    }
    if (alignment.take_new_correction()) ImGui::SetScrollHereY(1);
}

}  // namespace

void align(Workspace& work) {
    ImGui::Spacing();
    if (work.editor.scene().cameras.empty()) return ui::wrapped_text("There are no cameras to align yet.");
    if (ui::section("Diagnosis")) diagnosis_rows(work.view, work.alignment);
    if (ui::section("Self-correction")) {
        self_correction_rows(work.latest, work.editor, work.alignment);
        outcome_rows(work.editor, work.alignment, false);
    }
    if (ui::section("Landmarks")) {
        landmark_rows(work);
        outcome_rows(work.editor, work.alignment, true);
    }
}

}  // namespace vs::panels
