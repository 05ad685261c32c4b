#include "pipeline/playback.hpp"

#include <malloc.h>

#include <algorithm>
#include <chrono>
#include <future>

#include "core/error.hpp"
#include "io/demo/demo.hpp"
#include "io/mask.hpp"
#include "io/open_source.hpp"
#include "io/volume_file.hpp"
#include "pipeline/stored_volume.hpp"
#include "pipeline/world.hpp"

namespace vs {
namespace {

/// Twice the background's memory.
constexpr int warm_up_frames = 64;
constexpr int most_frames_for_tracks = 180;
constexpr int most_frames_for_decay = 600;

/// After a gap of both this many seconds and frames, backgrounds and tracks no longer hold.
constexpr double longest_gap_s = 2, longest_gap_frames = 10;

void warn_of_far_offsets(const Scene& scene, const Warn& warn) {
    double latest_s = -INFINITY;
    for (const SceneCamera& camera : scene.cameras) {
        if (is_live(camera)) latest_s = std::max(latest_s, camera.time_offset_s);
    }
    for (const SceneCamera& camera : scene.cameras) {
        const double behind_s = latest_s - camera.time_offset_s;
        if (!warn || !is_live(camera) || behind_s <= Aligner::longest_wait_s) continue;
        warn(fmt::format("{}: its time_offset is {:g} s below another's, and a live camera is awaited for only {:g} s",
                         scene.place(camera), behind_s, Aligner::longest_wait_s));
    }
}

std::vector<Aligner::Input> open_sources(const Scene& scene, World& world, Backend& backend, const Warn& warn,
                                         std::vector<std::shared_ptr<LiveCamera>> connected) {
    warn_of_far_offsets(scene, warn);
    std::erase(connected, nullptr);
    const auto timebase = connected.empty() ? std::make_shared<Timebase>() : connected[0]->timebase();
    std::vector<std::future<std::unique_ptr<Source>>> opening;
    for (const SceneCamera& camera : scene.cameras) {
        std::future<std::unique_ptr<Source>>& source = opening.emplace_back();
        if (!has_depth(camera) && (camera.source.empty() || (is_live(camera) && camera.poses.empty()))) continue;
        source = std::async(std::launch::async,
                            [&, inlet = backend.open_inlet()] { return open_source(scene, camera, warn, inlet); });
    }
    std::vector<Aligner::Input> inputs;
    for (std::size_t index = 0; index < opening.size(); ++index)
        inputs.push_back({opening[index].valid() ? opening[index].get() : nullptr, scene.cameras[index].time_offset_s});
    for (std::size_t index = 0; index < inputs.size(); ++index) {
        const SceneCamera& camera = scene.cameras[index];
        if (!is_live(camera)) continue;
        const auto same =
            std::ranges::find_if(connected, [&](const auto& one) { return one && take_over(*one, camera, warn); });
        inputs[index].camera =
            same != connected.end() ? std::move(*same) : connect(scene, camera, warn, timebase, backend.open_inlet());
    }
    world.add_lanes(scene, inputs);
    return inputs;
}

/// A scene that is being edited keeps the volume that it has.
std::unique_ptr<World> make_world(Scene& scene, Backend& backend, const Warn& warn, bool is_new) {
    if (!is_new) scene.volume_is_open = {};
    return std::make_unique<World>(backend, scene, warn);
}

std::unique_ptr<StoredVolume> open_stored(Scene& scene, Backend& backend, const Warn& warn, const Playback* before) {
    if (scene.world.volume.source.empty()) return nullptr;
    if (before != nullptr) scene.volume_is_open.fill(before->scene().world.volume.source.empty());
    return std::make_unique<StoredVolume>(backend, scene, warn);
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
    return settings != before.settings || alters_world_tracks(before, after) ||
           !std::ranges::equal(before.cameras, after.cameras, [](const SceneCamera& a, const SceneCamera& b) {
               return a.pose == b.pose && a.calibration == b.calibration && a.time_offset_s == b.time_offset_s &&
                      a.mask_picture == b.mask_picture;
           });
}

bool alters_sources(const Scene& before, const Scene& after) {
    // Saving in another folder rewrites the paths.
    const auto is_same_file = [&](const std::string& a, const std::string& b) {
        std::error_code ignored;
        if (a == b && before.file == after.file) return true;
        if (is_address(a) || a.starts_with(demo::source_prefix)) return a == b;
        return weakly_canonical(before.resolve(a), ignored) == weakly_canonical(after.resolve(b), ignored);
    };
    const std::string& was = before.world.volume.source;
    const std::string& now = after.world.volume.source;
    if (was.empty() || now.empty() ? was != now : !is_same_file(was, now)) return true;
    if (alters_world_sources(before, after)) return true;
    return !std::ranges::equal(before.cameras, after.cameras, [&](const SceneCamera& a, const SceneCamera& b) {
        return a.name == b.name && a.frame_rate == b.frame_rate &&
               std::ranges::equal(a.source, b.source, is_same_file) &&
               (!is_live(a) || a.calibration.resolution == b.calibration.resolution);
    });
}

Playback::Playback(Scene scene, Backend& backend, const Warn& warn, const Playback* before)
    : stored_(open_stored(scene, backend, warn, before)),
      world_(make_world(scene, backend, warn, before == nullptr)),
      scene_(std::make_shared<const Scene>(std::move(scene))),
      backend_(backend),
      warn_(warn),
      processor_(make_processor(*scene_, backend)),
      aligner_(open_sources(*scene_, *world_, backend, warn,
                            before != nullptr ? before->live_cameras() : std::vector<std::shared_ptr<LiveCamera>>())),
      frames_(scene_->cameras.size()),
      watches_(scene_->cameras.size()) {
    note_sources();
    Scene masked = *scene_;
    for (std::size_t index = 0; index < scene_->cameras.size(); ++index) {
        SceneCamera& camera = masked.cameras[index];
        // A live camera's lens is fitted when its frames come, as they may not fit.
        const bool is_known = aligner_.info(index).size.x > 0 && !is_live(camera);
        const glm::ivec2 size = is_known ? aligner_.info(index).size : nominal_size(camera.calibration);
        cameras_.push_back(place_camera(*scene_, index, size, size));
        processor_.place(index, cameras_.back());
        if (!camera.mask_is_painted && (before == nullptr || !camera.mask_picture))
            camera.mask_picture = open_mask(masked, camera, is_known ? std::optional(size) : std::nullopt);
        processor_.set_mask(index, camera.mask_picture);
    }
    scene_ = std::make_shared<const Scene>(std::move(masked));
    world_->apply(scene_, cameras_, processor_);
}

Playback::~Playback() = default;

std::vector<std::shared_ptr<LiveCamera>> Playback::live_cameras() const {
    std::vector<std::shared_ptr<LiveCamera>> all;
    for (std::size_t index = 0; index < cameras_.size(); ++index) all.push_back(aligner_.live_camera(index));
    return all;
}

void Playback::note_sources() {
    std::vector<SourceInfo> sources;
    for (const SceneCamera& camera : scene_->cameras) {
        SourceInfo& info = sources.emplace_back(aligner_.info(sources.size()));
        if (info.size.x == 0) info.size = nominal_size(camera.calibration);
    }
    sources_ = std::make_shared<const std::vector<SourceInfo>>(std::move(sources));
}

/// A live camera whose pictures do not fit sits out, so that the others go on. It does so in its recording too.
void Playback::fit_lens(std::size_t camera) {
    const SourceInfo& info = aligner_.info(camera);
    const bool is_first = watches_[camera].seen_s == INFINITY && info.is_live;
    const glm::ivec2 size = frames_[camera]->planes.size;
    if (is_first && (*sources_)[camera].format.empty()) note_sources();
    try {
        if (is_first || size != cameras_[camera].lens.size) {
            cameras_[camera] = place_camera(*scene_, camera, info.size, size);
            processor_.place(camera, cameras_[camera]);
        }
        watches_[camera].misfit.clear();
    } catch (const Error& error) {
        if (!info.is_live && !info.utc_zero_s) throw;
        frames_[camera].reset();
        if (std::exchange(watches_[camera].misfit, error.what()) != error.what() && warn_) warn_(error.what());
    }
}

void Playback::load_next() {
    aligner_.advance();
    load_moment();
}

void Playback::load_moment() {
    const double now_s = aligner_.time_s();
    const auto is_gap = [&](double since_s, double period_s) {
        return now_s - since_s > std::max(longest_gap_s, longest_gap_frames * period_s);
    };
    if (is_gap(last_s_, aligner_.period_s())) last_s_ = -INFINITY;
    for (std::size_t index = 0; index < cameras_.size(); ++index) {
        frames_[index] = aligner_.frames()[index];
        if (frames_[index]) fit_lens(index);
        if (frames_[index] && is_gap(std::exchange(watches_[index].seen_s, now_s), aligner_.period_s(index)))
            processor_.forget(index);
    }
    world_->load(aligner_, cameras_, processor_);
}

void Playback::forget() {
    processor_.forget();
    world_->forget();
}

void Playback::compute(Pass pass) {
    const double now_s = aligner_.time_s();
    processor_.compute(pass, now_s - last_s_);
    if (stored_) stored_->lay_under(processor_.volume());
    has_computed_ = true;
    if (pass == Pass::commit) last_s_ = now_s;
    if (!keeps_tracks_) return;
    // A preview counts too: any change that would alter it empties the history.
    history_.add(now_s, processor_.tracks(), scene_->settings.targets);
    if (pass == Pass::commit)
        drift_.add(backend_, now_s, processor_.views(), world_->without_depth(frames_), aligner_.lags_s(),
                   processor_.tracks(), scene_->settings);
}

void Playback::show_nothing() {
    std::ranges::fill(frames_, nullptr);
    forget();
    processor_.load(frames_);
    is_preview_ = false;
    recompute();
}

bool Playback::step(Pass pass) {
    if (!aligner_.next_time()) {
        const auto is_sending = [](const auto& camera) {
            return camera && camera->status().state == LiveStatus::State::live;
        };
        const auto is_shown = [](const FramePtr& frame) { return frame != nullptr; };
        if (aligner_.is_live() && std::ranges::any_of(frames_, is_shown) &&
            std::ranges::none_of(live_cameras(), is_sending))
            show_nothing();
        return false;
    }
    if (is_preview_) compute(Pass::commit);
    history_is_stale_ = false;
    const auto start = std::chrono::steady_clock::now();
    load_next();
    is_preview_ = pass == Pass::preview || (!aligner_.is_live() && !aligner_.next_time());
    decode_ms_ = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
    processor_.load(frames_, aligner_.lags_s());
    compute(is_preview_ ? Pass::preview : Pass::commit);
    if (aligner_.is_live()) note_live_moment();
    return true;
}

void Playback::push(double time_s, std::span<const FramePtr> frames, std::span<const double> lags_s) {
    aligner_.put(time_s, frames, lags_s);
    for (std::size_t index = 0; index < frames.size(); ++index) {
        if (frames[index] && aligner_.used(index) == 1) note_sources();
    }
    load_moment();
    processor_.load(frames_, aligner_.lags_s());
    compute(Pass::commit);
}

void Playback::note_live_moment() {
    for (std::size_t index = 0; index < cameras_.size(); ++index) {
        if (!frames_[index]) continue;
        const double delay_s = *aligner_.timebase()->now_s() - frames_[index]->time_s;
        watches_[index].delay_s = std::lerp(watches_[index].delay_s, delay_s, 0.1);
    }
    // Each outage and backlog leaves holes in the heap, which the allocator would keep all night.
    constexpr double tidy_period_s = 1;
    if (std::abs(aligner_.time_s() - tidied_s_) < tidy_period_s) return;
    tidied_s_ = aligner_.time_s();
    malloc_trim(0);
}

void Playback::recompute() {
    is_preview_ ? compute(Pass::preview) : processor_.compute(Pass::preview, 0);
    if (stored_ && !is_preview_) stored_->lay_under(processor_.volume());
    has_computed_ = true;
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
    for (Watch& watch : watches_) watch.seen_s = INFINITY;
    for (;;) {
        load_next();
        processor_.load(frames_, aligner_.lags_s());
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

bool Playback::run_live_to(double time_s, const std::function<bool()>& interrupted) {
    constexpr double longest_s = 60;
    constexpr double patience_s = 6;
    const double goal_s = std::clamp(time_s, aligner_.start_s(), aligner_.start_s() + longest_s);
    const double end_s = steady_now_s() + goal_s - aligner_.start_s() + patience_s;
    while (aligner_.time_s() < goal_s - aligner_.period_s() / 2 && steady_now_s() < end_s) {
        if (interrupted && interrupted()) return false;
        step(aligner_.next_time().value_or(-INFINITY) < goal_s - aligner_.period_s() / 2 ? Pass::commit
                                                                                         : Pass::preview);
    }
    return true;
}

bool Playback::seek(double time_s, const std::function<bool()>& interrupted) {
    if (!can_seek()) return !aligner_.is_live() || run_live_to(time_s, interrupted);
    const Settings& settings = scene_->settings;
    time_s = std::max(time_s, aligner_.start_s());
    const double trail_s = std::max(std::min(6 * settings.decay_s, most_frames_for_decay * aligner_.period_s()),
                                    std::min(track_trail_s, most_frames_for_tracks * aligner_.period_s()));
    const bool learns =
        settings.motion.model == MotionModel::background || settings.projection.mode == ProjectionMode::faint;
    const int frames = learns ? warm_up_frames : 3;
    forget();
    drift_.forget();
    if (std::exchange(history_is_stale_, false)) history_.clear();
    if (!run_to(time_s - trail_s - frames * aligner_.period_s(), time_s, trail_s, interrupted)) return false;
    // For a goal beyond the end, that was the wrong stretch of the past.
    const bool overshot = !aligner_.next_time() && time_s > aligner_.time_s() + aligner_.period_s();
    return !overshot || seek(aligner_.time_s(), interrupted);
}

void Playback::skip_to(double time_s) {
    if (can_seek()) run_to(time_s - 1.6 * aligner_.period_s(), time_s, 0, {});
}

void Playback::rewind() {
    if (!can_seek()) return;
    const bool seamless = std::all_of(scene_->cameras.begin(), scene_->cameras.end(), [](const SceneCamera& camera) {
        return !has_depth(camera) && (camera.source.empty() || camera.source[0].starts_with(demo::source_prefix));
    });
    if (seamless && is_preview_) compute(Pass::commit);
    history_.jump();
    if (!seamless) forget();
    is_preview_ = false;
    last_s_ = aligner_.start_s() - aligner_.period_s();
    aligner_.seek(aligner_.start_s());
}

void Playback::apply(Scene scene) {
    std::vector<Camera> cameras = cameras_;
    for (std::size_t index = 0; index < cameras.size(); ++index) {
        if (scene.cameras[index] == scene_->cameras[index]) continue;
        const bool is_known = aligner_.info(index).size.x > 0 && watches_[index].misfit.empty() &&
                              (frames_[index] || !aligner_.info(index).is_live);
        const glm::ivec2 nominal = nominal_size(scene.cameras[index].calibration);
        cameras[index] = is_known ? place_camera(scene, index, aligner_.info(index).size, cameras[index].lens.size)
                                  : place_camera(scene, index, nominal, nominal);
    }
    if (stored_ && scene.settings.grid.size != scene_->settings.grid.size)
        throw Error("the volume keeps the size that it has in {}", scene.world.volume.source);
    world_->prepare(scene);
    processor_.configure(scene.settings);
    cameras_ = std::move(cameras);
    for (std::size_t index = 0; index < cameras_.size(); ++index) {
        processor_.place(index, cameras_[index]);
        processor_.set_mask(index, scene.cameras[index].mask_picture);
        aligner_.set_offset(index, scene.cameras[index].time_offset_s);
    }
    if (alters_tracks(*scene_, scene)) {
        history_.clear();
        drift_.forget();
        history_is_stale_ = is_preview_;
    }
    // A live camera's new offset starts the moments afresh.
    if (aligner_.is_live() && !std::isfinite(aligner_.time_s())) {
        last_s_ = -INFINITY;
        is_preview_ = false;
    }
    scene_ = std::make_shared<const Scene>(std::move(scene));
    world_->apply(scene_, cameras_, processor_);
    note_sources();
}

const std::vector<ImageLayout::Extra>& Playback::extras() {
    if (!has_computed_) show_nothing();
    return world_->extras();
}

void Playback::paint(Surfaces& surfaces, PaintOrder order) {
    world_->paint(surfaces, order);
    processor_.paint(surfaces, order);
}

void Playback::write_volume(OutputFile& file, const Path& name) {
    // What is shown of a stored volume lacks its negative and its faintest values.
    const HostVolume volume = scene_->is_only_volume() ? read_volume(scene_->resolve(scene_->world.volume.source))
                                                       : HostVolume(backend_, processor_.volume());
    const bool is_nrrd = volume_format_of(name, VolumeFormat::npy) == VolumeFormat::nrrd;
    vs::write_volume(file, is_nrrd ? VolumeFormat::nrrd : VolumeFormat::npy, volume, scene_->settings.grid);
}

void Playback::describe(Snapshot& snapshot) {
    if (!has_computed_) show_nothing();
    snapshot.scene = scene_;
    snapshot.sources = sources_;
    snapshot.time_s = std::isfinite(aligner_.time_s()) ? aligner_.time_s() : aligner_.start_s();
    snapshot.start_s = aligner_.start_s();
    snapshot.end_s = aligner_.end_s();
    snapshot.period_s = aligner_.period_s();
    snapshot.is_live = aligner_.is_live();
    snapshot.utc_zero_s = aligner_.utc_zero_s();
    snapshot.cameras = cameras_;
    snapshot.states.resize(cameras_.size());
    const std::array changed = processor_.changed_pixels();
    for (std::size_t index = 0; index < cameras_.size(); ++index) {
        const glm::dvec2 size = cameras_[index].lens.size;
        CameraState& state = snapshot.states[index];
        state = {frames_[index] != nullptr, changed[index] / (size.x * size.y),
                 aligner_.skipped(index),   aligner_.lags_s()[index],
                 drift_.of(index),          aligner_.live_status(index),
                 watches_[index].delay_s};
        if (state.live && state.live->state == LiveStatus::State::live) state.live->cause = watches_[index].misfit;
    }
    snapshot.detections.assign(processor_.detections().begin(), processor_.detections().end());
    snapshot.tracks.assign(history_.records().begin(), history_.records().end());
    snapshot.tracks_epoch = history_.epoch();
    snapshot.tracks_are_trimmed = history_.is_trimmed();
    snapshot.histogram = backend_.histogram(processor_.volume());
    snapshot.world = world_->describe();
    world_->count_motion(snapshot.states);
    snapshot.decode_ms = decode_ms_;
    for (const Stage stage : {Stage::upload, Stage::motion, Stage::project, Stage::filter, Stage::detect}) {
        snapshot.stage_ms[static_cast<std::size_t>(stage)] = backend_.elapsed_ms(stage, stage);
    }
}

}  // namespace vs
