// [[zone]].
#include <algorithm>

#include <fmt/ranges.h>

#include "scene/file/decimal_comma.hpp"
#include "scene/file/part.hpp"
#include "scene/file/values.hpp"

namespace vs {
namespace {

using namespace toml_text;

double cross(glm::dvec2 a, glm::dvec2 b) {
    return a.x * b.y - a.y * b.x;
}

std::vector<glm::dvec2> read_polygon(const Fields& fields) {
    const auto refuse = [&] {
        fields.fail("polygon", fmt::format("must be 3 to {} corners: [[x, y], [x, y], [x, y]]{}", max_zone_corners,
                                           decimal_comma_hint(fields.node("polygon"))));
    };
    const toml::array* list = fields.node("polygon").as_array();
    if (list == nullptr || list->size() < 3 || list->size() > max_zone_corners) refuse();
    std::vector<glm::dvec2> corners;
    for (const toml::node& node : *fields.node("polygon").as_array()) {
        const toml::array* pair = node.as_array();
        const auto value = [&](std::size_t axis) {
            return pair != nullptr && pair->size() == 2 ? (*pair)[axis].value_or(std::nan("")) : std::nan("");
        };
        if (!(std::abs(value(0)) <= farthest_m && std::abs(value(1)) <= farthest_m)) refuse();
        corners.emplace_back(value(0), value(1));
    }
    const auto spans_area = [&](glm::dvec2 from, glm::dvec2 to) {
        return cross(from - corners[0], to - corners[0]) != 0;
    };
    if (std::adjacent_find(corners.begin(), corners.end(), spans_area) == corners.end())
        fields.fail("polygon", "has all its corners in one line");
    return corners;
}

Zone read_zone(const toml::table& table, const Scene& scene) {
    Zone zone;
    const std::size_t number = scene.zones.size() + 1;
    const Fields unnamed(table, scene.title(), fmt::format("zone {}: ", number));
    zone.name = unnamed.has("name") ? unnamed.text("name") : fmt::format("zone{}", number);
    if (std::ranges::count(scene.zones, zone.name, &Zone::name) > 0)
        unnamed.fail("name", fmt::format("\"{}\" is taken by an earlier zone", zone.name));
    const Fields fields(table, scene.title(), fmt::format("zone \"{}\": ", zone.name));
    fields.allow_only(std::to_array<std::string_view>({"name", "center", "radius", "polygon", "heights"}));
    if (!fields.has("polygon") && !fields.has("heights")) {
        if (!fields.has("center")) fields.fail("center", "is missing; give it with radius, or polygon with heights");
        zone.centre = read_point(fields, "center");
        zone.radius_m = fields.number("radius", 1e-6, farthest_m);
        return zone;
    }
    for (const char* key : {"center", "radius"}) {
        if (fields.has(key))
            fields.fail(key, "is for a sphere, but polygon and heights are for a prism; keep one kind");
    }
    zone.polygon = read_polygon(fields);
    const std::vector<double> heights = fields.numbers("heights", 2, -farthest_m, farthest_m);
    if (heights[0] >= heights[1]) fields.fail("heights", "must be the bottom, and then a higher top");
    zone.bottom_m = heights[0];
    zone.top_m = heights[1];
    return zone;
}

void read(const Fields& root, Scene& scene) {
    for (const toml::table* zone : root.tables("zone", max_zones)) scene.zones.push_back(read_zone(*zone, scene));
}

void write(const Scene& scene, std::vector<Group>& groups) {
    for (std::size_t index = 0; index < scene.zones.size(); ++index) {
        const Zone& zone = scene.zones[index];
        const bool is_sphere = zone.is_sphere();
        std::vector<std::string> corners;
        for (const glm::dvec2 corner : zone.polygon) corners.push_back(reals({corner.x, corner.y}));
        groups.push_back({"zone", index, {{"name", in_quotes(zone.name)}}});
        groups.push_back({"zone",
                          index,
                          {{"center", is_sphere ? reals({zone.centre.x, zone.centre.y, zone.centre.z}) : ""},
                           {"radius", is_sphere ? real(zone.radius_m) : ""},
                           {"polygon", is_sphere ? "" : fmt::format("[{}]", fmt::join(corners, ", "))},
                           {"heights", is_sphere ? "" : reals({zone.bottom_m, zone.top_m})}}});
    }
}

}  // namespace

ScenePart zones_part() {
    return {.tables = {"zone"}, .read = read, .write = write};
}

}  // namespace vs
