#include "engine/refine/refine.hpp"

#include <algorithm>

#include "engine/refine/outcome.hpp"

namespace vs {
namespace {

using namespace refine;

/// It tries a fit after the first of these, and after each stretch that is longer by the factor, up to the last.
struct Stretches {
    double first_s, factor, last_s;
};
constexpr Stretches of_files{60, 3, 1800}, of_live_cameras{30, 2, 120};
/// The share of a stretch's work that goes into watching it, if it has to be decoded.
constexpr double watching_share = 0.85;
/// More footage would not bring tracks closer than a rig that is known to this.
constexpr double ample_miss_px = 0.25, ample_shape_px = 2;

bool is_ample(const Alignment& alignment) {
    return alignment.shape_doubt * alignment.rig[0].focal_px() < ample_shape_px &&
           std::ranges::all_of(alignment.fits, [](const auto& fit) { return fit.miss_doubt_px < ample_miss_px; });
}

void check_distance(const Scene& scene, const KnownDistance& distance) {
    for (const std::string& name : distance.cameras) {
        const SceneCamera& camera = scene.cameras[scene.camera_named(name)];
        if (!is_placed(camera) && !camera.is_enabled)
            throw Error("{}: it is not enabled, so it cannot be placed", scene.place(camera));
        if (!is_placed(camera) && camera.source.empty())
            throw Error("{}: it has no source, so it cannot be placed", scene.place(camera));
    }
    if (distance.cameras[0] == distance.cameras[1])
        throw Error("{}: a distance needs two different cameras", scene.title());
    if (!takes_distance(scene))
        throw Error("{}: its cameras' positions give the scale already, so it takes no distance", scene.title());
}

std::string describe_stretch(const Footage& footage) {
    return fmt::format(
        "the footage from {:.1f} to {:.1f} s{}", footage.start_s, footage.end_s,
        footage.scene_end_s > footage.end_s + 1 ? fmt::format(", of {:.0f} s,", footage.scene_end_s) : "");
}

/// Fits with the hints, and with fewer and fewer of them until that succeeds, as any may be wrong.
std::pair<Alignment, Hints> align_with(Hints hints, const Footage& footage, const RefineOptions& options,
                                       const std::function<void(double)>& tick) {
    for (;;) {
        try {
            Alignment alignment = align(hints.rig_for(footage), footage.films, footage.names, options, tick);
            if (hints.places_agree(footage, alignment.rig)) return {std::move(alignment), std::move(hints)};
            hints.drop_some();
        } catch (const Undetermined&) {
            if (!hints.drop_some()) throw;
        }
    }
}

/// Watches until a fit is ample, or nothing is left. `stretch` says what has been watched.
Refinement watch_and_fit(const Scene& scene, const RefineOptions& options, const Hints& hints, Watcher& watcher,
                         const RefineProgress& progress, std::string& stretch) {
    const Stretches stretches = watcher.is_live() ? of_live_cameras : of_files;
    const double most_s = options.duration_s.value_or(stretches.last_s);
    const double watching = watcher.is_cheap() ? 0.3 : watching_share;
    // Nobody knows how many stretches it will take, so each gets most of what is left.
    double done = 0;
    std::optional<Refinement> found;
    for (double length_s = watcher.is_cheap() ? most_s : stretches.first_s;; length_s *= stretches.factor) {
        const double watched_s = watcher.footage().end_s - watcher.footage().start_s;
        // A short rest is not worth a stretch of its own.
        if (1.5 * length_s >= std::min(most_s, watcher.available_s())) length_s = most_s;
        const double room = (1 - done) * (length_s == most_s ? 1 : 0.8);
        double shown = done;
        const auto show = [&](double share, const char* stage) {
            shown = std::clamp(done + room * share, shown, 1.0);
            if (progress && !progress(shown, stage)) throw Cancelled();
        };
        const auto is_last = [&] { return length_s >= std::min(most_s, watcher.available_s()); };
        try {
            const double new_s = std::max(std::min(length_s, watcher.available_s()) - watched_s, 1e-9);
            watcher.watch(length_s, [&](double so_far_s) {
                show(watching * std::min((so_far_s - watched_s) / new_s, 1.0), "Watching");
            });
            const Footage& footage = watcher.footage();
            stretch = describe_stretch(footage);
            const auto [alignment, taken] = align_with(
                hints, footage, options, [&](double share) { show(std::lerp(watching, 1.0, share), "Matching"); });
            found = refinement_of(taken.sited(scene), footage, alignment, options.distance);
            const std::vector<std::string> notes = taken.notes(footage, alignment.rig);
            if (found->changed) found->notes.insert(found->notes.begin(), notes.begin(), notes.end());
            if (is_ample(alignment)) return *found;
        } catch (const Undetermined&) {
            if (is_last() && !found) throw;
        }
        if (is_last() && found) return *found;
        done = shown;
    }
}

}  // namespace

bool takes_distance(const Scene& scene) {
    constexpr double rough_m = 0.5;
    return !scene.rig.knows_scale || !scene.rig.knows_north ||
           std::ranges::count_if(scene.cameras, [](const SceneCamera& camera) {
               return camera.has_position && camera.position_error_m.value_or(0) < rough_m;
           }) < 2;
}

Refinement refine_scene(const Scene& scene, const RefineOptions& options, const BackendRequest& backend,
                        const RefineProgress& progress, const Warn& warn) {
    if (options.distance) check_distance(scene, *options.distance);
    std::string stretch = "the footage";
    constexpr std::string_view refusal = "{}: {} does not determine the rig: {}";
    try {
        const Hints hints(scene, options, [&] {
            if (progress && !progress(0, "Listening")) throw Cancelled();
        });
        const auto watch_from = [&](const SharedStart& start) {
            Watcher watcher(scene, start, backend, warn);
            return watch_and_fit(scene, options, hints, watcher, progress, stretch);
        };
        if (!hints.shared_start()) return watch_from({.from_s = options.from_s});
        try {
            return watch_from(*hints.shared_start());
        } catch (const Undetermined&) {
            // The hints may have led away from the time that the cameras do share. If not, the first cause is the true
            // one.
            const std::string shared_stretch = stretch;
            try {
                return watch_from({.from_s = options.from_s});
            } catch (const Undetermined&) {
                stretch = shared_stretch;
            }
            throw;
        }
    } catch (const Discord& error) {
        throw Discord(refusal, scene.title(), stretch, error.what());
    } catch (const Undetermined& error) {
        throw Undetermined(refusal, scene.title(), stretch, error.what());
    }
}

}  // namespace vs
