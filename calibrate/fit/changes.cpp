#include "calibrate/fit/changes.hpp"

#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "core/base/matrix.hpp"

namespace vs::refine {
namespace {

void zoom(Calibration& calibration, double factor) {
    calibration.skew *= factor;
    const double fov_deg = calibration.fov_deg.value_or(stand_in_fov_deg);
    if (calibration.intrinsics) {
        calibration.intrinsics->focal *= factor;
    } else if (calibration.kind == LensKind::fisheye) {
        calibration.fov_deg = fov_deg / factor;
    } else {
        calibration.fov_deg = 2 * glm::degrees(std::atan(std::tan(glm::radians(fov_deg) / 2) / factor));
    }
}

void change_lens(Calibration& calibration, const Adjustment& change) {
    if (change[part::zoom] != 0 || !calibration.is_known()) zoom(calibration, std::exp(change[part::zoom]));
    for (std::size_t order = 0; order < 3; ++order) {
        if (change[part::bend + order] == 0) continue;
        // A pinhole's tangential terms come before its third radial one.
        const std::size_t place = order == 2 && calibration.kind == LensKind::pinhole ? 4 : order;
        calibration.distortion.resize(std::max({calibration.distortion.size(), place + 1, std::size_t{4}}));
        calibration.distortion[place] += change[part::bend + order];
    }
}

}  // namespace

double size_of(const glm::dmat3& covariance) {
    return std::sqrt(trace(covariance));
}

double rounded_error(double error) {
    if (!(error > 1e-7)) return 0;
    const double digit = std::pow(10.0, 2 - std::floor(std::log10(error)));
    return std::round(error * digit) / digit;
}

Station station_of(const SceneCamera& camera, const Lens& lens, bool is_fitted) {
    Station station{.camera = {camera.pose, lens},
                    .readout_s = camera.readout_s,
                    .lacks_lens = !camera.calibration.is_known(),
                    .lacks_position = !camera.has_position,
                    .lacks_aim = !camera.has_aim};
    if (!is_fitted) station.position_error_m = camera.position_error_m;
    if (!is_fitted && camera.aim_error_deg) station.aim_error = glm::radians(*camera.aim_error_deg);
    return station;
}

CameraChange carry_over(const Station& before, const Station& after, const CameraDoubt& doubt, SceneCamera& camera) {
    const Adjustment change = after.change_from(before);
    const double delayed_s = change[part::delay] + change[part::drift] * (camera.time_offset_s - after.epoch_s);
    camera.pose = after.camera.pose;
    camera.has_position = camera.has_aim = true;
    camera.time_offset_s += delayed_s;
    camera.clock_rate *= 1 + change[part::drift];
    camera.readout_s = after.readout_s;
    change_lens(camera.calibration, change);

    const auto if_changed = [&](std::size_t unknown, double value) {
        return change[unknown] != 0 ? std::optional(value) : std::nullopt;
    };

    return {
        .used = true,
        .turned_deg = before.lacks_aim ? 0 : glm::degrees(glm::length(after.turn_from(before))),
        .moved_m = before.lacks_position ? 0 : glm::distance(before.camera.pose.position, after.camera.pose.position),
        .delayed_s = delayed_s,
        .zoom = after.lacks_lens ? 1 : std::exp(change[part::zoom]),
        .found_fov_deg = after.lacks_lens ? camera.calibration.fov_deg : std::nullopt,
        .was_unplaced = !before.is_placed(),
        .distortion = if_changed(part::bend, after.camera.lens.radial.x),
        .clock_rate = if_changed(part::drift, camera.clock_rate),
        .readout_s = if_changed(part::readout, camera.readout_s),
        .aim_doubt_deg = glm::degrees(size_of(doubt.turn)),
        .position_doubt_m = size_of(doubt.position),
        .clock_doubt_s = std::sqrt(doubt.delay)};
}

void move_rig(Scene& scene, const Similarity& move) {
    for (SceneCamera& camera : scene.cameras) {
        if (!is_placed(camera)) continue;
        camera.pose = move.of(camera.pose);
        if (camera.position_error_m) camera.position_error_m = rounded_error(move.scale * *camera.position_error_m);
    }
    scene.grid().center = move.of(scene.grid().center);
    scene.grid().voxel *= move.scale;
}

}  // namespace vs::refine
