#include "engine/refine/footage.hpp"

#include <algorithm>
#include <utility>

#include "calibrate/fit/changes.hpp"
#include "core/settings.hpp"
#include "engine/stages/observer.hpp"
#include "scene/points.hpp"

namespace vs::refine {
namespace {

/// How much longer than the duration to wait for live sources.
constexpr double live_patience_s = 10;
/// Of each camera. It keeps the work of a fit linear in the footage.
constexpr std::size_t most_trails = 800;

/// The cameras that are fixed and have pictures, and nothing else that would be opened.
Scene filming_part(const Scene& scene, const SharedStart& start, Footage& footage, std::vector<double>& delays_s) {
    Scene filming = scene;
    filming.cameras.clear();
    filming.clouds.clear();
    filming.terrain = {};
    filming.volume_source.clear();
    for (std::size_t index = 0; index < scene.cameras.size(); ++index) {
        const SceneCamera& camera = scene.cameras[index];
        if (camera.source.empty() || !camera.poses.empty() || !camera.is_enabled) continue;
        SceneCamera& own = filming.cameras.emplace_back(camera);
        own.depth = {};
        // They were chosen for a model that is not used here.
        if (scene.settings->motion.model == MotionModel::difference) own.threshold = own.sigmas = std::nullopt;
        own.time_offset_s += delays_s.emplace_back(start.delays_s.empty() ? 0 : start.delays_s[index]);
        // The engine leaves out a camera that is not calibrated.
        own.has_position = own.has_aim = true;
        if (!camera.calibration.is_known()) own.calibration.fov_deg = stand_in_fov_deg;
        footage.cameras.push_back(index);
        footage.names.push_back(camera.name);
    }
    if (footage.cameras.size() < 2) throw Undetermined("it takes two fixed cameras with a source, or landmarks");
    return filming;
}

}  // namespace

Watcher::Watcher(const Scene& scene, const SharedStart& start, const BackendRequest& backend, const Warn& warn)
    : scene_(scene),
      choice_(choose_backend(backend)),
      engine_(filming_part(scene, start, footage_, delays_s_), *choice_.backend,
              {.task = Task::observe, .warn = warn, .needs_volume = false}),
      times_s_(footage_.cameras.size()) {
    for (std::size_t index = 0; index < delays_s_.size(); ++index)
        footage_.offsets_s.push_back(engine_.rig().clocks[index].offset_s - delays_s_[index]);
    footage_.rig.resize(times_s_.size());
    footage_.films.resize(times_s_.size());
    if (is_live()) return;
    if (start.from_s) engine_.jump(*start.from_s);
    const std::optional<double> first_s = engine_.aligner().next_time();
    available_s_ = first_s ? engine_.aligner().end_s() - *first_s : 0;
}

bool Watcher::is_cheap() const {
    return std::ranges::all_of(engine_.scene().cameras, gives_points);
}

void Watcher::note(const Moment& moment) {
    for (std::size_t index = 0; index < times_s_.size(); ++index) {
        const CameraState& state = moment.states[index];
        std::vector<double>& times_s = times_s_[index];
        const double time_s = moment.time_s + state.lag_s - delays_s_[index];
        if (times_s.empty() && !state.misfit.empty()) throw Error("{}", state.misfit);
        if (!state.present || (!times_s.empty() && time_s <= times_s.back() + same_moment_s)) continue;
        if (times_s.empty()) {
            footage_.rig[index] = station_of(scene_.cameras[footage_.cameras[index]], moment.rig.cameras[index].lens,
                                             scene_.rig.shape_error_deg.has_value());
            footage_.rig[index].epoch_s = time_s;
            footage_.films[index].is_steered = state.source.is_live;
        }
        times_s.push_back(time_s);
    }
}

void Watcher::take_trails(std::size_t camera) {
    const std::vector<double>& times_s = times_s_[camera];
    Film& film = footage_.films[camera];
    film.start_s = times_s.size() >= warm_up_frames ? times_s[warm_up_frames - 1] : times_s.back();
    film.end_s = times_s.back();
    for (Trail& trail : engine_.take_trails(camera)) {
        for (TrailPoint& point : trail) point.time_s -= delays_s_[camera];
        std::erase_if(trail, [&](const TrailPoint& point) { return point.time_s <= film.start_s; });
        if (trail.size() >= 2) film.trails.push_back(std::move(trail));
    }
    keep_most_useful(film.trails, most_trails);
    std::vector<double> intervals_s;
    for (std::size_t index = 1; index < times_s.size(); ++index)
        intervals_s.push_back(times_s[index] - times_s[index - 1]);
    film.period_s = median_of(intervals_s);
}

void Watcher::watch(double length_s, const std::function<void(double)>& tick) {
    Aligner& aligner = engine_.aligner();
    const bool live = is_live();
    const Clock* clock = live ? &aligner.timebase()->clock() : nullptr;
    const double deadline_s =
        live ? clock->now_s() + length_s - (footage_.end_s - footage_.start_s) + live_patience_s : INFINITY;
    while (!live || clock->now_s() < deadline_s) {
        tick(footage_.end_s - footage_.start_s);
        const std::optional<double> next_s = aligner.next_time();
        if (!next_s && live) continue;  // it has waited a little
        if (!next_s) {
            available_s_ = footage_.end_s - footage_.start_s;
            break;
        }
        if (!std::exchange(has_begun_, true)) footage_.start_s = footage_.end_s = *next_s;
        if (*next_s - footage_.start_s >= length_s) {
            available_s_ = std::max(available_s_, *next_s - footage_.start_s + aligner.period_s());
            break;
        }
        if (const MomentPtr moment = engine_.step()) note(*moment);
        footage_.end_s = *next_s;
    }
    footage_.scene_end_s = live ? footage_.end_s : aligner.end_s();
    for (std::size_t camera = 0; camera < times_s_.size(); ++camera) {
        if (times_s_[camera].empty())
            throw Undetermined("camera \"{}\" has no frames in the time that was watched", footage_.names[camera]);
        take_trails(camera);
    }
}

}  // namespace vs::refine
