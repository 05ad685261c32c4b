#include "pipeline/sensors.hpp"

#include "core/error.hpp"

namespace vs {

Sensors::Sensors(Backend& backend, const Scene& scene) : backend_(backend), clouds_(scene.world.clouds.size()) {
    for (std::size_t camera = 0; camera < scene.cameras.size(); ++camera) {
        if (has_depth(scene.cameras[camera])) depths_.push_back({camera});
    }
}

void Sensors::load(std::size_t sensor, const FramePtr& frame) {
    if (sensor < depths_.size()) {
        Depth& depth = depths_[sensor];
        depth.present = frame != nullptr;
        if (!frame || frame == depth.frame) return;
        depth.frame = std::static_pointer_cast<const RichFrame>(frame);
        if (depth.first_size.x == 0) depth.first_size = frame->planes.size;
        depth.channel.load(backend_, depth.frame->rgb, depth.frame->depth);
    } else {
        Points& points = clouds_.at(sensor - depths_.size());
        points.present = frame != nullptr;
        if (!frame || frame == points.frame) return;
        points.frame = std::static_pointer_cast<const CloudFrame>(frame);
        send_to<char>(backend_, points.frame->cloud.bytes, points.store);
    }
}

void Sensors::forget() {
    for (Depth& depth : depths_) depth.channel.forget();
}

void Sensors::place(const Scene& scene, Depth& depth) {
    const SceneCamera& camera = scene.cameras[depth.camera];
    Lens lens = depth.channel.camera().lens;
    if (depth.calibration != camera.calibration || lens.size != depth.frame->depth.size) {
        lens = with_context(scene.place(camera), [&] { return depth_lens(camera, depth.first_size, *depth.frame); });
        depth.calibration = camera.calibration;
    }
    depth.channel.place({depth.frame->pose.value_or(camera.pose), lens}, depth.frame->pose.has_value());
    depth.channel.set_mask(backend_, camera.mask_picture);
}

RgbdJob Sensors::rgbd_job(const Scene& scene, const Depth& depth) {
    const SceneDepth& units = scene.cameras[depth.camera].depth;
    return depth.channel.rgbd_job({static_cast<float>(units.scale), static_cast<float>(units.offset_m)});
}

void Sensors::measure(const Scene& scene, const MotionSettings* motion, bool commit) {
    jobs_.clear();
    for (Depth& depth : depths_) {
        if (!depth.present) continue;
        place(scene, depth);
        jobs_.push_back(rgbd_job(scene, depth));
    }
    backend_.world().convert_rgbd(jobs_, scene.world.depth);

    placed_.clear();
    for (Depth& depth : depths_) {
        if (depth.present) depth.channel.survey(backend_, motion);
        if (depth.present && commit) depth.channel.commit();
        placed_.push_back(depth.present ? depth.channel.points() : PlacedCloud{});
    }
    for (std::size_t index = 0; index < clouds_.size(); ++index) {
        const auto& [frame, present, store] = clouds_[index];
        const SceneCloud& cloud = scene.world.clouds[index];
        placed_.push_back(!present ? PlacedCloud{}
                                   : PlacedCloud{&frame->cloud.layout, store.as<std::uint8_t>(), frame->cloud.count,
                                                 cloud.pose, cloud.points.value_or(max_cloud_points),
                                                 255 / frame->usual_intensity});
    }
}

}  // namespace vs
