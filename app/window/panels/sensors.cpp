#include "app/window/panels/sensors.hpp"

#include <algorithm>

#include <glm/common.hpp>
#include <glm/geometric.hpp>

namespace vs::panels {
namespace {

glm::dvec3 corner_of(const Box& box, int index) {
    return glm::mix(box.low, box.high, glm::bvec3(index & 1, index & 2, index & 4));
}

}  // namespace

bool has_world(const Scene& scene) {
    return !scene.clouds.empty() || !scene.terrain.source.empty() || std::ranges::any_of(scene.cameras, has_depth);
}

void world(Workspace& work) {
    if (std::ranges::any_of(work.scene.cameras, has_depth) && ui::section("Depth")) depth(work);
    if (ui::section("Points")) clouds(work);
    if (ui::section("Terrain")) terrain(work);
}

std::uint32_t sensor_rgb(const Moment& now, std::size_t sensor) {
    const std::vector<ShownPoints::DepthView>& depths = now.points.depths;
    return camera_rgb(sensor < depths.size() ? depths[sensor].camera : now.rig.cameras.size() + sensor - depths.size());
}

void metres_bar(ColourMap map, ImVec2 start, float width, double left_m, double right_m) {
    const auto text = [&](double metres) {
        return fmt::format("{:.{}f} m", metres, std::abs(right_m - left_m) < 1 ? 3 : 1);
    };
    const ImVec2 end = start + ImVec2(width, ui::px(5));
    colour_bar(map, start, end);
    ui::draw_text({start.x, end.y}, {0, 0}, text(left_m), theme::muted);
    const ImVec2 label = ui::draw_text(end, {1, 0}, text(right_m), theme::muted);
    ImGui::Dummy({width, label.y + ui::px(3)});
}

LayerRequest layer_request(const Workspace& work) {
    const ShownPoints& points = work.moment->points;
    // Over a camera's picture they are a veil, which shows whether the two agree.
    LayerRequest request{
        {}, work.layers.terrain ? work.moment->terrain.ground : nullptr, work.layers.drape, work.through ? 0.35F : 1};
    if (!work.layers.points || !points.extent) return request;
    const FusionSettings& fusion = work.scene.fusion;
    const float scale = ImGui::GetStyle().FontScaleDpi * ui::density();
    request.points = {{},
                      points.origin,
                      points.extent->low.z,
                      points.extent->high.z,
                      std::max(static_cast<int>(std::lround(static_cast<float>(fusion.point_size) * scale)), 1)};
    for (const ShownPoints::Sensor& sensor : points.sensors) {
        const bool lacks = (fusion.colours == PointColours::rgb && !sensor.has_colour) ||
                           (fusion.colours == PointColours::intensity && !sensor.has_intensity);
        const std::uint32_t own = rgba(sensor_rgb(*work.moment, request.points.sources.size()));
        request.points.sources.push_back({sensor.end, lacks ? PointColours::height : fusion.colours, own});
    }
    return request;
}

void sketch_world(const Workspace& work, Sketch& sketch, const Site& site) {
    const std::optional<Box>& crop = work.scene.fusion.crop;
    if (work.moment->points.sensors.empty() || !work.layers.points || !work.layers.box || !crop) return;
    // A side may be open.
    const double reach = 4 * glm::distance(site.low, site.high);
    const Box box{glm::clamp(crop->low, site.low - reach, site.high + reach),
                  glm::clamp(crop->high, site.low - reach, site.high + reach)};
    for (int corner = 0; corner < 8; ++corner) {
        for (const int along : {1, 2, 4}) {
            if ((corner & along) == 0)
                sketch.line(corner_of(box, corner), corner_of(box, corner | along), {rgba(0xF5B041, 0.8)});
        }
    }
}

void outline_world(const Workspace& work, const Site& site, std::vector<glm::dvec3>& points) {
    const auto add = [&](const Box& box) {
        // Not what would leave the volume a speck.
        const double span = glm::distance(glm::min(box.low, site.low), glm::max(box.high, site.high));
        for (int corner = 0; corner < 8 && span < 2.5 * glm::distance(site.low, site.high); ++corner)
            points.push_back(corner_of(box, corner));
    };
    if (const std::optional<Box>& extent = work.moment->points.extent) add(*extent);
    if (const auto& ground = work.moment->terrain.ground) add({ground->low, ground->high});
}

}  // namespace vs::panels
