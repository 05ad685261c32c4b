#include "engine/engine.hpp"

#include <algorithm>
#include <chrono>

#include "calibrate/stated_doubts.hpp"
#include "core/base/error.hpp"
#include "core/geometry/turns.hpp"
#include "core/settings.hpp"
#include "core/stages/filter.hpp"
#include "cpu/parallel.hpp"
#include "engine/fit_volume.hpp"
#include "engine/followed_scene.hpp"
#include "engine/health/examiner.hpp"
#include "engine/layers/points.hpp"
#include "engine/layers/stored_volume.hpp"
#include "engine/layers/terrain.hpp"
#include "engine/nodes/remote_camera.hpp"
#include "engine/stages/inspector.hpp"
#include "engine/stages/observer.hpp"
#include "engine/stages/shown_volume.hpp"
#include "engine/timing/clock_hand_over.hpp"
#include "engine/timing/target_speeds.hpp"
#include "io/video/mask.hpp"
#include "scene/address.hpp"
#include "scene/calibrated.hpp"
#include "scene/diff.hpp"
#include "scene/points.hpp"
#include "store/zone_watch.hpp"

namespace vs {
namespace {

/// Settles the scene's volume too. One that is being edited keeps the volume that it has, unless it gains a stored one.
std::vector<std::unique_ptr<Layer>> open_layers(Scene& scene, Backend& backend, Sensors& sensors, const Warn& warn,
                                                const Engine* before) {
    std::vector<std::unique_ptr<Layer>> layers;
    if (before != nullptr)
        scene.volume_is_open.fill(!scene.volume_source.empty() && before->scene().volume_source.empty());
    std::unique_ptr<Layer> stored =
        scene.volume_source.empty() ? nullptr : std::make_unique<StoredVolume>(backend, scene, warn);
    fit_volume(scene, backend, sensors);
    layers.push_back(std::make_unique<PointLayer>(backend));
    if (stored) layers.push_back(std::move(stored));
    layers.push_back(std::make_unique<TerrainLayer>(backend, warn));
    for (const auto& layer : layers) layer->configure(scene);
    return layers;
}

Settings settings_for(Task task, const Scene& scene) {
    if (task == Task::relay) return {.motion = scene.settings->motion};
    return task == Task::observe ? Observer::settings_for(*scene.settings) : *scene.settings;
}

Processor make_processor(Task task, const Scene& scene, Backend& backend) {
    // A view shows which cameras sit out for want of a lens, and lets the user give one.
    if (task == Task::track) require_calibrated(scene);
    return with_context(scene.place(scene.volume_line),
                        [&] { return Processor(backend, scene.cameras.size(), settings_for(task, scene)); });
}

Opening opening_for(const EngineOptions& options, const Engine* before) {
    Opening opening{options.warn, options.make_source};
    if (before != nullptr) opening.connected = before->live_cameras();
    std::erase(opening.connected, nullptr);
    opening.timebase = opening.connected.empty() ? options.timebase : opening.connected[0]->timebase();
    if (!opening.timebase) opening.timebase = std::make_shared<Timebase>(options.clock);
    opening.connector = options.connector;
    return opening;
}

/// Says what a source holds, and gives none of it.
class UnreadSource final : public Source {
public:
    explicit UnreadSource(SourceInfo info) : info_(std::move(info)) {}

    [[nodiscard]] const SourceInfo& info() const override { return info_; }
    FramePtr next() override { return nullptr; }
    void seek(double /*time_s*/) override {}

private:
    SourceInfo info_;
};

/// Only a view reads the file of a camera that is not enabled. It remains part of the footage by which a store is
/// known.
std::vector<Aligner::Input> read_for(Task task, const Scene& scene, std::vector<Aligner::Input> inputs) {
    for (std::size_t index = 0; index < scene.cameras.size() && task != Task::watch; ++index) {
        std::unique_ptr<Source>& source = inputs[index].source;
        if (source && !scene.cameras[index].is_enabled) source = std::make_unique<UnreadSource>(source->info());
    }
    return inputs;
}

/// A scene that is being edited has its masks already.
Scene with_masks(Scene scene, const Aligner& aligner, bool is_edited) {
    for (std::size_t index = 0; index < scene.cameras.size(); ++index) {
        SceneCamera& camera = scene.cameras[index];
        if (camera.mask_is_painted || (is_edited && camera.mask_picture)) continue;
        const glm::ivec2 size = aligner.info(index).size;
        camera.mask_picture =
            open_mask(scene, camera, size.x > 0 && !is_live(camera) ? std::optional(size) : std::nullopt);
    }
    return scene;
}

}  // namespace

Engine::Engine(Scene scene, Backend& backend, const EngineOptions& options, const Engine* before)
    : backend_(backend),
      task_(options.task),
      sensors_(backend, scene, options.warn),
      layers_(open_layers(scene, backend, sensors_, options.warn, before)),
      processor_(make_processor(task_, scene, backend)),
      aligner_(read_for(task_, scene, sensors_.open(scene, opening_for(options, before)))),
      observer_(task_ <= Task::relay ? std::make_unique<Observer>(scene.cameras.size(), task_ == Task::relay)
                                     : nullptr),
      ledger_(task_ == Task::watch ? std::optional(options.record_limits) : std::nullopt, cpu::run_ranges) {
    const bool goes_on = before != nullptr && before->aligner_.is_live() && aligner_.is_live();
    zones_ = goes_on ? before->zones_ : std::make_shared<ZoneWatch>();
    if (before != nullptr)
        ledger_.succeed(before->ledger_, goes_on ? TrackLedger::Ids::go_on : TrackLedger::Ids::restart);
    for (std::size_t index = 0; index < scene.cameras.size(); ++index)
        sensors_[index].place(scene, aligner_.info(index), processor_.rig());
    scene_ =
        std::make_shared<const Scene>(with_masks(std::move(scene), aligner_, before != nullptr || options.keeps_masks));
    follow_scene(*scene_);
    const bool skips_volume = !options.needs_volume && scene_->settings->projection.mode != ProjectionMode::faint &&
                              std::ranges::none_of(scene_->cameras, has_depth);
    const bool skips_motion = skips_volume && std::ranges::all_of(scene_->cameras, brings_spots);
    if (skips_volume) processor_.skip_volume(skips_motion);
    for (const std::shared_ptr<LiveCamera>& camera : live_cameras()) draw_node_spots(camera.get(), !skips_motion);
    if (!observer_)
        examiner_ = std::make_unique<Examiner>(backend, scene_, aligner_, processor_, evidence_,
                                               Examiner::Habits{options.mends_start, options.is_vetted});
}

Engine::~Engine() = default;

/// A camera that has been given another pose, lens or clock than in `before` is taken to be as the scene says.
void Engine::follow_scene(const Scene& before) {
    state_doubts(*scene_, processor_.rig());
    processor_.change_follower([&](Follower& follower) {
        follower.follow(followed_cameras(*scene_));
        for (std::size_t index = 0; index < before.cameras.size(); ++index) {
            const SceneCamera& was = before.cameras[index];
            const SceneCamera& now = scene_->cameras[index];
            if (was.pose != now.pose || was.calibration != now.calibration || was.time_offset_s != now.time_offset_s)
                follower.reset(index);
        }
    });
    set_clocks();
    for (std::size_t index = 0; index < scene_->cameras.size(); ++index)
        steer_node(aligner_.live_camera(index).get(), *scene_, scene_->cameras[index], !observer_);
}

void Engine::set_clocks() {
    for (std::size_t index = 0; index < scene_->cameras.size(); ++index)
        aligner_.set_clock(index, rig().clocks[index], processor_.follower().handed_over_s(index));
}

void Engine::mend_rig() {
    for (const Remedy& remedy : examiner_->take_remedies()) {
        const glm::dvec3 turn = turn_between(rig().cameras[remedy.camera].pose, remedy.pose);
        processor_.change_follower([&](Follower& follower) {
            follower.remedy(remedy.camera, turn, remedy.delay_s, remedy.since_s, remedy.was_right);
        });
    }
}

std::vector<std::shared_ptr<LiveCamera>> Engine::live_cameras() const {
    std::vector<std::shared_ptr<LiveCamera>> all;
    for (std::size_t index = 0; index < scene_->cameras.size(); ++index) all.push_back(aligner_.live_camera(index));
    return all;
}

MomentPtr Engine::step(Pass pass) {
    if (!aligner_.next_time()) {
        const auto is_shown = [](const Evidence::Picture& picture) { return picture.frame != nullptr; };
        if (aligner_.is_live() && std::ranges::any_of(evidence_.pictures, is_shown) && !is_any_sending(aligner_))
            show_nothing();
        if (can_seek()) ledger_.revise(processor_.hindsight().waiting());
        return nullptr;
    }
    if (is_preview_) compute(Pass::commit);
    const auto start = std::chrono::steady_clock::now();
    advance();
    decode_ms_ = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
    compute(pass);
    if (aligner_.is_live()) upkeep_.note(aligner_);
    return moment();
}

MomentPtr Engine::step(double time_s, std::span<const FramePtr> frames, std::span<const double> lags_s) {
    aligner_.put(time_s, frames, lags_s);
    load();
    compute(Pass::commit);
    return moment();
}

void Engine::advance() {
    const std::array speeds_px = target_speeds_px(tracks_, rig(), aligner_.time_s());
    aligner_.advance();
    aligner_.leave_out_frozen(speeds_px);
    load();
}

void Engine::cut_tracks() {
    if (listener_ != nullptr) listener_->take_cut(*this);
    ledger_.settle(processor_.take_settled(true));
    ledger_.jump();
}

std::vector<TrackPoint> Engine::waiting_rows() const {
    return ledger_.waiting_rows(processor_.hindsight().waiting());
}

void Engine::load() {
    is_preview_ = false;
    // An offset that was lowered takes time back, which no track can follow.
    if (aligner_.time_s() <= last_s_) {
        last_s_ = -INFINITY;
        cut_tracks();
    }
    if (is_gap(aligner_.time_s() - last_s_, aligner_.period_s())) last_s_ = -INFINITY;
    sensors_.load(*scene_, aligner_, processor_.rig());
}

void Engine::gather(Pass pass) {
    sensors_.gather(*scene_, pass, evidence_);
    for (const auto& layer : layers_) layer->follow(*scene_, rig(), evidence_);
    computed_scene_ = scene_;
    changed_pixels_.reset();
    observed_.reset();
    moment_.reset();
    if (inspector_) inspector_->forget();
}

void Engine::learn() {
    gather(Pass::commit);
    processor_.load(evidence_);
    aligner_.read_on();
    processor_.find_motion(Pass::commit);
}

void Engine::run_stages(Pass pass, double elapsed_s) {
    gather(pass);
    if (observer_) observer_->choose(processor_.rig(), evidence_);
    processor_.load(evidence_);
    aligner_.read_on();
    if (observer_) return observer_->observe(processor_);
    processor_.compute(pass, elapsed_s, layers_);
    processor_.hindsight().states_of(processor_.tracks(), tracks_);
}

void Engine::compute(Pass pass) {
    const double now_s = aligner_.time_s();
    is_preview_ = pass == Pass::preview;
    run_stages(pass, now_s - last_s_);
    // A preview counts too, so that it shows its tracks. Committing it then adds nothing.
    ledger_.add(now_s, tracks_, scene_->settings->targets.assumed_size(),
                [this](std::uint64_t serial) { return processor_.hindsight().past_of(serial); });
    if (is_preview_) return;
    ledger_.settle(processor_.take_settled());
    if (examiner_) {
        examiner_->add(now_s - last_s_);
        mend_rig();
    }
    hand_over_delays(processor_, aligner_);
    last_s_ = now_s;
    if (aligner_.is_live()) {
        for (const TrackState& track : tracks_) {
            if (track.is_reported()) zones_->add(scene_->zones, track.point);
        }
        zones_->reach(now_s, aligner_.period_s());
    }
    if (listener_ != nullptr) listener_->take_moment(*this);
}

void Engine::recompute() {
    if (is_preview_) return compute(Pass::preview);
    run_stages(Pass::preview, 0);
    ledger_.identify(tracks_);
}

void Engine::show_nothing() {
    for (std::size_t index = 0; index < scene_->cameras.size(); ++index)
        sensors_[index].load(*scene_, {nullptr, aligner_.info(index)}, processor_.rig());
    forget();
    is_preview_ = false;
    recompute();
}

void Engine::forget() {
    sensors_.forget();
    processor_.forget();
}

void Engine::jump(double time_s, double last_s) {
    if (listener_ != nullptr) listener_->take_cut(*this);
    *zones_ = {};
    // Where the cameras were at another time says nothing of where they are then.
    processor_.change_follower([](Follower& follower) { follower.reset(); });
    set_clocks();
    aligner_.seek(time_s);
    sensors_.jump();
    if (examiner_) examiner_->jump();
    cut_tracks();
    ledger_.drop_rows();
    last_s_ = last_s;
    is_preview_ = false;
}

void Engine::erase_tracks() {
    cut_tracks();
    ledger_.erase(can_seek() ? TrackLedger::Ids::restart : TrackLedger::Ids::go_on);
    ledger_.identify(tracks_);
    moment_.reset();
}

void Engine::apply(Scene scene) {
    const SceneDiff change = diff(*scene_, scene);
    if (change.cost == Cost::reopen && !change.only_renames) throw std::logic_error("other sources need a new engine");
    const bool changes_ground = scene.terrain != scene_->terrain || scene.site != scene_->site;
    if (examiner_ && (change.cost >= Cost::relearn || changes_ground)) examiner_->forget();
    RigState placed = rig();
    for (std::size_t index = 0; index < scene.cameras.size(); ++index) {
        if (scene.cameras[index] != scene_->cameras[index]) sensors_[index].place(scene, aligner_.info(index), placed);
    }
    try {
        for (const auto& layer : layers_) layer->configure(scene);
        processor_.configure(settings_for(task_, scene));
    } catch (const Error&) {
        for (const auto& layer : layers_) layer->configure(*scene_);
        throw;
    }
    processor_.rig() = std::move(placed);
    follow_scene(*std::exchange(scene_, std::make_shared<const Scene>(std::move(scene))));
    // A live camera's new offset starts the moments afresh.
    if (aligner_.is_live() && !std::isfinite(aligner_.time_s())) {
        last_s_ = -INFINITY;
        is_preview_ = false;
        cut_tracks();
    }
}

std::vector<Trail> Engine::take_trails(std::size_t camera) {
    return observer_ ? observer_->take_trails(camera) : std::vector<Trail>();
}

void Engine::describe(Moment& moment) {
    if (!computed_scene_) show_nothing();
    moment.scene = scene_;
    moment.time_s = std::isfinite(aligner_.time_s()) ? aligner_.time_s() : aligner_.start_s();
    moment.start_s = aligner_.start_s();
    moment.end_s = aligner_.end_s();
    moment.period_s = aligner_.period_s();
    moment.is_live = aligner_.is_live();
    moment.utc_zero_s = aligner_.utc_zero_s();
    moment.rig = processor_.followed_rig();
    moment.rig_changes = processor_.follower().changes();

    if (!changed_pixels_) changed_pixels_ = processor_.changed_pixels();
    moment.states.resize(scene_->cameras.size());
    for (std::size_t index = 0; index < moment.states.size(); ++index) {
        CameraState& state = moment.states[index];
        const auto is_it = [&](const Evidence::Depth& depth) { return depth.camera == index && depth.present; };
        const auto depth = std::ranges::find_if(evidence_.depths, is_it);
        const glm::dvec2 size = (depth != evidence_.depths.end() ? depth->placed : rig().cameras[index]).lens.size;
        state.changed_share = (*changed_pixels_)[index] / (size.x * size.y);
        state.used = aligner_.used(index);
        state.skipped = aligner_.skipped(index);
        state.is_frozen = aligner_.is_frozen(index);
        state.blindness = processor_.blindness(index);
        state.live = aligner_.live_status(index);
        state.delay_s = upkeep_.delay_s(index);
        state.source = aligner_.info(index);
        if (state.source.size.x == 0) state.source.size = nominal_size(scene_->cameras[index].calibration);
    }
    sensors_.describe(moment);
    if (examiner_) examiner_->describe(moment);

    moment.dropped = processor_.dropped();
    const auto list_observations = [&] {
        if (observed_) return;
        moment.observed.reset();
        observed_ = observation_lists_.take();
        processor_.list_observations(*observed_);
    };
    const std::span<const Detection> detections = processor_.detections();
    at_once(
        cpu::run_ranges, tracks_.size(), [&] { moment.detections.assign(detections.begin(), detections.end()); },
        [&] { moment.tracks = tracks_; }, list_observations);
    moment.observed = observed_;
    moment.observations = *observed_;
}

const MomentPtr& Engine::moment() {
    if (moment_) return moment_;
    const std::shared_ptr<Moment> moment = moments_.take();
    describe(*moment);
    ledger_.take_rows(moment->rows);
    if (!moment->is_live) {
        for (const TrackPoint& row : moment->rows) zones_->add(scene_->zones, row);
        zones_->reach(moment->time_s - longest_row_wait_s, moment->period_s);
    }
    zones_->take(moment->events);
    return moment_ = moment;
}

/// Each reading is a call to the driver that the frame waits for, so playing reads them no faster than a person can.
/// Painting's is the last one's time, so as not to wait for this one.
void Engine::read_timers() {
    constexpr std::chrono::milliseconds period(100);
    const auto now = std::chrono::steady_clock::now();
    if (!is_preview_ && now < timers_read_ + period) return;
    timers_read_ = now;
    for (std::size_t stage = 0; stage < stage_count; ++stage)
        stage_ms_[stage] = backend_.elapsed_ms(static_cast<Stage>(stage), static_cast<Stage>(stage));
}

void Engine::paint(Display& display, const PictureSides& sides, Showing showing, const InspectionRequest* request) {
    if (!computed_scene_) show_nothing();
    const std::shared_ptr<Moment> moment = painted_moments_.take();
    if (!shown_volume_) shown_volume_ = std::make_shared<ShownVolume>(backend_);
    const Volume& shown = shown_volume_->prepare(processor_);
    read_timers();
    shown_volume_->start_histogram(shown, processor_.settings().grid, tracks_);

    layout_.volume = volume().size;
    layout_.cameras.clear();
    layout_.extras.clear();
    for (const Camera& camera : rig().cameras) {
        const glm::ivec2 size = camera.lens.size;
        const int shrink = divide_up(std::max(size.x, size.y), sides[layout_.cameras.size()]);
        layout_.cameras.emplace_back(divide_up(size.x, shrink), divide_up(size.y, shrink));
    }
    for (const auto& layer : layers_) layer->describe(*moment, layout_);
    moment->inspection.reset();
    if (request != nullptr) {
        if (!inspector_) inspector_ = std::make_shared<Inspector>(backend_);
        if (!changed_pixels_) changed_pixels_ = processor_.changed_pixels();
        inspector_->describe(*request, {processor_, evidence_, *changed_pixels_, is_preview_}, *moment, layout_);
    }

    const Display::Target target = display.claim(layout_);
    for (const auto& layer : layers_) layer->paint(target.surfaces, target.order);
    if (request != nullptr) inspector_->paint(target.surfaces, target.order);
    processor_.paint(target.surfaces, target.order, &shown);

    // The rest takes only the host's time, so it is done while the device paints.
    at_once(
        cpu::run_ranges, tracks_.size(), [&] { describe(*moment); },
        [&] { moment->records.assign(ledger_.records().begin(), ledger_.records().end()); });
    moment->records_epoch = ledger_.epoch();
    moment->records_are_trimmed = ledger_.is_trimmed();
    moment->decode_ms = decode_ms_;
    moment->stage_ms = stage_ms_;
    moment->histogram = shown_volume_->finish_histogram();
    showing.moment = moment;
    display.publish(std::move(showing));
}

}  // namespace vs
