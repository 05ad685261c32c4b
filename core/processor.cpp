#include "core/processor.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace vs {
namespace {

bool blurs(const Settings& settings) {
    return 3 * settings.blur >= 1;
}

}  // namespace

Processor::Processor(Backend& backend, std::size_t cameras, const Settings& settings) : backend_(backend) {
    if (cameras > max_cameras) throw Error("{} cameras are more than the limit of {}", cameras, max_cameras);
    channels_.resize(cameras);
    changed_ = backend.allocate(max_cameras * sizeof(std::uint32_t));
    motion_jobs_.reserve(cameras);
    paint_jobs_.reserve(cameras);
    views_.reserve(cameras);
    camera_of_view_.reserve(cameras);
    configure(settings);
}

void Processor::configure(const Settings& settings) {
    const glm::ivec3 size = settings.grid.size;
    const std::array stores{&volume_, &blur_scratch_, &past_};
    const std::array wanted{true, blurs(settings), settings.decay_s > 0};
    const auto is_missing = [&](std::size_t index) {
        return wanted[index] && (stores[index]->empty() || stores[index]->volume().size != size);
    };

    std::size_t bytes = 0;
    for (std::size_t index = 0; index < stores.size(); ++index) {
        bytes += is_missing(index) ? VolumeStore::bytes_for(size) : 0;
    }
    if (const std::size_t available = bytes > 0 ? backend_.free_bytes() : 0; bytes > available) {
        throw Error("a volume of {} x {} x {} voxels needs {} of memory, but {} has only {} free", size.x, size.y,
                    size.z, describe_bytes(bytes), backend_.description(), describe_bytes(available));
    }
    std::array<VolumeStore, 3> fresh;
    for (std::size_t index = 0; index < stores.size(); ++index) {
        if (is_missing(index)) fresh[index] = VolumeStore(backend_, size);
    }
    for (std::size_t index = 0; index < stores.size(); ++index) {
        if (!wanted[index] || !fresh[index].empty()) *stores[index] = std::move(fresh[index]);
    }

    const bool other_volume = settings.grid != settings_.grid || settings.projection.mode != settings_.projection.mode;
    if (other_volume && !past_.empty()) backend_.clear(past_.volume());
    for (Channel& channel : channels_) {
        channel.stale = channel.stale || settings.motion != settings_.motion;
        if (settings.motion.model != settings_.motion.model) {
            channel.background = {};
            channel.frames_learnt = 0;
            channel.committed = false;
        }
    }
    settings_ = settings;
}

void Processor::place(std::size_t camera, const Camera& placed) {
    channels_.at(camera).camera = placed;
}

void Processor::take(Channel& channel, const FramePtr& frame) {
    const Planes& planes = frame->planes;
    const Planes& last = channel.now.planes;
    const bool alike = channel.now.frame && planes.size == last.size && planes.sample_bytes == last.sample_bytes &&
                       planes.levels == last.levels;
    if (!alike) channel.frames_learnt = 0;
    if (planes.size != channel.motion.map().size || planes.sample_bytes != last.sample_bytes) {
        channel.motion = MotionStore(backend_, planes.size);
        channel.background = {};
    }
    std::swap(channel.now, channel.before);
    if (!alike) channel.before.frame.reset();
    channel.now.planes = frame->on_device ? planes : backend_.upload(planes, channel.now.store);
    channel.now.frame = frame;
    channel.committed = false;
    channel.stale = true;
}

void Processor::load(std::span<const FramePtr> frames) {
    const StageScope scope(backend_, Stage::upload);
    for (std::size_t index = 0; index < channels_.size(); ++index) {
        Channel& channel = channels_[index];
        channel.present = frames[index] != nullptr;
        if (channel.present && frames[index] != channel.now.frame) take(channel, frames[index]);
    }
}

void Processor::forget() {
    for (Channel& channel : channels_) {
        channel.now.frame.reset();
        channel.before.frame.reset();
        channel.present = false;
    }
    if (!past_.empty()) backend_.clear(past_.volume());
}

void Processor::find_motion(Pass pass) {
    const StageScope scope(backend_, Stage::motion);
    const bool has_background = settings_.motion.model == MotionModel::background;
    motion_jobs_.clear();
    for (std::size_t index = 0; index < channels_.size(); ++index) {
        Channel& channel = channels_[index];
        const bool learn = has_background && pass == Pass::commit && !channel.committed;
        if (!channel.present || !(channel.stale || learn)) continue;
        const Planes& now = channel.now.planes;
        const Planes& before = channel.before.frame ? channel.before.planes : now;
        if (has_background && !channel.background.memory) {
            const std::size_t entry =
                now.sample_bytes == 1 ? sizeof(Background<std::uint8_t>) : sizeof(Background<std::uint16_t>);
            channel.background = backend_.allocate(channel.motion.pixel_count() * entry);
        }
        MotionRule rule = make_motion_rule(settings_.motion, now.levels, channel.frames_learnt);
        rule.learn = learn;
        motion_jobs_.push_back({now, before.luma, before.luma_pitch, channel.background.memory.get(), rule,
                                channel.motion.map(), changed_.as<std::uint32_t>() + index});
        channel.stale = false;
        channel.committed = channel.committed || learn;
        if (learn) channel.frames_learnt = std::min(channel.frames_learnt + 1, 1 << 20);
    }
    if (!motion_jobs_.empty()) backend_.find_motion(settings_.motion.model, motion_jobs_);
}

void Processor::project() {
    const StageScope scope(backend_, Stage::project);
    views_.clear();
    camera_of_view_.clear();
    for (std::size_t index = 0; index < channels_.size(); ++index) {
        const Channel& channel = channels_[index];
        if (!channel.present) continue;
        if (channel.camera.lens.size != channel.motion.map().size)
            throw std::logic_error("lens and frame differ in size");
        const Pose& pose = channel.camera.pose;
        views_.push_back({settings_.grid.to_grid(pose.position), pose.axis(0), pose.axis(1), pose.axis(2),
                          channel.motion.map(), channel.camera.lens});
        camera_of_view_.push_back(static_cast<int>(index));
    }
    const ProjectionSettings& projection = settings_.projection;
    if (projection.mode == ProjectionMode::rays) {
        backend_.project_rays(views_, static_cast<float>(projection.attenuation * settings_.grid.voxel), volume());
    } else {
        backend_.project_consensus(views_, projection.min_cameras, volume());
    }
}

void Processor::blur() {
    const StageScope scope(backend_, Stage::filter);
    for (int axis = 0; axis < 3 && blurs(settings_); ++axis) {
        backend_.blur(volume(), BlurPass(settings_.blur, axis), blur_scratch_.volume());
        std::swap(volume_, blur_scratch_);
    }
}

void Processor::compute(Pass pass, double elapsed_s) {
    find_motion(pass);
    project();
    blur();
    // Before the trails are laid under the volume, where they could only hide maxima.
    const StageScope scope(backend_, Stage::detect);
    detections_ = detector_.detect(backend_, volume(), views_, camera_of_view_, settings_);
    if (!past_.empty()) {
        const auto keep = static_cast<float>(std::exp2(-elapsed_s / settings_.decay_s));
        backend_.fade(volume(), past_.volume(), keep, pass == Pass::commit);
    }
}

void Processor::paint(Surfaces& surfaces, PaintOrder order) {
    const StageScope scope(backend_, Stage::paint);
    paint_jobs_.clear();
    for (const Channel& channel : channels_) {
        paint_jobs_.push_back(channel.present ? PaintJob{channel.now.planes, channel.motion.map()} : PaintJob{});
    }
    backend_.paint(surfaces, volume(), paint_jobs_, order);
}

std::array<std::uint32_t, max_cameras> Processor::changed_pixels() {
    std::array<std::uint32_t, max_cameras> counts{};
    backend_.download(changed_.memory.get(), std::as_writable_bytes(std::span(counts)));
    for (std::size_t index = 0; index < channels_.size(); ++index) {
        if (!channels_[index].present) counts[index] = 0;
    }
    return counts;
}

}  // namespace vs
