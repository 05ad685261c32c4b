#include "app/window/panels/stored_volume.hpp"

#include "engine/sources/overwriting.hpp"

namespace vs::panels {
namespace {

void ask_to_export_volume(Workspace& work, const std::string& extension) {
    const auto write = [&work](const Path& file) {
        if (work.attempt([&] { refuse_to_overwrite(work.scene, file); })) work.player.export_volume(file);
    };
    work.player.set_playing(false);  // so that it is the moment which the user saw
    work.dialog.ask({"Export the volume", work.folder() / ("volume" + extension), extension, true, write});
}

std::string describe_size(glm::ivec3 size) {
    return fmt::format("{} \u00D7 {} \u00D7 {} voxels", size.x, size.y, size.z);
}

}  // namespace

void volume_file_items(Workspace& work) {
    if (ui::menu_item("", "Open a volume\u2026")) {
        work.dialog.ask({"Open a volume (.bin, .npy or .nrrd)", work.folder() / "", "", false,
                         [&work](const Path& file) { work.open(file); }});
    }
    const bool has_volume = work.has_sources() || !work.scene.volume_source.empty();
    if (ui::menu_item("", "Export the volume as NRRD\u2026", {}, has_volume)) ask_to_export_volume(work, ".nrrd");
    if (ui::menu_item("", "Export the volume for NumPy\u2026", {}, has_volume)) ask_to_export_volume(work, ".npy");
}

void stored_volume_entry(const Workspace& work) {
    const std::string& source = work.scene.volume_source;
    if (source.empty()) return;
    ImGui::Spacing();
    ui::text(Path(source).filename().string());
    ui::tooltip(source);
    ui::text(describe_size(work.scene.grid().size), theme::muted);
}

void stored_volume_rows(Workspace& work) {
    Settings& now = *work.scene.settings;
    ui::setting_row("volume.center", now);
    ui::value_row("Size", "It is the file's.", describe_size(now.grid.size), theme::muted);
    ui::setting_row("volume.voxel", now);
}

}  // namespace vs::panels
