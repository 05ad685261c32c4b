// What has happened to the cameras while the scene played, and keeping the rig as it was followed.
#include "app/window/alignment/alignment_state.hpp"
#include "app/window/controls/notices.hpp"
#include "app/window/editing/scene_editor.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/viewing/player_state.hpp"
#include "engine/followed_scene.hpp"
#include "render/view/scenery.hpp"

namespace vs::panels {

void rig_change_rows(Workspace& work) {
    Scene& scene = work.editor.scene();
    ImGui::Checkbox("Follow the cameras", &scene.rig.is_followed);
    ui::tooltip("Make up for sway, creep, knocks and slipped frames while the scene plays.");
    const std::vector<RigChange>& changes = work.alignment.changes();
    if (changes.empty()) return ui::wrapped_text(scene.rig.is_followed ? "No camera has moved so far." : "");
    Scene kept = scene;
    ImGui::BeginDisabled(!keep_followed_rig(kept, work.latest.moment()));
    if (ui::button(icon::check, "Keep in the scene",
                   "Give the cameras the aims and clocks that they have at this moment.")) {
        keep_followed_rig(scene, work.latest.moment());
        work.notices.note("The cameras are as they were followed. Save the scene to keep that.");
    }
    ImGui::EndDisabled();
    for (const RigChange& change : changes)
        ui::remark(icon::history, rgba(camera_rgb(change.camera)), work.alignment.describe_change(change));
}

}  // namespace vs::panels
