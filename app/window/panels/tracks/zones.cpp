// The list of zones, and the selected one's figures.
#include "app/window/editing/scene_editor.hpp"
#include "app/window/editing/zone_editor.hpp"
#include "app/window/panels/tracks/tracks.hpp"
#include "app/window/reviewing/analyser.hpp"
#include "app/window/viewing/view_state.hpp"

namespace vs::panels {
namespace {

void outline_rows(ZoneEditor& zones, std::size_t corners) {
    ui::wrapped_text(
        "Click its corners on the ground grid. T looks from the top. To finish, click the first corner "
        "again, or press Enter. Backspace takes the last corner back.",
        theme::text);
    const ui::Answer answer = ui::accept_or_cancel("Finish", corners >= 3);
    if (answer == ui::Answer::accept) zones.finish_outline();
    if (answer == ui::Answer::cancel) zones.outline().reset();
    std::optional<std::vector<glm::dvec2>>& outline = zones.outline();
    if (outline && !outline->empty() && ImGui::IsKeyPressed(ImGuiKey_Backspace)) outline->pop_back();
}

void figure_rows(ZoneEditor& zones, Zone zone, double speed) {
    const auto row = [&](const char* label, const char* help, std::span<double> values) {
        if (ui::drag_row(label, help, values, speed, -DBL_MAX, DBL_MAX, "%.6g")) zones.change(zone);
    };
    if (std::string name = zone.name; ui::text_row("Name", "Events and reports call it so.", name)) zones.rename(name);
    if (zone.is_sphere()) {
        row("Centre", "Its x, y and z, in metres.", {&zone.centre.x, 3});
        return row("Radius", "In metres.", {&zone.radius_m, 1});
    }
    row("Bottom", "Its lowest z, in metres.", {&zone.bottom_m, 1});
    row("Top", "Its highest z, in metres.", {&zone.top_m, 1});
    for (std::size_t index = 0; index < zone.polygon.size(); ++index)
        row(fmt::format("Corner {}", index + 1).c_str(), "Its x and y, in metres.", {&zone.polygon[index].x, 2});
}

}  // namespace

void zone_rows(Workspace& work) {
    ZoneEditor& zones = work.zones;
    if (const auto& outline = zones.outline()) return outline_rows(zones, outline->size());
    if (ui::tool_button(icon::circle, "Sphere", "Add a sphere, such as the sweep of a rotor.")) {
        work.view.look_through(std::nullopt);
        zones.add_sphere();
    }
    ImGui::SameLine(0, ui::px(2));
    if (ui::tool_button(icon::square, "Outline", "Draw an area on the ground, which reaches up between two heights.")) {
        work.view.look_through(std::nullopt);
        zones.begin_outline();
    }
    const std::vector<Zone>& all = work.editor.scene().zones;
    ImGui::SameLine(ImGui::GetContentRegionAvail().x - ui::px(22));
    ImGui::BeginDisabled(all.empty());
    if (ui::tool_button(icon::remove, "", "Remove the selected zone.")) zones.remove();
    ImGui::EndDisabled();
    if (work.analyser.are_zones_locked())
        ui::remark(icon::warning, theme::caution, "Another run is writing to the store, so that keeps its own zones.");
    const std::optional<std::size_t> selected = zones.selected();
    if (!selected) {
        return ui::wrapped_text(
            "A zone is a part of the world whose visitors are counted. Each track has its nearest approach to it, and "
            "the times at which it entered and left.");
    }
    ImGui::BeginChild("zones");
    for (std::size_t index = 0; index < all.size(); ++index) {
        const std::string words =
            fmt::format("{}  {}", all[index].is_sphere() ? icon::circle : icon::square, all[index].name);
        if (ui::option(static_cast<int>(index), words, index == selected)) zones.select(index);
    }
    ImGui::Separator();
    ImGui::PushID(static_cast<int>(*selected));
    figure_rows(zones, all[*selected], work.editor.scene().grid().voxel / 4);
    ImGui::PopID();
    ui::wrapped_text("You can also drag its knobs in the view.");
    ImGui::EndChild();
}

}  // namespace vs::panels
