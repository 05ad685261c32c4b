#include "render/view/points_and_terrain.hpp"

#include <algorithm>

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "core/results/moment.hpp"
#include "render/text/drawing.hpp"

namespace vs {
namespace {

glm::dvec3 corner_of(const Box& box, int index) {
    return glm::mix(box.low, box.high, glm::bvec3(index & 1, index & 2, index & 4));
}

}  // namespace

std::uint32_t sensor_rgb(const Moment& now, std::size_t sensor) {
    const std::vector<ShownPoints::DepthView>& depths = now.points.depths;
    return camera_rgb(sensor < depths.size() ? depths[sensor].camera : now.rig.cameras.size() + sensor - depths.size());
}

LayerRequest layer_request(const Moment& now, const FusionSettings& fusion, const Layers& layers, bool over_picture) {
    const ShownPoints& points = now.points;
    // Over a camera's picture they are a veil, which shows whether the two agree.
    LayerRequest request{{}, layers.terrain ? now.terrain.ground : nullptr, layers.drape, over_picture ? 0.35F : 1};
    if (!layers.points || !points.extent) return request;
    const float scale = ImGui::GetStyle().FontScaleDpi * ui::density();
    request.points = {{},
                      points.origin,
                      points.extent->low.z,
                      points.extent->high.z,
                      std::max(static_cast<int>(std::lround(static_cast<float>(fusion.point_size) * scale)), 1)};
    for (const ShownPoints::Sensor& sensor : points.sensors) {
        const bool lacks = (fusion.colours == PointColours::rgb && !sensor.has_colour) ||
                           (fusion.colours == PointColours::intensity && !sensor.has_intensity);
        const std::uint32_t own = rgba(sensor_rgb(now, request.points.sources.size()));
        request.points.sources.push_back({sensor.end, lacks ? PointColours::height : fusion.colours, own});
    }
    return request;
}

void sketch_crop_box(Sketch& sketch, const ViewSizes& sizes, const Box& crop) {
    // A side may be open.
    const double reach = 4 * glm::distance(sizes.low, sizes.high);
    sketch_box(sketch, glm::clamp(crop.low, sizes.low - reach, sizes.high + reach),
               glm::clamp(crop.high, sizes.low - reach, sizes.high + reach), {rgba(0xF5B041, 0.8)});
}

void outline_points_and_terrain(const Moment& now, const ViewSizes& sizes, std::vector<glm::dvec3>& points) {
    const auto add = [&](const Box& box) {
        // Not what would leave the volume a speck.
        const double span = glm::distance(glm::min(box.low, sizes.low), glm::max(box.high, sizes.high));
        for (int corner = 0; corner < 8 && span < 2.5 * glm::distance(sizes.low, sizes.high); ++corner)
            points.push_back(corner_of(box, corner));
    };
    if (const std::optional<Box>& extent = now.points.extent) add(*extent);
    if (const auto& ground = now.terrain.ground) add({ground->low, ground->high});
}

}  // namespace vs
