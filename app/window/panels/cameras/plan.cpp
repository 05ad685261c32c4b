// The planner: one camera's place and lens, and what all of them give over the volume.
#include "app/window/editing/rig.hpp"
#include "app/window/editing/scene_editor.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/preferences.hpp"
#include "calibrate/plan/planner.hpp"
#include "render/view/plan_overlay.hpp"

namespace vs::panels {
namespace {

void slice_row(Planner& planner, const Grid& grid) {
    static constexpr auto axes = std::to_array<ui::Segment>(
        {{"x", "An upright slice, across x."}, {"y", "An upright slice, across y."}, {"z", "A level slice."}});
    ui::row_label("Slice", "The plane whose every voxel is coloured. Point at one for its figures.");
    ImGui::BeginChild("axes", {ui::px(76), ImGui::GetFrameHeight()});
    ui::choose(axes, planner.axis);
    ImGui::EndChild();
    ImGui::SameLine(0, ui::px(4));
    const double at_m = grid.corner()[planner.axis] + planner.share * grid.extent()[planner.axis];
    ui::share_slider(planner.share, fmt::format("{:.4g} m", at_m), ImGui::GetContentRegionAvail().x);
    ui::tooltip("Move the slice through the volume.");
}

void coverage_rows(SceneEditor& editor, Planner& planner, Preferences& preferences) {
    static constexpr auto quantities = std::to_array<ui::Segment>({
        {"Cameras", "How many cameras see each voxel. Masked parts of a picture see nothing."},
        {"Error", "The expected distance of one frame's position from the truth."},
        {"Pixels", "How wide a target is, in the weakest of the cameras that must agree."},
    });
    Preferences& kept = preferences;
    ui::row_label("Show", "What the colours in the view stand for. Brighter is better.");
    ui::choose(quantities, kept.plan_quantity);
    slice_row(planner, editor.scene().grid());
    ui::row_label("Dots", "Colour a lattice of voxels throughout the volume too.");
    ImGui::Checkbox("##dots", &kept.plan_dots);
    ui::drag_row("Target size", "The width of what you want to find.", {&kept.target_m, 1}, 0.01 * kept.target_m,
                 Preferences::target_limits.least, Preferences::target_limits.most, "%.3g m");
    ui::drag_row("Pixel error", "How well a target is placed in a picture, with the calibration's error.",
                 {&kept.sigma_px, 1}, 0.005, Preferences::sigma_limits.least, Preferences::sigma_limits.most,
                 "%.2f px");

    const PlanSurvey& survey = planner.survey();
    const bool overlaps = survey.by_two > 0;
    ui::value_row("Covered", "The shares of the volume that two cameras or more see, and three or more.",
                  fmt::format("{:.0f} % by two, {:.0f} % by three", 100 * survey.by_two, 100 * survey.by_three),
                  survey.by_two < 0.2 ? theme::caution : theme::text);
    ui::value_row("Typical error", "The median over the part that two cameras or more see.",
                  overlaps ? describe_length(survey.error_m) : "\u2013");
    ui::value_row("Typical target", "The median over that part. Below a pixel, only targets of high contrast show.",
                  overlaps ? fmt::format("{:.1f} pixels across", survey.target_px) : "\u2013",
                  overlaps && survey.target_px < 1 ? theme::caution : theme::text);
}

}  // namespace

void plan(Workspace& work) {
    if (!camera_chooser(work)) return;
    update_plan(work);
    if (ui::section("Camera")) {
        ImGui::PushID(static_cast<int>(work.editor.selected()));
        pose_rows(work.editor, false);
        outline_lens_rows(work.latest, work.editor, work.view);
        ImGui::PopID();
    }
    if (ui::section("Coverage")) coverage_rows(work.editor, work.planner, work.preferences);
    if (ui::section("Volume")) volume_rows(work);
}

}  // namespace vs::panels
