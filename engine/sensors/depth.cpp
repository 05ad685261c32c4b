#include "engine/sensors/depth.hpp"

#include <utility>

#include <glm/matrix.hpp>

#include "core/base/error.hpp"
#include "core/settings.hpp"
#include "engine/sources/rich_source.hpp"
#include "scene/calibrated.hpp"

namespace vs {
namespace {

Pixels uploaded(Backend& backend, Pixels pixels, Buffer& store) {
    if (pixels.data == nullptr) return {};
    const Planes sent = backend.upload(
        {{pixels.size.x * pixels.channels, pixels.size.y}, pixels.sample_bytes, pixels.data, pixels.pitch}, store);
    pixels.data = sent.luma;
    pixels.pitch = sent.luma_pitch;
    return pixels;
}

CloudLayout depth_point_layout(std::initializer_list<const char*> names, Scalar type) {
    CloudLayout layout = float_layout(names, type);
    layout.stride = sizeof(DepthPoint);
    return layout;
}

}  // namespace

void DepthSensor::load(const Scene& scene, const Arrival& arrival, RigState& rig) {
    CameraSensor::load(scene, arrival, rig);
    is_present_ = arrival.frame != nullptr;
    if (!is_present_) return;
    // Not the aligner's: that takes a picture that stays the same for a repeated frame, whatever its depth.
    lag_s_ = rig.clocks[index_].rate * arrival.frame->time_s + rig.clocks[index_].offset_s - arrival.time_s;
    if (arrival.frame == frame_) return;
    frame_ = std::static_pointer_cast<const RichFrame>(arrival.frame);
    if (first_size_.x == 0) first_size_ = frame_->planes.size;
    upload();
}

void DepthSensor::upload() {
    if (std::exchange(is_committed_, false)) {
        std::swap(now_, before_);
        has_past_ = true;
    }
    has_past_ = has_past_ && frame_->depth.size == depth_.size;
    colour_ = uploaded(backend_, frame_->rgb, colour_store_);
    depth_ = uploaded(backend_, frame_->depth, depth_store_);
    make_room(backend_, now_.metres, count() * sizeof(float));
    make_room(backend_, now_.background, count() * sizeof(DepthBackground));
    make_room(backend_, points_, count() * sizeof(DepthPoint));
    make_room(backend_, moving_, count() * sizeof(DepthPoint));
}

void DepthSensor::follow_scene(const Scene& scene) {
    const SceneCamera& camera = scene.cameras[index_];
    if (calibration_ != camera.calibration || lens_.size != depth_.size) {
        lens_ = with_context(scene.place(camera), [&] { return depth_lens(camera, first_size_, *frame_); });
        calibration_ = camera.calibration;
    }
    now_.pose = frame_->pose.value_or(camera.pose);
    if (camera.mask_picture == mask_picture_) return;
    const MaskPicture* mask = camera.mask_picture.get();
    mask_ =
        mask != nullptr ? uploaded(backend_, {mask->pixels.data(), mask->size.x, mask->size}, mask_store_) : Pixels{};
    mask_picture_ = camera.mask_picture;
}

SurveyJob DepthSensor::survey_job(const MotionSettings& motion) {
    SurveyJob job{{colour_, {}, depth_, {}, has_past_ ? before_.metres.as<float>() : nullptr, now_.metres.as<float>()},
                  lens_,
                  mask_};
    job.points = points_.as<DepthPoint>();
    job.model = motion.model;
    job.sigmas = static_cast<float>(motion.sigmas);
    job.before = has_past_ ? before_.background.as<DepthBackground>() : nullptr;
    job.after = now_.background.as<DepthBackground>();
    // A pose that the scene changes is a correction, and not the camera's own movement.
    job.has_moved = frame_->pose.has_value();
    job.turn = before_.pose.camera_from_world * glm::transpose(now_.pose.camera_from_world);
    job.shift = before_.pose.to_camera(now_.pose.position);
    job.moving = moving_.as<DepthPoint>();
    return job;
}

void DepthSensor::add_evidence(const Scene& scene, Pass pass, Evidence& evidence) {
    static const CloudLayout coloured = depth_point_layout({"red", "green", "blue"}, Scalar::u8);
    static const CloudLayout plain = depth_point_layout({}, Scalar::none);
    static const CloudLayout numbered = depth_point_layout({"pixel"}, Scalar::u32);  // y * width + x

    CameraSensor::add_evidence(scene, pass, evidence);
    evidence.pictures[index_].is_searched = false;
    evidence.points_move = true;
    const bool gives_points = is_present_ && takes_part(scene.cameras[index_]);
    Evidence::Depth& depth = evidence.depths.emplace_back(Evidence::Depth{index_, gives_points});
    PlacedCloud& points = evidence.clouds.emplace_back();
    if (!gives_points) return;

    follow_scene(scene);
    const SceneDepth& units = scene.cameras[index_].depth;
    depth.placed = {now_.pose, lens_};
    depth.lag_s = lag_s_;
    MotionSettings motion = scene.settings->motion;
    motion.sigmas = scene.cameras[index_].sigmas.value_or(motion.sigmas);
    depth.survey = survey_job(motion);
    depth.filtering = depth.survey.frame;
    depth.filtering.depth_gain = {static_cast<float>(units.scale), static_cast<float>(units.offset_m)};
    depth.moving = {&numbered, moving_.as<std::uint8_t>(), count(), now_.pose};
    points = {colour_.data != nullptr ? &coloured : &plain, points_.as<std::uint8_t>(), count(), now_.pose};
    is_committed_ = is_committed_ || pass == Pass::commit;
}

}  // namespace vs
