#include "pipeline/playback.hpp"

#include <algorithm>
#include <chrono>
#include <future>

#include "core/error.hpp"
#include "io/demo/demo.hpp"
#include "io/mask.hpp"
#include "io/open_source.hpp"

namespace vs {
namespace {

/// Twice the background's memory.
constexpr int warm_up_frames = 64;
constexpr int most_frames_for_tracks = 180;
constexpr int most_frames_for_decay = 600;

std::vector<Aligner::Input> open_sources(const Scene& scene, const Warn& warn) {
    std::vector<std::future<std::unique_ptr<Source>>> opening;
    for (const SceneCamera& camera : scene.cameras) {
        opening.push_back(std::async(std::launch::async, [&] { return open_source(scene, camera, warn); }));
    }
    std::vector<Aligner::Input> inputs;
    for (std::size_t index = 0; index < opening.size(); ++index) {
        inputs.push_back({opening[index].get(), scene.cameras[index].time_offset_s});
    }
    return inputs;
}

Processor make_processor(const Scene& scene, Backend& backend) {
    return with_context(scene.place(scene.volume_line),
                        [&] { return Processor(backend, scene.cameras.size(), scene.settings); });
}

/// Where the scene gives no resolution, the calibration is for the source's first size.
Camera place_camera(const Scene& scene, std::size_t index, glm::ivec2 first_size, glm::ivec2 size) {
    const SceneCamera& camera = scene.cameras[index];
    Calibration calibration = camera.calibration;
    calibration.resolution = calibration.resolution.value_or(first_size);
    return {camera.pose, with_context(scene.place(camera), [&] { return make_lens(calibration, size); })};
}

}  // namespace

bool alters_tracks(const Scene& before, const Scene& after) {
    Settings settings = after.settings;
    settings.view = before.settings.view;
    settings.decay_s = before.settings.decay_s;
    return settings != before.settings ||
           !std::ranges::equal(before.cameras, after.cameras, [](const SceneCamera& a, const SceneCamera& b) {
               return a.pose == b.pose && a.calibration == b.calibration && a.time_offset_s == b.time_offset_s &&
                      a.mask_picture == b.mask_picture;
           });
}

Playback::Playback(Scene scene, Backend& backend, const Warn& warn)
    : scene_(std::make_shared<const Scene>(std::move(scene))),
      backend_(backend),
      processor_(make_processor(*scene_, backend)),
      aligner_(open_sources(*scene_, warn)) {
    std::vector<SourceInfo> sources;
    Scene masked = *scene_;
    for (std::size_t index = 0; index < scene_->cameras.size(); ++index) {
        sources.push_back(aligner_.info(index));
        cameras_.push_back(place_camera(*scene_, index, sources.back().size, sources.back().size));
        processor_.place(index, cameras_.back());
        SceneCamera& camera = masked.cameras[index];
        if (!camera.mask_is_painted) camera.mask_picture = open_mask(masked, camera, sources.back().size);
        processor_.set_mask(index, camera.mask_picture);
    }
    scene_ = std::make_shared<const Scene>(std::move(masked));
    sources_ = std::make_shared<const std::vector<SourceInfo>>(std::move(sources));
}

void Playback::load_next() {
    aligner_.advance();
    for (std::size_t index = 0; index < cameras_.size(); ++index) {
        const FramePtr& frame = aligner_.frames()[index];
        if (!frame || frame->planes.size == cameras_[index].lens.size) continue;
        cameras_[index] = place_camera(*scene_, index, aligner_.info(index).size, frame->planes.size);
        processor_.place(index, cameras_[index]);
    }
}

void Playback::compute(Pass pass) {
    processor_.compute(pass, aligner_.time_s() - last_s_);
    if (pass == Pass::commit) last_s_ = aligner_.time_s();
    // A preview counts too: any change that would alter it empties the history.
    if (keeps_tracks_) history_.add(aligner_.time_s(), processor_.tracks(), scene_->settings.targets);
}

bool Playback::step(Pass pass) {
    if (!aligner_.next_time()) return false;
    if (is_preview_) compute(Pass::commit);
    const auto start = std::chrono::steady_clock::now();
    load_next();
    is_preview_ = pass == Pass::preview || !aligner_.next_time();
    decode_ms_ = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
    processor_.load(aligner_.frames(), aligner_.lags_s());
    compute(is_preview_ ? Pass::preview : Pass::commit);
    return true;
}

void Playback::recompute() {
    is_preview_ ? compute(Pass::preview) : processor_.compute(Pass::preview, 0);
}

/// Only the last `trail_s` before `time_s` are projected; earlier moments just teach the backgrounds.
bool Playback::run_to(double from_s, double time_s, double trail_s, const std::function<bool()>& interrupted) {
    aligner_.seek(from_s);
    // The end is only an estimate, so look further and further back for the last frames.
    for (double back_s = 1; !aligner_.next_time(); back_s *= 2) {
        if (from_s < aligner_.start_s()) throw Error("{}: its sources have no frames left", scene_->title());
        from_s = std::min(from_s, aligner_.end_s()) - back_s;
        aligner_.seek(from_s);
    }
    last_s_ = -INFINITY;
    history_.jump();
    for (;;) {
        load_next();
        processor_.load(aligner_.frames(), aligner_.lags_s());
        const double now_s = aligner_.time_s();
        is_preview_ = aligner_.next_time().value_or(INFINITY) - time_s >= time_s - now_s;
        if (is_preview_) break;
        if (now_s < time_s - trail_s) {
            processor_.find_motion(Pass::commit);
        } else {
            compute(Pass::commit);
        }
        if (interrupted && interrupted()) return false;
    }
    recompute();
    return true;
}

bool Playback::seek(double time_s, const std::function<bool()>& interrupted) {
    const Settings& settings = scene_->settings;
    time_s = std::max(time_s, aligner_.start_s());
    const double trail_s = std::max(std::min(6 * settings.decay_s, most_frames_for_decay * aligner_.period_s()),
                                    std::min(track_trail_s, most_frames_for_tracks * aligner_.period_s()));
    const bool learns =
        settings.motion.model == MotionModel::background || settings.projection.mode == ProjectionMode::faint;
    const int frames = learns ? warm_up_frames : 3;
    processor_.forget();
    // What a change while paused left there was confirmed under the old settings.
    if (std::ranges::all_of(history_.records(), [](const TrackRecord& track) { return track.points().size() == 1; }))
        history_.clear();
    if (!run_to(time_s - trail_s - frames * aligner_.period_s(), time_s, trail_s, interrupted)) return false;
    // For a goal beyond the end, that was the wrong stretch of the past.
    const bool overshot = !aligner_.next_time() && time_s > aligner_.time_s() + aligner_.period_s();
    return !overshot || seek(aligner_.time_s(), interrupted);
}

void Playback::skip_to(double time_s) {
    run_to(time_s - 1.6 * aligner_.period_s(), time_s, 0, {});
}

void Playback::rewind() {
    const bool seamless = std::all_of(scene_->cameras.begin(), scene_->cameras.end(), [](const SceneCamera& camera) {
        return camera.source[0].starts_with(demo::source_prefix);
    });
    if (seamless && is_preview_) compute(Pass::commit);
    history_.jump();
    if (!seamless) processor_.forget();
    is_preview_ = false;
    last_s_ = aligner_.start_s() - aligner_.period_s();
    aligner_.seek(aligner_.start_s());
}

void Playback::apply(Scene scene) {
    std::vector<Camera> cameras = cameras_;
    for (std::size_t index = 0; index < cameras.size(); ++index) {
        if (scene.cameras[index] == scene_->cameras[index]) continue;
        cameras[index] = place_camera(scene, index, aligner_.info(index).size, cameras[index].lens.size);
    }
    processor_.configure(scene.settings);
    cameras_ = std::move(cameras);
    for (std::size_t index = 0; index < cameras_.size(); ++index) {
        processor_.place(index, cameras_[index]);
        processor_.set_mask(index, scene.cameras[index].mask_picture);
        aligner_.set_offset(index, scene.cameras[index].time_offset_s);
    }
    if (alters_tracks(*scene_, scene)) history_.clear();
    scene_ = std::make_shared<const Scene>(std::move(scene));
}

void Playback::describe(Snapshot& snapshot) {
    snapshot.scene = scene_;
    snapshot.sources = sources_;
    snapshot.time_s = aligner_.time_s();
    snapshot.start_s = aligner_.start_s();
    snapshot.end_s = aligner_.end_s();
    snapshot.period_s = aligner_.period_s();
    snapshot.cameras = cameras_;
    snapshot.states.resize(cameras_.size());
    const std::array changed = processor_.changed_pixels();
    for (std::size_t index = 0; index < cameras_.size(); ++index) {
        const glm::dvec2 size = cameras_[index].lens.size;
        snapshot.states[index] = {aligner_.frames()[index] != nullptr, changed[index] / (size.x * size.y),
                                  aligner_.skipped(index), aligner_.lags_s()[index]};
    }
    snapshot.detections.assign(processor_.detections().begin(), processor_.detections().end());
    snapshot.tracks.assign(history_.records().begin(), history_.records().end());
    snapshot.tracks_epoch = history_.epoch();
    snapshot.tracks_are_trimmed = history_.is_trimmed();
    snapshot.histogram = backend_.histogram(processor_.volume());
    snapshot.decode_ms = decode_ms_;
    for (const Stage stage : {Stage::upload, Stage::motion, Stage::project, Stage::filter, Stage::detect}) {
        snapshot.stage_ms[static_cast<std::size_t>(stage)] = backend_.elapsed_ms(stage, stage);
    }
}

}  // namespace vs
