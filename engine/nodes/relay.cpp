#include "engine/nodes/relay.hpp"

#include <algorithm>
#include <utility>

#include "core/base/error.hpp"
#include "core/settings.hpp"
#include "engine/engine.hpp"
#include "engine/keeping/evidence_log.hpp"
#include "engine/sources/rich_source.hpp"
#include "io/video/thumbnail.hpp"
#include "scene/address.hpp"

namespace vs::node {
namespace {

constexpr double idle_s = 0.02;
/// Of a frame's spots, the strongest are cropped in case a centre asks.
constexpr std::size_t most_cuts = 256;

/// Where the camera stands and how its clock is off are the centre's affair.
Scene camera_alone(const Scene& scene, std::size_t index) {
    Scene alone = scene;
    SceneCamera camera = scene.cameras[index];
    if (!has_source(camera)) throw Error("{}: source is missing", scene.place(camera));
    if (is_remote(camera))
        throw Error("{}: its source is a broker; give the node the camera's own with --set camera.{}.source=...",
                    scene.place(camera), camera.name);
    if (is_rich(camera)) throw Error("{}: a node cannot send depth or poses", scene.place(camera));
    camera.time_offset_s = 0;
    camera.clock_rate = 1;
    camera.has_position = camera.has_aim = camera.is_enabled = true;
    if (!camera.calibration.is_known()) camera.calibration.fov_deg = stand_in_fov_deg;
    alone.cameras = {std::move(camera)};
    alone.clouds.clear();
    alone.terrain = {};
    alone.volume_source.clear();
    return alone;
}

std::string describe(const Rule& rule) {
    if (!rule.is_enabled) return "the centre has switched it off";
    const std::string threshold = rule.threshold != automatic ? fmt::format("a threshold of {:g}", rule.threshold)
                                  : rule.model == MotionModel::background
                                      ? fmt::format("a threshold of {:g} sigmas", rule.sigmas)
                                      : "the usual threshold";
    return fmt::format("the centre has set {} and {} mask", threshold, rule.mask_size.x > 0 ? "a" : "no");
}

}  // namespace

Relay::Relay(const Scene& scene, std::size_t camera, Options options)
    : options_(std::move(options)),
      scene_(camera_alone(scene, camera)),
      tell_(naming(options_.tell)),
      backend_(choose_backend(options_.backend)),
      engine_(open()),
      live_camera_(engine_->live_cameras()[0]),
      uplink_(options_.broker, scene_.cameras[0].name, !live_camera_, options_.bytes_per_s, naming(options_.warn)),
      rule_{.is_enabled = scene.cameras[camera].is_enabled} {
    scene_ = engine_->scene();
    if (!live_camera_) tell_("its file is played to each centre that starts a run");
    std::packaged_task<void(const std::stop_token&)> work([this](const std::stop_token& stop) { run(stop); });
    end_ = work.get_future();
    thread_ = std::jthread(std::move(work));
}

Relay::~Relay() = default;

Warn Relay::naming(const Warn& warn) const {
    return [warn, name = scene_.cameras[0].name](const std::string& what) {
        if (warn) warn(fmt::format("camera \"{}\": {}", name, what));
    };
}

std::unique_ptr<Engine> Relay::open() const {
    const EngineOptions options{
        .task = Task::relay, .warn = options_.warn, .keeps_masks = true, .timebase = options_.timebase};
    return std::make_unique<Engine>(scene_, *backend_.backend, options);
}

bool Relay::has_ended() const {
    return !end_.valid() || end_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

void Relay::finish() {
    thread_ = {};
    if (end_.valid()) end_.get();
}

void Relay::run(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
        if (const std::optional<Uplink::Steered> steered = uplink_.take_rule()) obey(*steered);
        live_camera_ ? watch() : play(stop);
        uplink_.flush();
    }
    uplink_.close();
}

void Relay::obey(const Uplink::Steered& steered) {
    rule_ = steered.rule;
    lens_.reset();
    SceneCamera& camera = scene_.cameras[0];
    scene_.settings->motion = {rule_.model, rule_.threshold, rule_.sigmas};
    camera.threshold = camera.sigmas = std::nullopt;
    camera.mask_picture = steered.mask;
    camera.mask_is_painted = true;  // so that no file is read for it
    engine_->apply(scene_);
    if (const std::string words = describe(rule_); std::exchange(told_, words) != words) tell_(words);
}

void Relay::watch() {
    Aligner& aligner = engine_->aligner();
    if (aligner.next_time()) step();
    const std::optional<LiveStatus> status = aligner.live_status(0);
    if (status && status->state == LiveStatus::State::lost) uplink_.set_cause(hide_passwords(status->cause));
}

void Relay::play(const std::stop_token& stop) {
    /// A run that is younger is given the file from its start.
    constexpr double catching_up_s = 1;
    SystemClock clock;
    const std::optional<Uplink::Audience> audience = uplink_.audience();
    const Id centre = audience ? audience->centre : 0;
    if (centre != played_for_) {
        if (std::exchange(played_for_, centre) != 0) {
            engine_.reset();
            engine_ = open();
        }
        sent_s_ = -INFINITY;
        has_played_out_ = false;
        const double run_s = audience ? clock.now_s() - audience->zero_s : 0;
        if (run_s > catching_up_s) engine_->jump(std::min(run_s, engine_->aligner().end_s() + catching_up_s));
    }
    const std::optional<double> next_s = audience ? engine_->aligner().next_time() : std::nullopt;
    if (audience && !next_s) {
        uplink_.set_cause("its file has ended", played_for_);
        if (!std::exchange(has_played_out_, true)) tell_("its file has ended, and waits for the next run");
    }
    const double wait_s = audience && next_s ? audience->zero_s + *next_s - clock.now_s() : INFINITY;
    if (wait_s > 0) clock.sleep(std::min(wait_s, idle_s), stop);
    if (wait_s <= idle_s) step();
}

SeenSway Relay::gauge_sway(const Frame& frame, double time_s) {
    if (rule_.focal == 0 || frame.points) return {};
    if (const glm::dvec2 size = frame.planes.size; !lens_ || lens_->size != frame.planes.size) {
        lens_ = make_lens({.intrinsics = Intrinsics{glm::dvec2(rule_.focal * size.x), (size - 1.0) / 2.0},
                           .kind = rule_.is_fisheye ? LensKind::fisheye : LensKind::pinhole},
                          frame.planes.size);
    }
    cutouts_.clear();
    gauge_.order(cutouts_, frame, *lens_, time_s);
    cutouts_.fetch(*backend_.backend);
    gauge_.add(cutouts_, frame, *lens_, time_s);
    return gauge_.sway(Pose());
}

Planes Relay::on_host(const Frame& frame) {
    Planes planes = frame.planes;
    if (!frame.on_device) return planes;
    const auto fetch = [&](std::vector<std::byte>& into, const std::uint8_t* samples, glm::ivec2 size, int pitch) {
        into.resize(static_cast<std::size_t>(size.y - 1) * pitch +
                    static_cast<std::size_t>(size.x) * planes.sample_bytes);
        backend_.backend->download(samples, into);
        return reinterpret_cast<const std::uint8_t*>(into.data());
    };
    planes.luma = fetch(planes_[0], planes.luma, planes.size, planes.luma_pitch);
    if (planes.cb == nullptr) return planes;
    planes.cb = fetch(planes_[1], planes.cb, planes.chroma_size(), planes.chroma_pitch);
    planes.cr = fetch(planes_[2], planes.cr, planes.chroma_size(), planes.chroma_pitch);
    return planes;
}

void Relay::step() {
    const MomentPtr moment = engine_->step();
    const CameraState& state = moment->states[0];
    const FramePtr& frame = engine_->aligner().frames()[0];
    if (!state.misfit.empty()) return uplink_.set_cause(state.misfit, played_for_);
    if (state.is_frozen) return uplink_.set_cause("its picture has frozen", played_for_);
    const double time_s = moment->time_s + state.lag_s;
    if (!state.present || !frame || time_s <= sent_s_ + same_moment_s) return;
    sent_s_ = time_s;

    Spots spots{.played_for = played_for_,
                .time_s = time_s,
                .period_s = static_cast<float>(moment->period_s),
                .changed_share = static_cast<float>(std::clamp(state.changed_share, 0.0, 1.0)),
                .size = frame->planes.size,
                .blindness = state.blindness};
    if (state.live) {
        Timebase& timebase = *options_.timebase;
        spots.time_s += timebase.zero_s().value_or(0);
        if (const std::optional<double> behind_s = state.live->clock_behind_s)
            spots.camera_utc_s = timebase.clock().unix_zero_s() + spots.time_s - *behind_s;
        // What this node's cameras agree on among themselves is for the centre to judge, with all the others.
        spots.time_s += timebase.latencies().of(bystander_).latency_s;
    }
    // While it is switched off, its background goes on learning.
    if (rule_.is_enabled) {
        spots.spots.assign(moment->observations.begin(), moment->observations.end());
        spots.sway = gauge_sway(*frame, time_s);
    }

    std::vector<Observation> strongest = frame->points ? std::vector<Observation>() : spots.spots;
    if (strongest.size() > most_cuts) keep_strongest(strongest, most_cuts);
    const std::size_t room = uplink_.room_for_thumbnail();
    std::vector<std::pair<glm::vec2, Crop>> cuts;
    cuts.reserve(strongest.size());
    cutouts_.clear();
    for (const Observation& spot : strongest)
        cuts.emplace_back(spot.pixel, order_crop(cutouts_, *frame, spot.pixel, spot.radius_px));
    cutouts_.fetch(*backend_.backend);
    for (auto& [pixel, crop] : cuts) fill_crop(cutouts_, *frame, crop);
    with_context(scene_.place(scene_.cameras[0]), [&] { uplink_.send(std::move(spots), std::move(cuts)); });
    if (room > 0) uplink_.send_thumbnail(encode_thumbnail(on_host(*frame), room));
}

}  // namespace vs::node
