// Flights give a rig its shape. Its scale and its north have to come from the user.
#include <algorithm>

#include <glm/geometric.hpp>

#include "app/window/alignment/alignment_state.hpp"
#include "app/window/editing/scene_editor.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/viewing/view_state.hpp"
#include "render/view/scenery.hpp"

namespace vs::panels {
namespace {

/// Chooses one of the cameras in `among`. Until the user does, it is the one at `usual`.
std::size_t end_combo(const Scene& scene, const std::vector<std::size_t>& among, int usual, float width) {
    ImGui::PushID(usual);
    int& place = *ImGui::GetStateStorage()->GetIntRef(ImGui::GetID("end"), usual);
    if (place >= std::ssize(among)) place = usual;
    const std::size_t chosen = among[static_cast<std::size_t>(place)];
    ImGui::SetNextItemWidth(width);
    if (ui::begin_combo(scene.cameras[chosen].name, rgba(camera_rgb(chosen)))) {
        for (int index = 0; const std::size_t camera : among) {
            if (ui::option(index, scene.cameras[camera].name, camera == chosen)) place = index;
            ++index;
        }
        ImGui::EndCombo();
    }
    ImGui::PopID();
    return chosen;
}

void distance_rows(const Scene& scene, AlignmentState& alignment) {
    std::vector<std::size_t> placed;
    for (std::size_t index = 0; index < scene.cameras.size(); ++index) {
        if (is_placed(scene.cameras[index])) placed.push_back(index);
    }
    ui::row_label("Between", "Two cameras whose distance you have measured.");
    const float width = std::floor((ImGui::GetContentRegionAvail().x - ui::px(4)) / 2);
    const SceneCamera& first = scene.cameras[end_combo(scene, placed, 0, width)];
    ImGui::SameLine(0, ui::px(4));
    const SceneCamera& second = scene.cameras[end_combo(scene, placed, 1, width)];
    double length_m = scene.rig.knows_scale ? glm::distance(first.pose.position, second.pose.position) : NAN;
    ImGui::BeginDisabled(&first == &second);
    if (ui::typed_row("Distance, m", "From lens to lens, in a straight line. It scales the whole rig.", length_m) &&
        length_m > 0 && length_m < 1e7)
        alignment.set_distance({{first.name, second.name}, length_m});
    ImGui::EndDisabled();
}

}  // namespace

void anchor_rows(Workspace& work) {
    const Scene& scene = work.editor.scene();
    if (!scene.rig.knows_scale) {
        ui::remark(icon::warning, theme::caution, "The scale is unknown. Give one distance.");
    } else {
        ui::wrapped_text("A measured distance sets the scale anew.");
    }
    distance_rows(scene, work.alignment);
    if (scene.rig.knows_north) return;
    ui::remark(icon::warning, theme::caution, "North is unknown. Three landmarks give it.");
    if (ui::button(icon::pin, "Mark landmarks",
                   "Look through the selected camera, and click on points that you know.")) {
        work.view.show_section(Tab::align, "Landmarks");
        if (!work.view.is_marking()) work.view.toggle_marking();
        ImGui::SetScrollHereY(0);
    }
}

}  // namespace vs::panels
