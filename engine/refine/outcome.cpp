#include "engine/refine/outcome.hpp"

#include <algorithm>

#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "calibrate/fit/changes.hpp"
#include "calibrate/plan/diagnosis.hpp"
#include "scene/calibrated.hpp"

namespace vs::refine {
namespace {

/// A median miss past this costs detections.
constexpr double poor_fit_px = 1.5;
/// A camera that has moved by more than this share of the flights' range was not merely measured roughly.
constexpr double far_move = 0.1;
/// The rough positions of so many cameras now and then agree by chance, and then seem better than they are.
constexpr std::size_t few_cameras = 4;

/// Errors that the cameras shared before do not show in any flight, so they stay.
void write_errors(const CameraDoubt& doubt, bool was_fitted, SceneCamera& camera) {
    const auto renew = [&](std::optional<double>& error, double found) {
        error = rounded_error(std::max(found / std::sqrt(3.0), was_fitted ? error.value_or(0) : 0));
    };
    renew(camera.position_error_m, size_of(doubt.position));
    renew(camera.aim_error_deg, glm::degrees(size_of(doubt.turn)));
}

void add_notes(const Footage& footage, const Alignment& alignment, Refinement& result) {
    std::vector<std::string>& notes = result.notes;
    for (std::size_t index = 0; index < footage.cameras.size(); ++index) {
        const Alignment::Fit& fit = alignment.fits[index];
        if (fit.break_s) {
            notes.push_back(
                fmt::format("Camera \"{}\" agrees with the others only {} about {:.1f} s. If it was bumped then, this "
                            "result holds only for that part.",
                            footage.names[index], fit.fits_after_break ? "after" : "before", *fit.break_s));
        }
        if (const double moved_m = result.cameras[footage.cameras[index]].moved_m;
            moved_m > far_move * alignment.range_m) {
            notes.push_back(fmt::format(
                "Camera \"{}\" stands {:.3g} m from where the scene put it. Check that it has the right source.",
                footage.names[index], moved_m));
        }
    }
    const bool has_stated_positions =
        std::ranges::all_of(alignment.rig, [](const Station& station) { return station.position_error_m.has_value(); });
    if (!result.changed) {
        notes.emplace_back("The cameras already agree as well as this footage can show, so nothing is changed.");
    } else if (alignment.in_line && result.scene.rig.knows_north) {
        notes.emplace_back(
            "The cameras stand in a line, and no flight shows how they are all turned about it. That turn is kept as "
            "it was; landmarks can fix it.");
    }
    const bool guesses_errors = result.scene.rig.knows_scale && alignment.has_scale && !has_stated_positions;
    const bool has_moved = std::ranges::any_of(result.cameras, [](const CameraChange& one) { return one.moved_m > 0; });
    if (guesses_errors && footage.cameras.size() == 2) {
        notes.emplace_back(
            "Two cameras cannot check their own positions. If those are rough, give each a position_error.");
    } else if (guesses_errors && has_moved && footage.cameras.size() <= few_cameras) {
        notes.emplace_back(
            "So few cameras can only guess how good their positions were. If you know that, as 3 m for a phone's GPS, "
            "give each a position_error and refine again.");
    }
    if (std::ranges::any_of(result.cameras, [](const CameraChange& change) { return change.after_px > poor_fit_px; }))
        notes.emplace_back(
            "The misses that remain are large. A lens may be of another kind, or a camera may have moved.");
    if (std::string unknown = describe_unknowns(result.scene.rig); !unknown.empty()) {
        unknown[0] = static_cast<char>(std::toupper(unknown[0]));
        notes.push_back(unknown + ".");
    }
}

}  // namespace

double scale_rig(Scene& scene, const KnownDistance& distance) {
    const auto position_of = [&](std::size_t side) {
        return scene.cameras[scene.camera_named(distance.cameras[side])].pose.position;
    };
    const double scale = distance.length_m / glm::distance(position_of(0), position_of(1));
    if (!std::isfinite(scale)) throw Error("{}: those two cameras stand in the same place", scene.title());
    move_rig(scene, {.scale = scale, .shift = (1 - scale) * position_of(0)});
    scene.rig.knows_scale = true;
    return scale;
}

Refinement refinement_of(const Scene& scene, const Footage& footage, const Alignment& alignment,
                         const std::optional<KnownDistance>& distance) {
    Refinement result{scene, std::vector<CameraChange>(scene.cameras.size()), {}, !alignment.is_needless};
    for (std::size_t index = 0; index < footage.cameras.size(); ++index) {
        const Alignment::Fit& fit = alignment.fits[index];
        const Station& after = result.changed ? alignment.rig[index] : footage.rig[index];
        CameraChange& change = result.cameras[footage.cameras[index]];
        SceneCamera& camera = result.scene.cameras[footage.cameras[index]];
        camera.time_offset_s = footage.offsets_s[index];
        change = carry_over(footage.rig[index], after, fit.doubt, camera);
        change.sightings = fit.sightings;
        change.before_px = fit.before_px;
        change.after_px = result.changed ? fit.after_px : fit.before_px;
        if (result.changed) write_errors(fit.doubt, scene.rig.shape_error_deg.has_value(), camera);
    }
    SceneRig& rig = result.scene.rig;
    rig.knows_scale = rig.knows_scale && alignment.has_scale;
    rig.knows_north = rig.knows_north && alignment.has_north;
    if (result.changed) rig.shape_error_deg = rounded_error(glm::degrees(alignment.shape_doubt));
    if (distance) {
        const double scale = scale_rig(result.scene, *distance);
        for (CameraChange& change : result.cameras) change.position_doubt_m *= scale;
        result.changed = true;
    }
    const auto is_plain = [](const SceneCamera& camera) { return !has_depth(camera) && camera.poses.empty(); };
    if (result.changed && scene.clouds.empty() && std::ranges::all_of(scene.cameras, is_plain))
        fit_volume_to_cameras(result.scene);
    add_notes(footage, alignment, result);
    return result;
}

}  // namespace vs::refine
