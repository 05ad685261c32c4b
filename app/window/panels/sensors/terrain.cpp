#include "app/window/controls/file_dialog.hpp"
#include "app/window/editing/rig.hpp"
#include "app/window/editing/scene_editor.hpp"
#include "app/window/editing/scene_files.hpp"
#include "app/window/panels/sensors/sensors.hpp"
#include "app/window/preferences.hpp"
#include "app/window/viewing/player_state.hpp"
#include "app/window/viewing/view_state.hpp"
#include "core/results/moment.hpp"
#include "render/view/scenery.hpp"

namespace vs::panels {
namespace {

void facts(const SceneEditor& editor, const PlacedTerrain& terrain) {
    ui::value_row("Points", "The part of the raster that is kept: that around the volume and the cameras.",
                  fmt::format("{} \u00D7 {}, {:.3g} m apart", terrain.size.x, terrain.size.y, terrain.cell_m));
    ui::value_row("Height", "Its lowest and highest z in the world.",
                  fmt::format("{:.1f} to {:.1f} m", terrain.low.z, terrain.high.z));
    if (!terrain.site) return ui::wrapped_text("It has no coordinate system, so its coordinates are the world's.");
    const Geodetic& origin = terrain.site->origin;
    ui::value_row(
        "Origin", editor.scene().site ? "The scene's site." : "The raster's centre, as the scene has no site.",
        fmt::format("{:.5f}\u00B0, {:.5f}\u00B0, {:.0f} m", origin.latitude, origin.longitude, origin.height));
}

void camera_rows(const Moment& now) {
    const auto& sights = now.terrain.sights;
    for (std::size_t camera = 0; camera < sights.size(); ++camera) {
        ui::text(ui::shortened(now.scene->cameras[camera].name, ui::px(110)), rgba(camera_rgb(camera)));
        ui::right_text(sights[camera] ? fmt::format("{:.0f} % of its picture is ground", 100 * sights[camera]->share())
                                      : "is below the ground",
                       sights[camera] ? theme::muted : theme::caution);
    }
}

void ask_for_image(Workspace& work) {
    work.dialog.ask({"Drape an image", work.files.folder() / "", "", false, [&work](const Path& file) {
                         if (!work.editor.scene().terrain.source.empty())
                             work.editor.scene().terrain.image = as_source(work.editor.scene(), file.string());
                         work.view.layers().drape = true;
                     }});
}

}  // namespace

void terrain(Workspace& work) {
    SceneTerrain& wanted = work.editor.scene().terrain;
    const PlacedTerrain* ground = work.latest.moment().terrain.ground.get();
    if (wanted.source.empty()) {
        if (ui::button(icon::add, "Add terrain", "An elevation raster, such as a GeoTIFF.")) ask_for_terrain(work);
        return;
    }
    if (ground == nullptr) return ui::wrapped_text("Reading the terrain.");
    ui::value_row("Raster", "The elevation model.", Path(wanted.source).filename().string());
    facts(work.editor, *ground);
    ImGui::Checkbox("Show##terrain", &work.view.layers().terrain);
    if (!wanted.image.empty()) {
        ImGui::SameLine();
        ImGui::Checkbox("Drape", &work.view.layers().drape);
        ui::tooltip(Path(wanted.image).filename().string());
    }
    camera_rows(work.latest.moment());
    if (ui::button(icon::add, wanted.image.empty() ? "Drape an image" : "Another image",
                   "A satellite image with an RPC, or an orthophoto."))
        ask_for_image(work);
    ImGui::SameLine();
    if (ui::tool_button(icon::remove, "Remove the terrain", "It then hides nothing. Its files stay.")) wanted = {};
}

void ask_for_terrain(Workspace& work) {
    work.dialog.ask({"Add terrain", work.files.folder() / "", "", false, [&work](const Path& file) {
                         work.editor.scene().terrain = {as_source(work.editor.scene(), file.string())};
                         work.view.show_section(Tab::sensors, "Terrain");
                     }});
}

}  // namespace vs::panels
