#include "app/window/editing/zone_editor.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "app/window/controls/notices.hpp"
#include "app/window/editing/scene_editor.hpp"
#include "core/base/error.hpp"
#include "render/text/drawing.hpp"
#include "render/view/scenery.hpp"

namespace vs {
namespace {

/// Throws an Error if a scene file could not hold it.
void check(const Zone& zone) {
    Scene alone = blank_scene();
    alone.zones = {zone};
    parse_scene(with_text(std::move(alone), PoseForm::as_written).text, {}, {}, IfEmpty::allow);
}

bool is_fit(const Zone& zone) {
    try {
        check(zone);
        return true;
    } catch (const Error&) {
        return false;
    }
}

}  // namespace

void ZoneEditor::take_opened() {
    is_open = false;
    selected_ = 0;
    outline_.reset();
}

std::optional<std::size_t> ZoneEditor::selected() const {
    const std::size_t count = editor_.scene().zones.size();
    return count > 0 ? std::optional(std::min(selected_, count - 1)) : std::nullopt;
}

double ZoneEditor::ground_m() const {
    return ViewSizes(editor_.scene().grid(), editor_.cameras()).ground_m;
}

void ZoneEditor::add(Zone zone) {
    std::vector<Zone>& zones = editor_.scene().zones;
    if (zones.size() >= max_zones) return notices_.warn(fmt::format("A scene holds at most {} zones.", max_zones));
    for (std::size_t number = zones.size() + 1;
         zone.name.empty() || std::ranges::count(zones, zone.name, &Zone::name) > 0; ++number)
        zone.name = fmt::format("zone{}", number);
    selected_ = zones.size();
    zones.push_back(std::move(zone));
}

void ZoneEditor::add_sphere() {
    const Grid& grid = editor_.scene().grid();
    const glm::dvec3 extent = grid.extent();
    outline_.reset();
    add({.centre = grid.center, .radius_m = ui::rounded(std::min({extent.x, extent.y, extent.z}) / 4, 2)});
}

void ZoneEditor::finish_outline() {
    if (!outline_) return;
    const Grid& grid = editor_.scene().grid();
    const double bottom_m = ground_m();
    const double height_m = std::max(grid.corner().z + grid.extent().z - bottom_m, grid.extent().z / 2);
    Zone zone{.name = "new", .polygon = *outline_, .bottom_m = bottom_m, .top_m = bottom_m + ui::rounded(height_m, 2)};
    if (zone.is_sphere() || !is_fit(zone))
        return notices_.warn("An outline needs three corners that are not in one line.");
    outline_.reset();
    zone.name.clear();
    add(std::move(zone));
}

bool ZoneEditor::change(const Zone& zone) {
    const std::optional<std::size_t> index = selected();
    if (!index || !is_fit(zone)) return false;
    editor_.scene().zones[*index] = zone;
    return true;
}

void ZoneEditor::rename(const std::string& name) {
    const std::vector<Zone>& zones = editor_.scene().zones;
    const std::optional<std::size_t> index = selected();
    if (!index) return;
    Zone zone = zones[*index];
    zone.name = name;
    if (name.empty() || std::ranges::count(zones, name, &Zone::name) > 0 || !change(zone))
        notices_.warn("Each zone needs a name of its own.");
}

void ZoneEditor::remove() {
    std::vector<Zone>& zones = editor_.scene().zones;
    if (const std::optional<std::size_t> index = selected())
        zones.erase(zones.begin() + static_cast<std::ptrdiff_t>(*index));
}

}  // namespace vs
