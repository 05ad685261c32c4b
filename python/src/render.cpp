#include "app/window/viewer.hpp"
#include "python/src/run.hpp"
#include "render/view/viewpoint.hpp"

namespace vs::python {

Array Run::render(const ViewRequest& request) {
    // Dear ImGui's context and volk's table of functions are the process's.
    static std::mutex one_at_a_time;
    const std::lock_guard lock(one_at_a_time);
    const Instance instance;
    const Gpu gpu(instance, device_->backend().uuid());
    Viewer viewer(gpu, device_->choice(), {});
    viewer.show(engine_, request.through);
    if (request.track) viewer.select_track(*request.track);

    const glm::ivec2 size(request.size[0], request.size[1]);
    Orbit& orbit = viewer.orbit(true);
    orbit.heading_deg = request.heading_deg.value_or(orbit.heading_deg);
    orbit.tilt_deg = request.tilt_deg.value_or(orbit.tilt_deg);
    if (request.target || request.distance_m) {
        // What is not given is as when everything is in sight.
        if (!request.target || !request.distance_m) viewer.still(size, request.panels, std::nullopt);
        viewer.orbit(false).distance_m = request.distance_m.value_or(orbit.distance_m);
        if (const auto& at = request.target) orbit.target = {(*at)[0], (*at)[1], (*at)[2]};
    }
    const Picture picture = viewer.still(size, request.panels, request.through);

    std::vector<std::uint8_t> rgb;
    rgb.reserve(3 * picture.pixels.size());
    for (const std::uint32_t pixel : picture.pixels) {
        for (const unsigned shift : {0U, 8U, 16U}) rgb.push_back(static_cast<std::uint8_t>(pixel >> shift));
    }
    return Array::of(std::move(rgb), Scalar::u8, {picture.size.y, picture.size.x, 3});
}

}  // namespace vs::python
