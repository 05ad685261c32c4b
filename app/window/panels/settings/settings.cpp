#include <algorithm>

#include "app/window/editing/rig.hpp"
#include "app/window/editing/scene_editor.hpp"
#include "app/window/panels/settings/stored_volume.hpp"
#include "app/window/viewing/view_state.hpp"
#include "core/settings.hpp"
#include "scene/calibrated.hpp"

namespace vs::panels {
namespace {

/// No more cameras are asked for than there are.
void agreement_row(Scene& scene) {
    const ProjectionSettings& projection = scene.settings->projection;
    const int in_use = std::max(static_cast<int>(std::ranges::count_if(scene.cameras, takes_part)), 2);
    const int needed = std::min(projection.cameras_for_voxel(), in_use);
    ui::setting_row("projection.min_cameras", *scene.settings, needed,
                    needed == 2   ? "auto: 2 cameras"
                    : in_use > 12 ? "auto: 2 or more"
                                  : "auto: 2 or 3");
    if (projection.min_cameras > in_use)
        ui::value_row("", "", fmt::format("There are {0}, so {0} are enough.", in_use), theme::muted);
}

}  // namespace
}  // namespace vs::panels

void vs::panels::volume_rows(Workspace& work) {
    Settings& now = *work.editor.scene().settings;
    if (!work.editor.scene().volume_source.empty()) return stored_volume_rows(work.editor);
    const Grid before = now.grid;
    for (const char* name : {"volume.center", "volume.size", "volume.voxel"}) ui::setting_row(name, now);
    if (now.grid.center != before.center || now.grid.size != before.size) now.targets.keeps_to_volume = true;
    const glm::dvec3 extent = now.grid.extent();
    ui::value_row("Extent", "The size of the volume in the world.",
                  fmt::format("{:.4g} \u00D7 {:.4g} \u00D7 {:.4g} m", extent.x, extent.y, extent.z), theme::muted);
    const float width = ui::px(44);
    ImGui::SameLine(std::max(ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x - width, ui::px(100)));
    if (ui::button("", "Fit", "Fit the volume to the space that the cameras share.", work.view.is_planning(), width))
        fit_volume(work);
}

void vs::panels::settings(Workspace& work) {
    Settings& now = *work.editor.scene().settings;
    const bool is_faint = now.projection.mode == ProjectionMode::faint;
    const bool computes = !work.editor.scene().is_only_volume();
    if (computes && ui::section("Motion")) motion_rows(work);
    if (computes && ui::section("Projection")) {
        ui::setting_row("projection.mode", now);
        agreement_row(work.editor.scene());
        if (now.projection.mode == ProjectionMode::rays) ui::setting_row("projection.attenuation", now);
        ui::setting_row("projection.false_alarms", now);
        ui::setting_row("targets.max_size", now, now.targets.assumed_size(), "no limit");
        ui::setting_row("targets.max_speed", now, now.targets.assumed_speed(), "no limit");
        if (!is_faint) ui::setting_row("targets.patience", now);
    }
    if (ui::section("Volume")) {
        volume_rows(work);
        if (computes) ui::setting_row("volume.outside", now);
        if (computes) ui::setting_row("volume.decay", now);
        if (computes) ui::setting_row("volume.blur", now);
    }
    if (ui::section("Display")) colours(work.latest, work.editor);
}
