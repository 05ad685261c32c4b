#include "calibrate/plan/planner.hpp"
#include "engine/shown_scene.hpp"
#include "python/src/run.hpp"
#include "render/still.hpp"
#include "render/view/view_range.hpp"

namespace vs::python {

Array Run::render(const ViewRequest& request) {
    // Dear ImGui's context and volk's table of functions are the process's.
    static std::mutex one_at_a_time;
    const std::lock_guard lock(one_at_a_time);
    const Instance instance;
    const Gpu gpu(instance, device_->backend().uuid());
    Handover handover(gpu, device_->backend());
    StillRenderer renderer(gpu, {request.size[0], request.size[1]});
    PictureSides sides = uniform_sides(2 * least_picture_side);
    if (request.through) sides.at(*request.through) = 8 * least_picture_side;
    engine_.paint(handover, sides);
    const Handover::Slot& slot = *handover.take();
    const Moment& now = *slot.showing.moment;

    const ShownScene scene = shown_scene(now, engine_.scene());
    ViewOptions options{.brightest = bright_end(now.histogram)};
    Planner planner;
    if (scene.is_plan() && !scene.cameras.empty()) {
        planner.update(engine_.scene(), scene.cameras, plan_settings(engine_.scene()), false, now.terrain.sights);
        options.plan = &planner.shown();
    }

    Navigation navigation(scene);
    if (request.track) navigation.centre_on_track(now, *request.track);
    Orbit& orbit = navigation.orbit();
    orbit.heading_deg = request.heading_deg.value_or(orbit.heading_deg);
    orbit.tilt_deg = request.tilt_deg.value_or(orbit.tilt_deg);
    if (request.target || request.distance_m) {
        // What is not given is as when everything is in sight.
        if (!request.target || !request.distance_m) renderer.compose(now, scene, options, navigation);
        navigation.keep_framed(false);
        orbit.distance_m = request.distance_m.value_or(orbit.distance_m);
        if (const auto& at = request.target) orbit.target = {(*at)[0], (*at)[1], (*at)[2]};
    }
    navigation.look_through(request.through);
    const Picture picture = renderer.draw(slot, scene, options, navigation);

    std::vector<std::uint8_t> rgb;
    rgb.reserve(3 * picture.pixels.size());
    for (const std::uint32_t pixel : picture.pixels) {
        for (const unsigned shift : {0U, 8U, 16U}) rgb.push_back(static_cast<std::uint8_t>(pixel >> shift));
    }
    return Array::of(std::move(rgb), Scalar::u8, {picture.size.y, picture.size.x, 3});
}

}  // namespace vs::python
