#include <algorithm>

#include "app/window/controls/file_dialog.hpp"
#include "app/window/editing/frame_rate.hpp"
#include "app/window/editing/rig.hpp"
#include "app/window/editing/scene_editor.hpp"
#include "app/window/editing/scene_files.hpp"
#include "app/window/panels/sensors/sensors.hpp"
#include "app/window/preferences.hpp"
#include "app/window/viewing/camera_pictures.hpp"
#include "app/window/viewing/player_state.hpp"
#include "app/window/viewing/view_state.hpp"
#include "render/view/points_and_terrain.hpp"

namespace vs::panels {
namespace {

/// The colour, if there is any, beside the depth.
void pictures(const PlayerState& latest, CameraPictures& pictures, std::size_t index) {
    const ShownPoints& state = latest.moment().points;
    const ShownPoints::DepthView& view = state.depths[index];
    ui::text(ui::shortened(state.sensors[index].name, ui::px(200)), rgba(sensor_rgb(latest.moment(), index)));
    ui::right_text(fmt::format("{} \u00D7 {}", view.size.x, view.size.y));
    if (state.sensors[index].given == 0) return ui::wrapped_text("No frame at this time.");
    const bool has_colour = state.sensors[index].has_colour;
    const float gap = ui::px(4);
    const float room = ImGui::GetContentRegionAvail().x;
    const float aspect = static_cast<float>(view.size.y) / static_cast<float>(view.size.x);
    const float width = std::min(has_colour ? (room - gap) / 2 : room, ui::px(200) / aspect);
    if (has_colour) {
        ImGui::Image(pictures.extra_texture(1 + 2 * index), {width, width * aspect});
        ImGui::SameLine(0, gap);
    }
    ImGui::Image(pictures.extra_texture(2 + 2 * index), {width, width * aspect});
    ui::tooltip("Depth along the optical axis, after the filter. Black is not measured.");
    metres_bar(depth_colours, {ImGui::GetItemRectMin().x, ImGui::GetItemRectMax().y + gap}, width, view.far_m,
               view.near_m);
}

void unit_rows(SceneDepth& depth) {
    double scale = depth.scale;
    if (ui::typed_row("Scale", "Metres for each step of a depth value.", scale) && scale != 0 && std::abs(scale) <= 1e6)
        depth.scale = scale;
    ui::drag_row("Offset", "Added to every depth.", {&depth.offset_m, 1}, 0.001, -1e6, 1e6, "%.3f m");
}

void filter_rows(DepthFilter& filter) {
    ui::drag_row("Blend", "The share of the last filtered depth that is kept where the scene is still. 0 is off.",
                 {&filter.blend, 1}, 0.005, 0, 1, filter.blend > 0 ? "%.2f" : "%.2f (no filter)");
    ImGui::BeginDisabled(filter.blend == 0);
    ui::drag_row("Threshold", "A patch is still where its mean change is below this.", {&filter.threshold_m, 1}, 0.0005,
                 0, 1e6, "%.3f m");
    ui::row_label("Patch", "The square of pixels over which the change is measured.");
    if (ui::begin_combo(fmt::format("{0} \u00D7 {0}", filter.patch))) {
        for (int side = 1; side <= max_depth_patch; side += 2) {
            if (ui::option(side, fmt::format("{0} \u00D7 {0}", side), side == filter.patch)) filter.patch = side;
        }
        ImGui::EndCombo();
    }
    ImGui::EndDisabled();
}

}  // namespace

void depth(Workspace& work) {
    const ShownPoints& points = work.latest.moment().points;
    for (std::size_t index = 0; index < points.depths.size(); ++index) {
        ImGui::PushID(static_cast<int>(index));
        pictures(work.latest, work.pictures, index);
        unit_rows(work.editor.scene().cameras[points.depths[index].camera].depth);
        ImGui::PopID();
    }
    filter_rows(work.editor.scene().depth_filter);
}

void ask_for_depth(Workspace& work) {
    const auto give = [&work, camera = work.editor.selected()](const Path& folder) {
        Document next = work.editor.document();
        if (camera >= next.scene.cameras.size()) return;
        next.scene.cameras[camera].depth.source = {as_source(next.scene, folder.string())};
        with_frame_rates(work, std::move(next), [&work, camera](Document timed) {
            work.editor.replace(std::move(timed), camera);
            work.view.show_section(Tab::sensors, "Depth");
        });
    };
    work.dialog.ask({"Choose the folder of 16-bit depth pictures", work.files.folder() / "", "", false, give,
                     FileDialog::Choice::folder});
}

}  // namespace vs::panels
