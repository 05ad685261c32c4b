#include "engine/stages/processor.hpp"

#include <algorithm>

#include "core/backend/backend.hpp"
#include "core/base/error.hpp"
#include "core/settings.hpp"
#include "core/stages/consensus.hpp"
#include "core/stages/faint.hpp"
#include "core/stages/filter.hpp"
#include "core/stages/motion.hpp"
#include "core/stages/paint.hpp"
#include "core/stages/rays.hpp"
#include "cpu/parallel.hpp"

namespace vs {
namespace {

bool blurs(const Settings& settings) {
    return 3 * settings.blur >= 1;
}

}  // namespace

Processor::Processor(Backend& backend, std::size_t cameras, const Settings& settings)
    : backend_(backend),
      placed_(cameras),
      rig_(cameras),
      detector_(cpu::run_ranges),
      depth_search_(backend),
      memory_{Tracker(cameras, cpu::run_ranges), Follower(cameras), {}, Hindsight(cpu::run_ranges)} {
    if (cameras > max_cameras) throw Error("{} cameras are more than the limit of {}", cameras, max_cameras);
    channels_.resize(cameras);
    changed_ = backend.allocate(max_cameras * sizeof(std::uint32_t));
    motion_jobs_.reserve(cameras);
    paint_jobs_.reserve(cameras);
    views_.reserve(cameras);
    camera_of_view_.reserve(cameras);
    lag_of_view_.reserve(cameras);
    faint_views_.reserve(cameras);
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

    const bool other_volume =
        settings.grid != settings_->grid || settings.projection.mode != settings_->projection.mode;
    if (other_volume && !past_.empty()) backend_.filter().clear(past_.volume());
    const bool other_mode = settings.projection.mode != settings_->projection.mode;
    if (other_mode) {
        // The two trackers take turns, and no serial may come twice.
        const std::uint64_t serial = std::max(memory_.tracker.last_serial(), memory_.faint_tracker.last_serial());
        for (Memory* memory : {&memory_, committed_ ? &*committed_ : &memory_}) {
            memory->tracker.forget(serial);
            memory->faint_tracker.forget(serial);
        }
    }
    if (other_mode || settings.motion != settings_->motion) {
        for (Channel& channel : channels_)
            channel.settings_changed(motion_model_in_use(settings) != motion_model_in_use(*settings_));
    }
    *settings_ = settings;
}

void Processor::describe_rig() {
    rig_ = placed_;
    memory_.follower.describe(rig_);
}

void Processor::change_follower(const std::function<void(Follower&)>& change) {
    change(memory_.follower);
    if (is_previewed_) change(committed_->follower);
    describe_rig();
}

bool Processor::is_faint() const {
    return settings_->projection.mode == ProjectionMode::faint;
}

std::span<const Evidence::Depth> Processor::depths() const {
    return evidence_ != nullptr ? evidence_->depths : std::span<const Evidence::Depth>();
}

std::span<const Track> Processor::tracks() const {
    return is_faint() ? memory_.faint_tracker.tracks() : memory_.tracker.tracks();
}

void Processor::load(const Evidence& evidence) {
    const StageScope scope(backend_, Stage::upload);
    evidence_ = &evidence;
    describe_rig();
    for (std::size_t index = 0; index < channels_.size(); ++index) {
        const Evidence::Picture& picture = evidence.pictures[index];
        Channel& channel = channels_[index];
        if (picture.follows_gap) channel.forget();
        channel.set_mask(picture.mask);
        channel.set_own_rule(picture.threshold, picture.sigmas);
        channel.load(backend_, picture.frame);
        channel.lag_s = picture.lag_s;
        channel.is_searched = picture.is_searched;
        channel.ground = picture.ground;
    }
}

void Processor::load(std::span<const FramePtr> frames) {
    const StageScope scope(backend_, Stage::upload);
    describe_rig();
    for (std::size_t index = 0; index < channels_.size(); ++index) channels_[index].load(backend_, frames[index]);
}

void Processor::forget() {
    is_previewed_ = false;
    memory_.tracker.forget();
    memory_.faint_tracker.forget();
    for (Channel& channel : channels_) channel.forget();
    if (!past_.empty()) backend_.filter().clear(past_.volume());
}

void Processor::gather_views() {
    views_.clear();
    camera_of_view_.clear();
    lag_of_view_.clear();
    for (std::size_t index = 0; index < channels_.size(); ++index) {
        const Channel& channel = channels_[index];
        if (!channel.present() || !channel.is_searched || channel.sits_out()) continue;
        const Camera& camera = rig_.cameras[index];
        const Pose& pose = camera.pose;
        views_.push_back({settings_->grid.to_grid(pose.position), pose.axis(0), pose.axis(1), pose.axis(2),
                          channel.motion(), camera.lens, channel.ground});
        views_.back().ground.unit_m = static_cast<float>(settings_->grid.voxel);
        camera_of_view_.push_back(static_cast<int>(index));
        lag_of_view_.push_back(channel.lag_s);
    }
}

/// `cameras` has the camera of each motion job. A hold that is not needed is left empty.
void Processor::hold_backgrounds(std::span<const std::size_t> cameras, std::span<const Prior> priors,
                                 std::span<const Hold> holds) {
    holds_.resize(cameras.size() * priors.size());
    constexpr std::size_t run = 512;
    const std::size_t runs = (priors.size() + run - 1) / run;
    for_each_part(cpu::run_ranges, cameras.size() * runs, holds_.size() / 8, [&](std::size_t part) {
        const std::size_t job = part / runs, first = part % runs * run, count = std::min(run, priors.size() - first);
        const std::span<Hold> own = std::span(holds_).subspan(job * priors.size() + first, count);
        if (motion_jobs_[job].rule.learn)
            channels_[cameras[job]].hold_targets(rig_.cameras[cameras[job]], priors.subspan(first, count),
                                                 static_cast<int>(job), own);
        else
            std::ranges::fill(own, Hold());
    });
    std::array<int, max_cameras> jobs{};
    jobs.fill(-1);
    for (std::size_t job = 0; job < cameras.size(); ++job) {
        if (motion_jobs_[job].rule.learn) jobs[cameras[job]] = static_cast<int>(job);
    }
    for (const Hold& hold : holds) {
        if (const int job = jobs[static_cast<std::size_t>(hold.job)]; job >= 0)
            holds_.push_back({job, hold.low, hold.high});
    }
    backend_.motion().hold(motion_jobs_, holds_);
}

void Processor::start_motion(Pass pass, std::span<const Prior> priors, std::span<const Hold> holds) {
    const StageScope scope(backend_, Stage::motion);
    MotionSettings motion = settings_->motion;
    motion.model = motion_model_in_use(*settings_);
    if (evidence_ != nullptr) measure_depths(backend_, *evidence_);
    changed_pixels_.reset();
    motion_jobs_.clear();
    std::array<std::size_t, few_cameras> cameras{};
    const auto send_jobs = [&] {
        hold_backgrounds({cameras.data(), motion_jobs_.size()}, priors, holds);
        backend_.motion().find(motion.model, motion_jobs_);
        motion_jobs_.clear();
    };
    for (std::size_t index = 0; index < channels_.size(); ++index) {
        if (!channels_[index].is_searched) continue;
        std::optional<MotionJob> job = channels_[index].next_job(backend_, motion, is_faint(), pass == Pass::commit);
        if (!job) continue;
        job->changed = changed_.as<std::uint32_t>() + index;
        cameras[motion_jobs_.size()] = index;
        motion_jobs_.push_back(*job);
        if (motion_jobs_.size() == few_cameras) send_jobs();
    }
    if (!motion_jobs_.empty()) send_jobs();
    gather_views();
}

void Processor::look_at_pictures(const std::function<bool(std::size_t)>& order,
                                 const std::function<void(std::size_t)>& look) {
    cutouts_.clear();
    int busy = 0;
    for (std::size_t index = 0; index < channels_.size(); ++index) busy += order(index) ? 1 : 0;
    cutouts_.fetch(backend_);
    const auto count = static_cast<int>(channels_.size());
    cpu::for_each_index(count, busy > 1 ? 1 : count + 1, [&](int index) { look(static_cast<std::size_t>(index)); });
}

void Processor::gauge_sways() {
    sways_.resize(channels_.size());
    const auto order = [this](std::size_t index) {
        return follower().follows(index) && channels_[index].order_for_sway(cutouts_, rig_.cameras[index], rig_.time_s);
    };
    look_at_pictures(order, [this](std::size_t index) {
        if (follower().follows(index))
            sways_[index] = channels_[index].gauge_sway(cutouts_, rig_.cameras[index], rig_.time_s);
    });
    for (std::size_t index = 0; index < channels_.size(); ++index) {
        if (follower().follows(index)) memory_.follower.see(index, sways_[index]);
    }
}

/// Returns whether that has changed which cameras have a view.
bool Processor::judge_sights(const Counts& changed, Pass pass) {
    changed_pixels_ = changed;
    // Frames that are loaded alone are no camera's footage.
    if (evidence_ == nullptr) return false;
    const auto sitting_out = [&] {
        CameraSet cameras;
        for (std::size_t index = 0; index < channels_.size(); ++index) {
            if (channels_[index].sits_out()) cameras.set(index);
        }
        return cameras;
    };
    const CameraSet sat_out = sitting_out();
    const auto order = [&](std::size_t index) { return channels_[index].order_for_sight(cutouts_, changed[index]); };
    const auto judge = [&](std::size_t index) {
        channels_[index].judge_sight(cutouts_, changed[index], motion_model_in_use(*settings_), pass == Pass::commit);
    };
    look_at_pictures(order, std::cref(judge));
    const bool differs = sitting_out() != sat_out;
    if (differs) gather_views();
    return differs;
}

void Processor::find_motion(Pass pass, std::span<const Prior> priors, std::span<const Hold> holds) {
    if (skips_motion_) return gather_views();
    start_motion(pass, priors, holds);
    if (evidence_ != nullptr) judge_sights(fetch_changed(), pass);
}

Processor::Counts Processor::fetch_changed() {
    Counts counts{};
    backend_.download(changed_.memory.get(), std::as_writable_bytes(std::span(counts)));
    return counts;
}

Blindness Processor::blindness(std::size_t camera) const {
    const Channel& channel = channels_[camera];
    const bool is_cluttered =
        channel.present() && (is_faint() ? memory_.faint_tracker.is_cluttered()
                                         : spotter_.overflow(camera) > 0 || memory_.tracker.is_cluttered(camera));
    return channel.blindness() == Blindness::none && is_cluttered ? Blindness::clutter : channel.blindness();
}

void Processor::search_faint(bool with_decoys) {
    faint_views_.clear();
    for (std::size_t index = 0; index < views_.size(); ++index) {
        const Channel& channel = channels_[static_cast<std::size_t>(camera_of_view_[index])];
        faint_views_.push_back({views_[index], {}, 0, static_cast<float>(channel.lag_s)});
    }
    const FaintSearch search = FaintHypotheses::plan(faint_views_, settings_->grid);
    for (std::size_t index = 0; index < views_.size(); ++index)
        faint_views_[index].evidence =
            channels_[static_cast<std::size_t>(camera_of_view_[index])].evidence(backend_, search);
    // Each camera's sigma is measured, as blurring and compression change it.
    std::array<Loudness, max_cameras> loudness{};
    backend_.faint().match_evidence(faint_views_, loudness);
    for (std::size_t index = 0; index < faint_views_.size(); ++index) {
        const double variance =
            static_cast<double>(loudness[index].squares) / static_cast<double>(loudness[index].pixels + 1);
        faint_views_[index].gain = static_cast<float>(1 / std::max(std::sqrt(variance), 0.25 * evidence_one));
        faint_views_[index].usual_high = faint_views_[index].gain * static_cast<float>(loudness[index].spans) /
                                         static_cast<float>(2 * loudness[index].pixels + 1);
    }
    if (with_decoys)
        memory_.faint_tracker.search_decoys(backend_, volume(), faint_views_, camera_of_view_, settings_->grid);
    memory_.faint_tracker.search(backend_, volume(), faint_views_, settings_->grid);
}

void Processor::project(bool with_decoys) {
    const StageScope scope(backend_, Stage::project);
    for (const View& view : views_) {
        if (view.lens.size != view.motion.size) throw std::logic_error("lens and frame differ in size");
    }
    const ProjectionSettings& projection = settings_->projection;
    if (is_faint()) {
        search_faint(with_decoys);
    } else if (projection.mode == ProjectionMode::rays) {
        backend_.rays().project(views_, static_cast<float>(projection.attenuation * settings_->grid.voxel), volume());
    } else if (std::ranges::any_of(views_, [](const View& view) { return view.ground.nearness != nullptr; })) {
        backend_.consensus().project_over_ground(views_, projection.min_cameras, volume());
    } else {
        backend_.consensus().project(views_, projection.min_cameras, volume());
    }
    if (!is_faint()) depth_search_.light(depths(), settings_->grid, volume());
}

void Processor::blur() {
    const StageScope scope(backend_, Stage::filter);
    for (int axis = 0; axis < 3 && blurs(*settings_); ++axis) {
        backend_.filter().blur(volume(), BlurPass(settings_->blur, axis), blur_scratch_.volume());
        std::swap(volume_, blur_scratch_);
    }
}

void Processor::start_spots(CameraSet wanted) {
    spotter_.start(backend_, outlook(), channels_, evidence_, motion_model_in_use(*settings_), wanted,
                   changed_.as<std::uint32_t>());
}

void Processor::find_spots() {
    start_spots(~CameraSet());
    spotter_.take(backend_.spots().finish(), outlook(), evidence_);
}

/// A GPU that runs dry turns to drawing, and the host would then wait for that too. So the volume is begun before the
/// spots are waited for, and before it is known whether a camera's picture has switched, which it seldom has.
const SpotKernels::Found& Processor::search(Pass pass, double elapsed_s) {
    const auto search_views = [&]() -> const SpotKernels::Found& {
        CameraSet wanted;
        for (std::size_t view = 0; view < views_.size(); ++view) {
            const auto camera = static_cast<std::size_t>(camera_of_view_[view]);
            if (elapsed_s <= 0 || memory_.tracker.is_new(camera, elapsed_s + lag_of_view_[view])) wanted.set(camera);
        }
        start_spots(wanted);
        if (!skips_volume_) {
            project();
            blur();
            PeakFinder::start(backend_, volume());
        }
        memory_.tracker.make_room();
        return backend_.spots().finish();
    };
    skips_motion_ ? gather_views() : start_motion(pass, priors_, trail_holds_);
    const SpotKernels::Found& found = search_views();
    return judge_sights(found.changed, pass) ? search_views() : found;
}

void Processor::follow_spots(Pass pass, double elapsed_s) {
    Tracker& tracker = memory_.tracker;
    const bool is_again = elapsed_s <= 0;
    const SpotKernels::Found& found = search(pass, elapsed_s);
    const StageScope scope(backend_, Stage::detect);
    const std::span<const Detection> ranged = depth_search_.detect(depths(), *settings_);
    // The tracks have had this moment, but its spots may be others now. So all its detections come from the volume.
    std::optional<History> again;
    if (is_again) {
        spotter_.take(found, outlook(), evidence_);
        again.emplace(channels_.size()).add(0, exposures());
    } else {
        const std::size_t spots = spotter_.lay_out(found, outlook(), evidence_);
        tracker.update({rig_.time_s, elapsed_s, exposures(), ranged, &rig_, &memory_.follower, spots,
                        [this](std::size_t view) { spotter_.fill(view); }},
                       *settings_, memory_.hindsight);
    }

    std::array<const Shot*, max_cameras> shots{};
    for (std::size_t view = 0; view < views_.size(); ++view) {
        const auto camera = static_cast<std::size_t>(camera_of_view_[view]);
        shots[view] = again ? &again->shot(again->last(), camera) : tracker.newest_shot(camera);
        if (!again && fresh()[camera]) memory_.spots += spotter_.overflow(camera);
    }
    detect({shots.data(), views_.size()}, again ? std::span<const Detection>() : tracker.detections(), ranged);
}

void Processor::detect(std::span<const Shot* const> shots, std::span<const Detection> tracked,
                       std::span<const Detection> ranged) {
    const std::span<const Peak> peaks = skips_volume_ ? std::span<Peak>() : peaks_.finish(backend_);
    memory_.maxima += peaks_.left_out();
    untracked_.clear();
    at_once(
        cpu::run_ranges, tracked.size(), [&] { unranked_.assign(tracked.begin(), tracked.end()); },
        [&] { detector_.detect(peaks, outlook(), shots, *settings_, untracked_); });
    unranked_.insert(unranked_.end(), untracked_.begin(), untracked_.end());
    DepthDetector::join(ranged, *settings_, unranked_);
    ranking_.clear();
    for (std::uint32_t index = 0; index < unranked_.size(); ++index) ranking_.add(index, unranked_[index].score);
    detections_.clear();
    ranking_.visit([&](std::uint32_t index) { detections_.push_back(unranked_[index]); });
}

void Processor::follow_faint(double elapsed_s) {
    FaintTracker& tracker = memory_.faint_tracker;
    find_spots();
    project(elapsed_s > 0);
    blur();
    const StageScope scope(backend_, Stage::detect);
    if (elapsed_s > 0) {
        tracker.update(backend_, volume(), faint_views_, camera_of_view_, *settings_);
        tracker.report(rig_, *settings_, memory_.hindsight);
    }
    detections_.assign(tracker.detections().begin(), tracker.detections().end());
}

const Settled& Processor::take_settled(bool cuts) {
    if (cuts) {
        memory_.hindsight.cut(settled_);
        if (is_previewed_) committed_->hindsight = memory_.hindsight;
    }
    std::swap(settled_, taken_);
    settled_.points.clear();
    settled_.ended.clear();
    return taken_;
}

Dropped Processor::dropped() const {
    Dropped dropped = memory_.tracker.dropped();
    const Dropped& faint = memory_.faint_tracker.dropped();
    dropped.outside += faint.outside;
    dropped.too_fast += faint.too_fast;
    dropped.spots = memory_.spots;
    dropped.maxima = memory_.maxima + faint.maxima;
    return dropped;
}

void Processor::compute(Pass pass, double elapsed_s, std::span<const std::unique_ptr<Layer>> layers) {
    if (is_previewed_)
        memory_ = *committed_;
    else if (pass == Pass::preview)
        committed_ = memory_;
    is_previewed_ = pass == Pass::preview;
    rig_ = placed_;
    gauge_sways();
    memory_.follower.expect(rig_, elapsed_s);
    priors_.clear();
    trail_holds_.clear();
    if (is_faint())
        memory_.faint_tracker.predict(elapsed_s, *settings_, priors_);
    else
        memory_.tracker.expect(elapsed_s, priors_, trail_holds_);
    if (is_faint()) find_motion(pass, priors_);
    // Before the past is laid under the volume, where it could only hide maxima.
    is_faint() ? follow_faint(elapsed_s) : follow_spots(pass, elapsed_s);
    describe_rig();
    if (pass == Pass::commit) memory_.hindsight.settle(rig_.time_s, settled_);
    for (const auto& layer : layers) layer->add_to(volume());
    if (!past_.empty()) {
        const auto keep = static_cast<float>(std::exp2(-elapsed_s / settings_->decay_s));
        backend_.filter().fade(volume(), past_.volume(), keep, pass == Pass::commit);
    }
}

void Processor::paint(Surfaces& surfaces, PaintOrder order, const Volume* shown) {
    const StageScope scope(backend_, Stage::paint);
    paint_jobs_.clear();
    for (const Channel& channel : channels_) {
        const MotionMap motion = channel.is_searched ? channel.motion() : MotionMap{};
        paint_jobs_.push_back(channel.present() ? PaintJob{channel.shown_planes(), motion} : PaintJob{});
    }
    backend_.paint().write(surfaces, shown != nullptr ? *shown : volume(), paint_jobs_, order);
}

std::array<std::uint32_t, max_cameras> Processor::changed_pixels() {
    Counts counts = changed_pixels_ ? *changed_pixels_ : fetch_changed();
    for (std::size_t index = 0; index < channels_.size(); ++index) {
        if (!channels_[index].present() || !channels_[index].is_searched) counts[index] = 0;
    }
    for (std::size_t index = 0; index < depths().size(); ++index)
        counts[depths()[index].camera] = depth_search_.moving_pixels(index);
    return counts;
}

}  // namespace vs
