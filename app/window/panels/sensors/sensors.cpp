#include "app/window/panels/sensors/sensors.hpp"

#include <algorithm>
#include "app/window/editing/scene_editor.hpp"

namespace vs::panels {

bool has_sensors_tab(const Scene& scene) {
    return !scene.clouds.empty() || !scene.terrain.source.empty() || std::ranges::any_of(scene.cameras, has_depth);
}

void sensors(Workspace& work) {
    if (std::ranges::any_of(work.editor.scene().cameras, has_depth) && ui::section("Depth")) depth(work);
    if (ui::section("Points")) clouds(work);
    if (ui::section("Terrain")) terrain(work);
}

void metres_bar(ColourMap map, ImVec2 start, float width, double left_m, double right_m) {
    const auto text = [&](double metres) {
        return fmt::format("{:.{}f} m", metres, std::abs(right_m - left_m) < 1 ? 3 : 1);
    };
    const ImVec2 end = start + ImVec2(width, ui::px(5));
    ui::colour_bar(map, start, end);
    ui::draw_text({start.x, end.y}, {0, 0}, text(left_m), theme::muted);
    const ImVec2 label = ui::draw_text(end, {1, 0}, text(right_m), theme::muted);
    ImGui::Dummy({width, label.y + ui::px(3)});
}

}  // namespace vs::panels
