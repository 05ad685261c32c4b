#include "app/panels/world.hpp"

#include <algorithm>

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "io/world_sources.hpp"

namespace vs::panels {
namespace {

glm::dvec3 corner_of(const Box& box, int index) {
    return glm::mix(box.low, box.high, glm::bvec3(index & 1, index & 2, index & 4));
}

}  // namespace

bool has_world(const Scene& scene) {
    return !scene.world.clouds.empty() || !scene.world.terrain.source.empty() ||
           std::ranges::any_of(scene.cameras, has_depth);
}

void world(Workspace& work) {
    if (std::ranges::any_of(work.scene.cameras, has_depth) && ui::section("Depth")) depth(work);
    if (ui::section("Points")) clouds(work);
    if (ui::section("Terrain")) terrain(work);
}

std::uint32_t sensor_rgb(const Snapshot& now, std::size_t sensor) {
    const std::vector<WorldState::DepthView>& depths = now.world->depths;
    return camera_rgb(sensor < depths.size() ? depths[sensor].camera : now.cameras.size() + sensor - depths.size());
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

WorldRequest world_request(const Workspace& work) {
    const WorldState* state = work.snapshot->world.get();
    if (state == nullptr) return {};
    // Over a camera's picture they are a veil, which shows whether the two agree.
    WorldRequest request{
        {}, work.layers.terrain ? state->terrain : nullptr, work.layers.drape, work.through ? 0.35F : 1};
    if (!work.layers.points || !state->extent) return request;
    const FusionSettings& fusion = work.scene.world.fusion;
    const float scale = ImGui::GetStyle().FontScaleDpi * ui::density();
    request.points = {{},
                      state->origin,
                      state->extent->low.z,
                      state->extent->high.z,
                      std::max(static_cast<int>(std::lround(static_cast<float>(fusion.point_size) * scale)), 1)};
    for (const WorldState::Sensor& sensor : state->sensors) {
        const bool lacks = (fusion.colours == PointColours::rgb && !sensor.has_colour) ||
                           (fusion.colours == PointColours::intensity && !sensor.has_intensity);
        const std::uint32_t own = rgba(sensor_rgb(*work.snapshot, request.points.sources.size()));
        request.points.sources.push_back({sensor.end, lacks ? PointColours::height : fusion.colours, own});
    }
    return request;
}

void sketch_world(const Workspace& work, Sketch& sketch, const Site& site) {
    const std::optional<Box>& crop = work.scene.world.fusion.crop;
    if (!work.snapshot->world || !work.layers.points || !work.layers.box || !crop) return;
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
    const WorldState* state = work.snapshot->world.get();
    const auto add = [&](const Box& box) {
        // Not what would leave the volume a speck.
        const double span = glm::distance(glm::min(box.low, site.low), glm::max(box.high, site.high));
        for (int corner = 0; corner < 8 && span < 2.5 * glm::distance(site.low, site.high); ++corner)
            points.push_back(corner_of(box, corner));
    };
    if (state != nullptr && state->extent) add(*state->extent);
    if (state != nullptr && state->terrain) add({state->terrain->low, state->terrain->high});
}

}  // namespace vs::panels
