#include "tests/calibrate/sky.hpp"

#include <algorithm>
#include <numbers>

#include <glm/ext/matrix_transform.hpp>

#include "core/geometry/turns.hpp"
#include "io/export/save_scene.hpp"

namespace vs::test {
namespace {

using namespace refine;

constexpr glm::dvec3 centre(0, 0, 110);
constexpr double period_s = 1.0 / 30;

struct Dice {
    std::mt19937 engine;

    double between(double low, double high) { return low + (high - low) * static_cast<double>(engine()) / 0x1p32; }
    double normal() {
        const double radius = std::sqrt(-2 * std::log(1 - between(0, 1)));
        return radius * std::cos(between(0, 2 * std::numbers::pi));
    }
    glm::dvec3 box(double low, double high) {
        return glm::dvec3{between(low, high), between(low, high), between(low, high)};
    }
    glm::dvec3 ball() { return glm::dvec3{normal(), normal(), normal()}; }
    glm::dmat3 turn(double degrees) { return glm::rotate(glm::dmat4(1), glm::radians(degrees), ball()); }
};

struct Flight {
    explicit Flight(Dice& dice) : home(centre + dice.box(-1, 1) * glm::dvec3(55, 55, 30)) {
        reach = {dice.box(0.5, 1) * glm::dvec3(30, 30, 12), dice.box(0.5, 1) * glm::dvec3(4, 4, 2)};
        pace = {dice.box(0.36, 0.6), dice.box(1.1, 1.8)};
        phase = {dice.box(0, 6.3), dice.box(0, 6.3)};
    }

    [[nodiscard]] glm::dvec3 at(double time_s, const SkyPlan& plan) const {
        const glm::dvec3 curved =
            reach[0] * glm::sin(pace[0] * time_s + phase[0]) + reach[1] * glm::sin(pace[1] * time_s + phase[1]);
        const glm::dvec3 straight = reach[0] * pace[0] * glm::cos(phase[0]) * (time_s - plan.seconds / 2);
        return home + plan.speed * glm::mix(straight, curved, plan.bend);
    }

    glm::dvec3 home;
    std::array<glm::dvec3, 2> reach{}, pace{}, phase{};
};

std::vector<Flight> flights_of(const SkyPlan& plan, Dice& dice) {
    std::vector<Flight> flights;
    while (std::ssize(flights) < plan.targets) flights.emplace_back(dice);
    return flights;
}

/// Spots that come within 4 pixels merge, and one in thirty is missed.
std::vector<std::vector<Observation>> spots_of(const SkyPlan& plan, Station station, int index,
                                               std::span<const Flight> flights, Dice& dice) {
    std::vector<std::array<glm::dvec3, 3>> insects;
    while (std::ssize(insects) < plan.insects)
        insects.push_back({dice.box(0, 1) * glm::dvec3(station.camera.lens.size, plan.seconds), dice.ball() * 60.0,
                           dice.ball() * 20.0});
    Pose steady = station.camera.pose;
    Dice mount{std::mt19937(static_cast<unsigned>(station.focal_px() * 1000))};
    const std::array swings{mount.box(4, 14), mount.box(0, 6.3), mount.ball()};
    std::vector<std::vector<Observation>> all;
    const auto frames = static_cast<int>(plan.seconds / period_s);
    for (int frame = 0; frame < frames; ++frame) {
        const double time_s = frame * period_s;
        if (index == plan.bumped && frame == frames / 2)
            steady.camera_from_world =
                glm::dmat3(glm::rotate(glm::dmat4(1), 0.0175 * plan.bump_deg, glm::dvec3(1, 1, 0))) *
                steady.camera_from_world;
        if (index == plan.slipped && frame == frames / 2) station.delay_s += plan.slip_frames * period_s;
        station.camera.pose = steady;
        turn_by(station.camera.pose, glm::radians(plan.sway_deg * 0.6 * glm::sin(swings[0] * time_s + swings[1]) +
                                                  plan.creep_deg * time_s / plan.seconds * glm::normalize(swings[2])));
        std::vector<Observation>& spots = all.emplace_back();
        const auto add = [&](glm::dvec2 pixel) {
            if (!in_image(station.camera.lens, pixel) || dice.between(0, 30) < 1) return;
            pixel += glm::dvec2(dice.ball()) * plan.noise_px;
            const auto near = std::ranges::find_if(
                spots, [&](const Observation& spot) { return glm::distance(glm::dvec2(spot.pixel), pixel) < 4; });
            if (near == spots.end())
                return spots.push_back({.time_s = time_s, .pixel = pixel, .covariance = {0.1, 0, 0.1}, .radius_px = 1});
            near->pixel = (glm::dvec2(near->pixel) + pixel) / 2.0;
        };
        for (const Flight& flight : flights) {
            std::optional<glm::vec2> pixel = station.camera.lens.centre;
            for (int round = 0; round < 3 && pixel; ++round)
                pixel = station.camera.project(flight.at(station.time_of({time_s, *pixel}), plan));
            if (pixel && index == plan.mirrored)
                pixel->x = static_cast<float>(station.camera.lens.size.x - 1) - pixel->x;
            if (pixel) add(*pixel);
        }
        for (const auto& [place, velocity, swerve] : insects)
            add(place + velocity * (time_s - place.z) + swerve * square(time_s - place.z));
    }
    return all;
}

Film film_of(glm::ivec2 size, std::span<const std::vector<Observation>> frames) {
    TrailFinder finder(size);
    for (std::size_t frame = 0; frame < frames.size(); ++frame)
        finder.add(static_cast<double>(frame) * period_s, frames[frame]);
    return {finder.finish(), period_s, 0, static_cast<double>(frames.size()) * period_s};
}

/// Dark dots on grey, with a little noise.
std::string picture_of(glm::ivec2 size, std::span<const Observation> spots, std::minstd_rand& random) {
    std::string pixels(static_cast<std::size_t>(size.x * size.y), 0);
    for (char& pixel : pixels) pixel = static_cast<char>(120 + random() % 4);
    for (const Observation& spot : spots) {
        for (int index = 0; index < 81; ++index) {
            const glm::ivec2 at = glm::ivec2(glm::dvec2(spot.pixel) + 0.5) + glm::ivec2(index % 9, index / 9) - 4;
            if (glm::clamp(at, glm::ivec2(0), size - 1) != at) continue;
            char& pixel = row_of(pixels.data(), size.x, at.y)[at.x];
            pixel = static_cast<char>(
                std::lround(pixel - 50 * std::exp(-square(glm::distance(glm::dvec2(at), glm::dvec2(spot.pixel))) / 2)));
        }
    }
    return pixels;
}

}  // namespace

Sky::Sky(const SkyPlan& plan, unsigned seed) {
    Dice dice{std::mt19937(seed)};
    const glm::ivec2 size = glm::ivec2(960, 540) / plan.shrink;
    const glm::dvec2 middle = 0.5 * glm::dvec2(size - 1);
    const std::vector<Flight> flights = flights_of(plan, dice);
    for (int index = 0; index < plan.cameras; ++index) {
        const double angle = 2 * std::numbers::pi * (index + dice.between(-0.25, 0.25)) / std::max(plan.cameras, 3);
        const double radius_m = dice.between(240, 290);
        Pose pose{{radius_m * std::cos(angle), radius_m * std::sin(angle), dice.between(2, 20)}};
        pose.camera_from_world = rotation_towards(centre + dice.box(-6, 6) - pose.position);
        Calibration lens{size, Intrinsics{glm::dvec2(dice.between(760, 860) / plan.shrink), middle}};
        lens.distortion = {dice.between(-0.12, 0), 0, 0, 0};
        const bool lacks_lens = index < std::ssize(plan.zooms);
        if (lacks_lens)
            lens = {size, Intrinsics{lens.intrinsics->focal * plan.zooms[static_cast<std::size_t>(index)], middle}};
        truth.push_back({{pose, make_lens(lens, size)}, index == 0 ? 0 : dice.between(-1, 1) * plan.clock_error_s});
        if (plan.readout_s != 0) truth.back().readout_s = dice.between(0.5, 1) * plan.readout_s;
        if (plan.clock_drift != 0 && index > 0) truth.back().drift = dice.between(-1, 1) * plan.clock_drift;
        spots.push_back(
            spots_of(plan, truth.back(), index, index == plan.stranger ? flights_of(plan, dice) : flights, dice));
        films.push_back(film_of(size, spots.back()));
        names.push_back("cam" + std::to_string(index));

        pose.camera_from_world = dice.turn(dice.between(0.5, 1) * plan.aim_error_deg) * pose.camera_from_world;
        pose.position += dice.ball() * plan.position_error_m;
        lens.intrinsics = Intrinsics{
            glm::dvec2(truth.back().camera.lens.focal) * (1 + dice.between(-1, 1) * plan.focal_error), middle};
        if (!plan.knows_distortion) lens.distortion.clear();
        if (!plan.has_positions) pose.position = {};
        if (!plan.has_aims) pose.camera_from_world = rotation_of({});
        given.push_back({.camera = {pose, make_lens(lacks_lens ? Calibration{} : lens, size)},
                         .lacks_lens = lacks_lens,
                         .lacks_position = !plan.has_positions,
                         .lacks_aim = !plan.has_aims});
    }
    reference = "time,id,x,y,z,gate\n";
    for (int frame = 0; frame * period_s < plan.seconds; frame += 3) {
        for (std::size_t id = 0; id < flights.size(); ++id) {
            const glm::dvec3 at = flights[id].at(frame * period_s, plan);
            const auto seers =
                std::ranges::count_if(truth, [&](const Station& station) { return station.camera.sees(at); });
            reference +=
                fmt::format("{},{},{},{},{},{}\n", frame * period_s, id, at.x, at.y, at.z, seers >= 2 ? 3 : -3);
        }
    }
}

Alignment Sky::align(const RefineOptions& options) const {
    return refine::align(given, films, names, options);
}

Path Sky::save(const Path& folder, const char* extension) const {
    const bool is_placed = given[0].is_placed();
    Scene scene = parse_scene(is_placed ? "[volume]\ncenter = [0, 0, 110]\nsize = [80, 80, 48]\nvoxel = 2.5\n" : "",
                              folder / "scene.toml", {}, IfEmpty::allow);
    for (std::size_t index = 0; index < given.size(); ++index) {
        const auto& [pose, lens] = given[index].camera;
        const Calibration calibration{
            lens.size, Intrinsics{lens.focal, lens.centre}, 60, 0, LensKind::pinhole, {lens.radial.x, 0, 0, 0}};
        scene.cameras.push_back({.name = names[index],
                                 .source = {names[index] + extension},
                                 .pose = pose,
                                 .has_position = !given[index].lacks_position,
                                 .has_aim = !given[index].lacks_aim,
                                 .calibration = given[index].lacks_lens ? Calibration{} : calibration});
        if (extension == std::string_view(".csv")) scene.cameras.back().calibration.resolution = lens.size;
    }
    return save_scene(scene, scene.file).file;
}

Path Sky::write(const Path& folder) const {
    std::minstd_rand random(1);
    for (std::size_t index = 0; index < given.size(); ++index) {
        const glm::ivec2 size = given[index].camera.lens.size;
        std::string video = fmt::format("YUV4MPEG2 W{} H{} F30:1 Ip A1:1 Cmono\n", size.x, size.y);
        for (const std::vector<Observation>& frame : spots[index])
            video.append("FRAME\n").append(picture_of(size, frame, random));
        write_file(folder / (names[index] + ".y4m"), video);
    }
    return save(folder, ".y4m");
}

Path Sky::write_points(const Path& folder) const {
    for (std::size_t index = 0; index < given.size(); ++index) {
        std::string table = "frame,time,u,v\n";
        for (std::size_t frame = 0; frame < spots[index].size(); ++frame) {
            const std::string when = fmt::format("{},{}", frame, static_cast<double>(frame) * period_s);
            if (spots[index][frame].empty()) table += when + ",,\n";
            for (const Observation& spot : spots[index][frame]) {
                if (in_image(given[index].camera.lens, spot.pixel))
                    table += fmt::format("{},{},{}\n", when, spot.pixel.x, spot.pixel.y);
            }
        }
        write_file(folder / (names[index] + ".csv"), table);
    }
    return save(folder, ".csv");
}

Sky::Errors Sky::errors_of(const Scene& scene) const {
    Rig rig;
    for (const SceneCamera& camera : scene.cameras) {
        rig.push_back({.camera = {camera.pose, make_lens(camera.calibration, truth[0].camera.lens.size)},
                       .delay_s = camera.time_offset_s,
                       .drift = camera.clock_rate - 1,
                       .readout_s = camera.readout_s});
    }
    return errors_of(rig);
}

Sky::Errors Sky::errors_of(const Rig& rig) const {
    Errors errors;
    for (std::size_t index = 0; index < rig.size(); ++index) {
        const glm::dmat3 apart =
            rig[index].camera.pose.camera_from_world * glm::transpose(truth[index].camera.pose.camera_from_world);
        const double cosine = (apart[0][0] + apart[1][1] + apart[2][2] - 1) / 2;
        errors.aim_deg = std::max(errors.aim_deg, glm::degrees(std::acos(std::min(cosine, 1.0))));
        errors.clock_ms = std::max(errors.clock_ms, 1000 * std::abs(rig[index].delay_s - truth[index].delay_s));
        errors.focal = std::max(errors.focal, std::abs(rig[index].focal_px() / truth[index].focal_px() - 1));
        errors.position_m = std::max(errors.position_m,
                                     glm::distance(rig[index].camera.pose.position, truth[index].camera.pose.position));
        errors.readout_ms = std::max(errors.readout_ms, 1000 * std::abs(rig[index].readout_s - truth[index].readout_s));
        errors.drift = std::max(errors.drift, std::abs(rig[index].drift - truth[index].drift));
        errors.distortion = std::max<double>(
            errors.distortion, std::abs(rig[index].camera.lens.radial.x - truth[index].camera.lens.radial.x));
    }
    return errors;
}

}  // namespace vs::test
