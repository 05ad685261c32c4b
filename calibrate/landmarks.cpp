#include "calibrate/landmarks.hpp"

#include <algorithm>
#include <map>

#include <glm/geometric.hpp>
#include <glm/matrix.hpp>
#include <glm/trigonometric.hpp>

#include "calibrate/fit/changes.hpp"
#include "calibrate/fit/resection.hpp"
#include "scene/calibrated.hpp"
#include "track/triangulation.hpp"

namespace vs {
namespace {

using namespace refine;

constexpr double click_sigma_px = 1;
constexpr double most_aim_doubt = glm::radians(1.0), most_zoom_doubt = 0.05;
/// As a share of the picture's diagonal.
constexpr double most_median_miss = 0.015;
constexpr std::size_t most_named_strays = 5;

using Marks = std::span<const Landmark>;

std::vector<Pin> pins_of(Marks marks) {
    std::vector<Pin> pins;
    for (const Landmark& mark : marks) pins.push_back({mark.pixel, mark.position});
    return pins;
}

std::vector<double> misses_px(const Station& station, Marks marks) {
    return refine::misses_px(station, pins_of(marks));
}

struct Resection {
    Station station;
    CameraDoubt doubt;
};

Resection resect(const Station& given, Marks marks, bool move, bool focal) {
    constexpr double free = 10, free_m = 1e6;
    Bundle bundle{.pins = pins_of(marks)};
    bundle.rig = {guess_pose(given, bundle.pins, move).station};
    Prior prior{bundle.rig, Vector::Zero(part::count)};
    prior.sigmas.segment<3>(part::turn).setConstant(free);
    prior.sigmas.segment<3>(part::place).setConstant(move ? free_m : 0);
    prior.sigmas[part::zoom] = focal ? free : 0;
    const auto equations = static_cast<double>(2 * marks.size());
    const double spare = std::max(equations - (move ? 6 : 3) - (focal ? 1 : 0), 1.0);
    Matrix open;
    for (int round = 0; round < 6; ++round) {
        const double sigma_px =
            std::max(median_of(misses_px(bundle.rig[0], marks)) * std::sqrt(equations / spare), click_sigma_px);
        for (Pin& pin : bundle.pins) pin.sigma_px = sigma_px;
        open = open_changes(prior.sigmas, bundle.adjust(prior, 6));
    }
    return {bundle.rig[0], doubt_of(open, 0)};
}

bool is_sure(const Resection& resection) {
    return size_of(resection.doubt.turn) < most_aim_doubt && std::sqrt(resection.doubt.zoom) < most_zoom_doubt;
}

/// Distant landmarks place a camera worse than its owner did, unless they show that the owner was wrong.
bool fixes_position(const Resection& resection, const Station& given, Marks marks, glm::dvec3 volume_centre) {
    const glm::dvec3 eye = resection.station.camera.pose.position;
    std::vector<double> ranges_m;
    for (const Landmark& mark : marks) ranges_m.push_back(glm::distance(mark.position, eye));
    const double doubt_m = size_of(resection.doubt.position);
    return is_sure(resection) &&
           (given.lacks_position || doubt_m < 0.01 * std::min(median_of(ranges_m), glm::distance(volume_centre, eye)) ||
            3 * doubt_m < glm::distance(eye, given.camera.pose.position));
}

void note_strays(Marks marks, const std::vector<double>& misses, std::vector<std::string>& notes) {
    const double limit_px = 6 * std::max(median_of(misses), click_sigma_px);
    std::size_t strays = 0;
    for (std::size_t index = 0; index < marks.size(); ++index) {
        const Landmark& mark = marks[index];
        if (misses[index] <= limit_px || ++strays > most_named_strays) continue;
        notes.push_back(fmt::format(
            "Camera \"{}\": the landmark {}at pixel ({:g}, {:g}) misses by {:.0f} px, and counts for little.",
            mark.camera, mark.label.empty() ? "" : '"' + mark.label + "\" ", mark.pixel.x, mark.pixel.y,
            misses[index]));
    }
    if (strays > most_named_strays)
        notes.push_back(fmt::format("Camera \"{}\": so do {} more.", marks[0].camera, strays - most_named_strays));
}

void solve_camera(Marks marks, glm::ivec2 size, bool focal, std::size_t index, Refinement& result) {
    SceneCamera& camera = result.scene.cameras[index];
    const std::string place = fmt::format("{}: camera \"{}\"", result.scene.title(), camera.name);
    if (!camera.poses.empty()) throw Error("{}: it moves, so landmarks cannot fix its pose", place);
    const Station given =
        station_of(camera, with_context(place, [&] { return make_lens(camera.calibration, size); }), true);
    focal = focal || given.lacks_lens;
    for (const Landmark& mark : marks) {
        const glm::dvec2 beyond = glm::abs(mark.pixel - 0.5 * glm::dvec2(size - 1)) - 0.5 * glm::dvec2(size);
        if (!(std::max(beyond.x, beyond.y) <= 1) || !given.bearing({0, mark.pixel})) {
            throw Error(
                "{}: the landmark at pixel ({:g}, {:g}) is outside its picture of {} x {}, or past the fold of its "
                "lens",
                place, mark.pixel.x, mark.pixel.y, size.x, size.y);
        }
    }
    if (marks.size() < 2)
        throw Undetermined("{}: one landmark is too few; two fix its aim, and four its position too", place);

    if (marks.size() < 3 && given.lacks_lens)
        throw Undetermined("{}: its lens is unknown, and it takes three landmarks to find its field of view", place);

    const std::size_t fewest_to_move = focal ? 5 : 4;
    std::optional<Resection> found;
    if (marks.size() >= fewest_to_move) found = resect(given, marks, true, focal);
    if (!found || !fixes_position(*found, given, marks, result.scene.grid().center)) {
        if (given.lacks_position)
            throw Undetermined("{}: it has no position, and it takes {} landmarks or more, near and far, to find one",
                               place, fewest_to_move);
        result.notes.push_back(fmt::format("Camera \"{}\" keeps its position: {}.", camera.name,
                                           found ? "its landmarks are too far away, or too close together, to fix it"
                                                 : fmt::format("it takes {} landmarks to fix that", fewest_to_move)));
        found = resect(given, marks, false, focal);
    }
    const std::vector<double> misses = misses_px(found->station, marks);
    if (!(median_of(misses) < most_median_miss * glm::length(glm::dvec2(size)))) {
        throw Undetermined(
            "{}: its landmarks miss by {:.0f} px at best; check their coordinates and the lens, and add some that are "
            "near the camera and not in a line",
            place, median_of(misses));
    }
    if (!is_sure(*found))
        throw Undetermined("{}: its landmarks do not determine its aim{}; spread them over the picture", place,
                           focal ? " and focal length" : "");
    note_strays(marks, misses, result.notes);
    CameraChange& change = result.cameras[index] = carry_over(given, found->station, found->doubt, camera);
    change.sightings = marks.size();
    change.before_px = median_of(misses_px(given, marks));
    change.after_px = median_of(misses);
    // Its errors are now its own, and no longer those of a rig that was fitted as a whole.
    result.scene.rig.shape_error_deg.reset();
    camera.aim_error_deg = rounded_error(change.aim_doubt_deg / std::sqrt(3.0));
    if (change.position_doubt_m > 0) camera.position_error_m = rounded_error(change.position_doubt_m / std::sqrt(3.0));
}

/// For a rig whose shape is known, but not its scale or north: moves it as a whole onto the landmarks. A landmark
/// counts if two cameras have it, and a camera if its landmarks fix its pose.
void anchor_rig(std::span<const std::vector<Landmark>> by_camera, std::span<const glm::ivec2> sizes,
                Refinement& result) {
    Scene& scene = result.scene;
    std::vector<Station> given;
    std::map<std::array<double, 3>, std::vector<Sighting>> sightings;
    Anchoring anchoring;
    std::vector<glm::dvec3> wanted;
    for (std::size_t index = 0; index < by_camera.size(); ++index) {
        const SceneCamera& camera = scene.cameras[index];
        const Station& station =
            given.emplace_back(station_of(camera, make_lens(camera.calibration, sizes[index]), true));
        if (!is_calibrated(camera)) continue;
        const Pose& own = camera.pose;
        for (const Landmark& mark : by_camera[index]) {
            if (const std::optional<glm::dvec3> ray = station.camera.ray(mark.pixel))
                sightings[{mark.position.x, mark.position.y, mark.position.z}].push_back({own.position, *ray});
        }
        if (by_camera[index].size() < 4) continue;
        const Resection found = resect(station, by_camera[index], true, false);
        if (!is_sure(found)) continue;
        const Pose& pose = found.station.camera.pose;
        anchoring.add_point(own.position, pose.position, 1);
        wanted.push_back(pose.position);
        // It weighs as much as a point at the distance of its landmarks.
        const glm::dvec3 arm = by_camera[index][0].position - pose.position;
        for (int axis = 0; axis < 3; ++axis)
            anchoring.add_direction(own.axis(axis), pose.axis(axis), 1 / glm::length(arm));
    }
    const bool has_pose = !wanted.empty();
    for (const auto& [place, rays] : sightings) {
        const std::optional<glm::dvec3> near = rays.size() >= 2 ? crossing_of(rays[0], rays[1]) : std::nullopt;
        if (near)
            anchoring.add_point(triangulate(rays, *near).position, wanted.emplace_back(place[0], place[1], place[2]),
                                1);
    }
    const double spread_m = anchoring.spread_m();
    const auto is_aside = [&](glm::dvec3 point) {
        return std::ranges::any_of(wanted, [&](glm::dvec3 other) {
            return glm::length(glm::cross(point - wanted[0], other - wanted[0])) > 0.1 * square(spread_m);
        });
    };
    if (!(spread_m > 0) || (!has_pose && std::ranges::none_of(wanted, is_aside))) {
        throw Undetermined(
            "{}: its scale and north take three landmarks that are not in a line, each marked in two cameras, or four "
            "landmarks in each of two cameras",
            scene.title());
    }

    move_rig(scene, anchoring.solve(1));
    fit_volume_to_cameras(scene);
    scene.rig.knows_scale = scene.rig.knows_north = true;
    std::vector<double> misses_m;
    for (std::size_t index = 0; index < by_camera.size(); ++index) {
        if (!is_calibrated(scene.cameras[index])) continue;
        Station after = given[index];
        after.camera.pose = scene.cameras[index].pose;
        CameraChange& change = result.cameras[index] = carry_over(given[index], after, {}, scene.cameras[index]);
        const std::vector<double> misses = misses_px(after, by_camera[index]);
        change.sightings = misses.size();
        change.before_px = median_of(misses_px(given[index], by_camera[index]));
        change.after_px = median_of(misses);
        if (!(change.after_px < most_median_miss * 2 * after.corner_px()))
            throw Undetermined("{}: its landmarks miss by {:.0f} px at best; check their coordinates",
                               scene.place(scene.cameras[index]), change.after_px);
        for (std::size_t mark = 0; mark < misses.size(); ++mark) {
            misses_m.push_back(std::max(misses[mark], click_sigma_px) / after.focal_px() *
                               glm::distance(by_camera[index][mark].position, after.camera.pose.position));
        }
    }
    // The landmarks' misses turn and scale the whole rig about them.
    const double turn = median_of(misses_m) / spread_m;
    for (SceneCamera& camera : scene.cameras) {
        if (!is_calibrated(camera)) continue;
        camera.aim_error_deg = rounded_error(std::hypot(camera.aim_error_deg.value_or(0), glm::degrees(turn)));
        camera.position_error_m = rounded_error(
            std::hypot(camera.position_error_m.value_or(0), turn * glm::distance(camera.pose.position, wanted.back())));
    }
    result.notes.emplace_back("The rig keeps its shape, and now has a scale and a north.");
}

}  // namespace

Refinement solve_landmarks(const Scene& scene, std::span<const Landmark> landmarks,
                           std::span<const glm::ivec2> picture_sizes, bool focal) {
    if (landmarks.empty()) throw Undetermined("{}: there are no landmarks", scene.title());
    if (!picture_sizes.empty() && picture_sizes.size() != scene.cameras.size())
        throw std::logic_error("not one size a camera");
    std::vector<std::vector<Landmark>> by_camera(scene.cameras.size());
    for (const Landmark& landmark : landmarks) by_camera[scene.camera_named(landmark.camera)].push_back(landmark);
    Refinement result{scene, std::vector<CameraChange>(scene.cameras.size())};
    std::vector<glm::ivec2> sizes(picture_sizes.begin(), picture_sizes.end());
    while (sizes.size() < scene.cameras.size()) sizes.push_back(nominal_size(scene.cameras[sizes.size()].calibration));
    if (!scene.rig.knows_scale || !scene.rig.knows_north) {
        anchor_rig(by_camera, sizes, result);
        return result;
    }
    for (std::size_t index = 0; index < by_camera.size(); ++index) {
        if (!by_camera[index].empty()) solve_camera(by_camera[index], sizes[index], focal, index, result);
    }
    if (!std::ranges::all_of(scene.cameras, is_placed)) fit_volume_to_cameras(result.scene);
    return result;
}

}  // namespace vs
