#include "core/world/depth_channel.hpp"

#include <utility>

#include <glm/matrix.hpp>

namespace vs {
namespace {

Pixels upload(Backend& backend, Pixels pixels, Buffer& store) {
    if (pixels.data == nullptr) return {};
    const Planes sent = backend.upload(
        {{pixels.size.x * pixels.channels, pixels.size.y}, pixels.sample_bytes, pixels.data, pixels.pitch}, store);
    pixels.data = sent.luma;
    pixels.pitch = sent.luma_pitch;
    return pixels;
}

CloudLayout depth_point_layout(std::initializer_list<const char*> names, Scalar type) {
    CloudLayout layout;
    for (const char* axis : {"x", "y", "z"}) layout.add(axis, Scalar::f32);
    for (const char* name : names) layout.add(name, type);
    layout.stride = sizeof(DepthPoint);
    return layout;
}

}  // namespace

void DepthChannel::load(Backend& backend, const Pixels& colour, const Pixels& depth) {
    if (std::exchange(committed_, false)) {
        std::swap(now_, before_);
        has_past_ = true;
    }
    has_past_ = has_past_ && depth.size == depth_.size;
    colour_ = upload(backend, colour, colour_store_);
    depth_ = upload(backend, depth, depth_store_);
    make_room(backend, now_.metres, count() * sizeof(float));
}

void DepthChannel::place(const Camera& camera, bool is_moving) {
    camera_ = camera;
    now_.pose = camera.pose;
    is_moving_ = is_moving;
}

void DepthChannel::set_mask(Backend& backend, std::shared_ptr<const MaskPicture> mask) {
    if (mask == mask_picture_) return;
    mask_ = mask ? upload(backend, {mask->pixels.data(), mask->size.x, mask->size}, mask_store_) : Pixels{};
    mask_picture_ = std::move(mask);
}

RgbdJob DepthChannel::rgbd_job(Gain depth_gain) const {
    return {colour_, {}, depth_, depth_gain, has_past_ ? before_.metres.as<float>() : nullptr, now_.metres.as<float>()};
}

void DepthChannel::survey(Backend& backend, const MotionSettings* motion) {
    if (camera_.lens.size != depth_.size) throw std::logic_error("lens and depth differ in size");
    make_room(backend, points_, count() * sizeof(DepthPoint));
    SurveyJob job{rgbd_job({}), camera_.lens, mask_};
    job.points = points_.as<DepthPoint>();
    if (motion != nullptr) {
        make_room(backend, moving_, count() * sizeof(DepthPoint));
        make_room(backend, now_.background, count() * sizeof(DepthBackground));
        job.model = motion->model;
        job.sigmas = static_cast<float>(motion->sigmas);
        job.before = has_past_ ? before_.background.as<DepthBackground>() : nullptr;
        job.after = now_.background.as<DepthBackground>();
        job.has_moved = is_moving_;
        job.turn = before_.pose.camera_from_world * glm::transpose(now_.pose.camera_from_world);
        job.shift = before_.pose.to_camera(now_.pose.position);
        job.moving = moving_.as<DepthPoint>();
    }
    backend.world().survey(job);
}

PlacedCloud DepthChannel::points() const {
    static const CloudLayout coloured = depth_point_layout({"red", "green", "blue"}, Scalar::u8);
    static const CloudLayout plain = depth_point_layout({}, Scalar::none);
    return {has_colour() ? &coloured : &plain, points_.as<std::uint8_t>(), count(), camera_.pose};
}

PlacedCloud DepthChannel::moving_points() const {
    static const CloudLayout layout = depth_point_layout({"pixel"}, Scalar::u32);
    return {&layout, moving_.as<std::uint8_t>(), count(), camera_.pose};
}

}  // namespace vs
