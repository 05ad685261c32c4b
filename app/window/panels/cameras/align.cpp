// What is wrong with the cameras, and the two ways to correct them.
#include <algorithm>

#include "app/cli/support/refinement_report.hpp"
#include "app/window/alignment/alignment_state.hpp"
#include "app/window/editing/rig.hpp"
#include "app/window/editing/scene_editor.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/viewing/player_state.hpp"
#include "app/window/viewing/view_state.hpp"
#include "render/view/scenery.hpp"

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

bool can_refine(const Scene& scene) {
    return std::ranges::count_if(scene.cameras, [](const SceneCamera& one) { return !one.source.empty(); }) >= 2;
}

void self_correction_rows(const PlayerState& latest, SceneEditor& editor, AlignmentState& alignment) {
    Corrector& corrector = alignment.corrector();
    const bool can_start = can_refine(editor.scene());
    ui::wrapped_text(can_start ? "Finds each camera's position, aim, lens and clock from whatever flew by."
                               : "Finds each camera's pose, lens and clock, once two or more have a source.");
    ImGui::BeginDisabled(corrector.is_running() || !can_start);
    if (!latest.moment().is_live) {
        double from_s = corrector.options.from_s.value_or(latest.moment().start_s);
        if (time_row("From", "The time to start at. After a bump, start there.", latest, from_s))
            corrector.options.from_s = from_s;
    }
    ImGui::EndDisabled();
    refine_button(editor, alignment, 0);
}

std::string describe_miss(double miss_px) {
    return std::isfinite(miss_px) ? fmt::format("{:.{}f}", miss_px, miss_px < 1 ? 2 : (miss_px < 100 ? 1 : 0))
                                  : "unseen";
}

/// A cell's text, and its tooltip.
using Figure = std::pair<std::string, std::string>;

struct Column {
    const char* title;
    float weight;
    Figure (*figure)(const CameraChange&);
};

Figure turn_of(const CameraChange& change) {
    return {change.was_unplaced ? "new" : fmt::format("{:.2f}\u00B0", change.turned_deg),
            fmt::format("Standard error: {:.2g}\u00B0", change.aim_doubt_deg)};
}

Figure move_of(const CameraChange& change) {
    return {change.was_unplaced ? "new" : fmt::format("{:.{}f} m", change.moved_m, change.moved_m < 10 ? 2 : 0),
            fmt::format("Standard error: {:.2g} m", change.position_doubt_m)};
}

Figure delay_of(const CameraChange& change) {
    return {std::abs(change.delayed_s) < 1 ? fmt::format("{:+.0f} ms", 1e3 * change.delayed_s)
                                           : fmt::format("{:+.2f} s", change.delayed_s),
            fmt::format("Standard error: {:.2g} ms", 1e3 * change.clock_doubt_s)};
}

Figure field_of(const CameraChange& change) {
    return {change.found_fov_deg ? fmt::format("{:.1f}\u00B0", *change.found_fov_deg) : "as given",
            "Horizontal, before distortion."};
}

/// Whether no camera had a pose to be turned or moved from.
bool is_all_new(const Refinement& result) {
    return std::ranges::all_of(result.cameras, [](const CameraChange& one) { return one.was_unplaced || !one.used; });
}

void residual_table(const Correction& correction) {
    const Refinement& result = *correction.result;
    std::vector<Column> columns{{"Turned", 50, turn_of}, {"Moved", 54, move_of}};
    if (is_all_new(result)) columns = {{"Field of view", 84, field_of}};
    if (!correction.by_landmarks) columns.push_back({"Clock", 60, delay_of});
    ImGui::PushFont(nullptr, theme::small_font_size);
    if (ImGui::BeginTable("residuals", static_cast<int>(columns.size()) + 2,
                          ImGuiTableFlags_RowBg | ImGuiTableFlags_SizingStretchProp | ImGuiTableFlags_PadOuterX)) {
        ImGui::TableSetupColumn("Camera", 0, 70);
        ImGui::TableSetupColumn("Miss", 0, is_all_new(result) ? 60 : 88);
        for (const Column& column : columns) ImGui::TableSetupColumn(column.title, 0, column.weight);
        const auto cell = [](const Figure& figure, ImU32 colour) {
            ImGui::TableNextColumn();
            ui::fitted_text(figure.first, colour);
            ui::tooltip(figure.second);
        };
        ImGui::TableNextRow(ImGuiTableRowFlags_Headers);
        for (const char* title : {"Camera", "Miss, px"}) cell({title, ""}, theme::muted);
        for (const Column& column : columns) cell({column.title, ""}, theme::muted);
        const std::vector<std::string> accounts = describe_changes(result, correction.by_landmarks);
        for (std::size_t index = 0; index < result.cameras.size(); ++index) {
            const CameraChange& change = result.cameras[index];
            if (!change.used) continue;
            ImGui::TableNextRow();
            cell({result.scene.cameras[index].name, accounts[index]}, rgba(camera_rgb(index)));
            const bool has_before = std::ranges::none_of(result.cameras, &CameraChange::was_unplaced);
            cell({(has_before ? describe_miss(change.before_px) + " \u2192 " : "") + describe_miss(change.after_px),
                  fmt::format("The median over {}{}.",
                              ui::count_of(change.sightings, correction.by_landmarks ? "landmark" : "sighting"),
                              has_before ? ", before and after" : "")},
                 change.after_px < 2 ? theme::good : theme::caution);
            for (const Column& column : columns) cell(column.figure(change), theme::text);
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
        for (std::size_t index = 0; index < correction.before.cameras.size() && !is_all_new(*correction.result);
             ++index) {
            if (const std::optional<double> fov_deg = correction.result->cameras[index].found_fov_deg)
                ui::remark(icon::info, theme::muted,
                           fmt::format("{}: its field of view is {:.2f}\u00B0.", correction.before.cameras[index].name,
                                       *fov_deg));
        }
        for (const std::string& note : correction.result->notes) ui::remark(icon::info, theme::muted, note);
        const bool holds = correction.holds_in(editor.scene(), true);
        if (correction.result->changed &&
            (holds ? ui::button(icon::undo, "Undo", "Put these cameras back as they were.")
                   : ui::button(icon::check, "Apply", "Give these cameras the corrected values.")))
            correction.put_into(editor.scene(), !holds);
    } else {
        ui::remark(icon::warning, theme::caution, "Nothing was changed: " + correction.describe_failure());
    }
    if (alignment.take_new_correction()) ImGui::SetScrollHereY(1);
}

}  // namespace

void refine_button(SceneEditor& editor, AlignmentState& alignment, float width) {
    Corrector& corrector = alignment.corrector();
    if (corrector.is_running()) {
        const auto [share, stage] = corrector.progress();
        ui::progress_bar(share, stage, ImGui::GetContentRegionAvail().x - ui::px(72));
        ImGui::SameLine(0, ui::px(4));
        if (ui::button("", "Cancel", "Stop, and change nothing.", false, ui::px(68))) corrector.cancel();
        return;
    }
    ImGui::BeginDisabled(!can_refine(editor.scene()) || editor.is_waiting());
    if (ui::button(icon::magic, count_unplaced(editor.scene()) > 0 ? "Find the cameras" : "Refine",
                   "Find things that several cameras saw, and make the cameras agree.", true, width))
        alignment.start_self_correction();
    ImGui::EndDisabled();
}

void align(Workspace& work) {
    ImGui::Spacing();
    if (work.editor.scene().cameras.empty()) return ui::wrapped_text("There are no cameras to align yet.");
    if (ui::section("Diagnosis")) diagnosis_rows(work.view, work.alignment);
    if (ui::section("Self-correction")) {
        self_correction_rows(work.latest, work.editor, work.alignment);
        outcome_rows(work.editor, work.alignment, false);
    }
    const Scene& scene = work.editor.scene();
    if (takes_distance(scene) && std::ranges::count_if(scene.cameras, is_placed) >= 2 && ui::section("Scale and north"))
        anchor_rows(work);
    if (ui::section("Landmarks")) {
        landmark_rows(work);
        outcome_rows(work.editor, work.alignment, true);
    }
    if (!awaits_placing(scene) && ui::section("Changes of the rig")) rig_change_rows(work);
}

}  // namespace vs::panels
