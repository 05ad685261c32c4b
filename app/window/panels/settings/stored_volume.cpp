#include "app/window/panels/settings/stored_volume.hpp"

#include "app/window/controls/file_dialog.hpp"
#include "app/window/controls/notices.hpp"
#include "app/window/editing/scene_editor.hpp"
#include "app/window/editing/scene_files.hpp"
#include "app/window/viewing/player_state.hpp"
#include "engine/player.hpp"
#include "engine/sources/overwriting.hpp"

namespace vs::panels {
namespace {

void ask_to_export_volume(Workspace& work, const std::string& extension) {
    const auto write = [&work](const Path& file) {
        if (work.notices.attempt([&] { check_output(work.editor.scene(), file, Output::volume); }))
            work.player.export_volume(file);
    };
    work.player.set_playing(false);  // so that it is the moment which the user saw
    work.dialog.ask({"Export the volume", work.files.folder() / ("volume" + extension), extension, true, write});
}

std::string describe_size(glm::ivec3 size) {
    return fmt::format("{} \u00D7 {} \u00D7 {} voxels", size.x, size.y, size.z);
}

}  // namespace

void volume_file_items(Workspace& work) {
    if (ui::menu_item("", "Open a volume\u2026")) {
        work.dialog.ask({"Open a volume (.bin, .npy or .nrrd)", work.files.folder() / "", "", false,
                         [&work](const Path& file) { work.files.open(file); }});
    }
    const bool has_volume = work.latest.has_sources() || !work.editor.scene().volume_source.empty();
    if (ui::menu_item("", "Export the volume as NRRD\u2026", {}, has_volume)) ask_to_export_volume(work, ".nrrd");
    if (ui::menu_item("", "Export the volume for NumPy\u2026", {}, has_volume)) ask_to_export_volume(work, ".npy");
}

void stored_volume_entry(const SceneEditor& editor) {
    const std::string& source = editor.scene().volume_source;
    if (source.empty()) return;
    ImGui::Spacing();
    ui::fitted_text(Path(source).filename().string());
    ui::tooltip(source);
    ui::text(describe_size(editor.scene().grid().size), theme::muted);
}

void stored_volume_rows(SceneEditor& editor) {
    Settings& now = *editor.scene().settings;
    ui::setting_row("volume.center", now);
    ui::value_row("Size", "It is the file's.", describe_size(editor.scene().grid().size), theme::muted);
    ui::setting_row("volume.voxel", now);
}

}  // namespace vs::panels
