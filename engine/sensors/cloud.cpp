#include "engine/sensors/cloud.hpp"

namespace vs {

CloudSensor::CloudSensor(Backend& backend, const Scene& scene, std::size_t index)
    : backend_(backend),
      index_(index),
      source_(open_cloud_source(scene, scene.clouds[index])),
      is_sequence_(source_->info().duration_s * source_->info().frame_rate > 1.5),
      plays_(is_sequence_) {
    take(source_->next());
    source_->seek(0);
}

std::future<Aligner::Input> CloudSensor::open(const Scene& scene, Opening& /*opening*/) {
    std::promise<Aligner::Input> opened;
    std::unique_ptr<Source> source = std::move(source_);
    opened.set_value({plays_ ? std::move(source) : nullptr, scene.clouds[index_].time_offset_s});
    return opened.get_future();
}

void CloudSensor::take(const FramePtr& frame) {
    is_present_ = frame != nullptr;
    if (!is_present_ || frame == frame_) return;
    frame_ = std::static_pointer_cast<const CloudFrame>(frame);
    send_to<char>(backend_, frame_->cloud.bytes, store_);
}

void CloudSensor::load(const Scene& /*scene*/, const Arrival& arrival, RigState& /*rig*/) {
    if (plays_) take(arrival.frame);
}

void CloudSensor::add_evidence(const Scene& scene, Pass /*pass*/, Evidence& evidence) {
    const SceneCloud& cloud = scene.clouds[index_];
    evidence.points_move = evidence.points_move || is_sequence_;
    evidence.clouds.push_back(
        !is_present_ ? PlacedCloud{}
                     : PlacedCloud{&frame_->cloud.layout, store_.as<std::uint8_t>(), frame_->cloud.count, cloud.pose,
                                   cloud.points.value_or(max_cloud_points), 255 / frame_->usual_intensity});
}

}  // namespace vs
