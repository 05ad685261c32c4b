// The cases that time the tracker alone.
#include <chrono>
#include <random>

#include <glm/geometric.hpp>

#include "bench/cases/cases.hpp"
#include "bench/cases/verify.hpp"
#include "core/base/error.hpp"
#include "core/settings.hpp"
#include "cpu/parallel.hpp"
#include "track/tracker.hpp"

namespace vs::bench {
namespace {

/// Until the tracks are confirmed. The frames after that are enough for rows to become final.
constexpr int warm_up_frames = 40, timed_frames = 200;

std::vector<Observation> spots_of(const Footage& footage, std::size_t camera, int frame, std::minstd_rand& random) {
    constexpr float noise_px = 0.3F;
    std::vector<Observation> spots;
    const auto add = [&](glm::vec2 pixel) {
        const auto noise = [&] { return noise_px * (static_cast<float>(random() % 1001) / 500 - 1); };
        spots.push_back({.pixel = pixel + glm::vec2{noise(), noise()},
                         .covariance = {square(noise_px), 0, square(noise_px)},
                         .radius_px = 2,
                         .contrast = 100});
    };
    for (const glm::dvec3& target : Film::targets(footage, frame)) {
        if (footage.cameras[camera].sees(target)) add(footage.cameras[camera].project(target).value_or(glm::vec2(0)));
    }
    for (const glm::dvec2 flake : Film::flakes(footage, camera, frame)) add(flake);
    std::ranges::sort(spots, {}, [](const Observation& spot) { return spot.pixel.y; });
    return spots;
}

/// Nine in ten of the targets that three cameras see must have a track, and nine in ten tracks a target.
void verify_tracks(const Footage& footage, std::span<const glm::dvec3> targets, std::span<const Track> tracks,
                   double gate_m) {
    const auto track_at = [&](glm::dvec3 target) {
        return std::ranges::find_if(tracks, [&](const Track& one) {
            return one.confirmed && glm::distance(one.now.state.position, target) < gate_m;
        });
    };
    verify_targets(footage, targets, "tracked", [&](glm::dvec3 target) { return track_at(target) != tracks.end(); });
    std::vector<bool> is_true(tracks.size());
    for (const glm::dvec3& target : targets) {
        if (const auto track = track_at(target); track != tracks.end())
            is_true[static_cast<std::size_t>(track - tracks.begin())] = true;
    }
    const auto right = std::ranges::count(is_true, true);
    if (10 * right < 9 * std::ssize(tracks)) throw Error("only {} of {} tracks are of a target", right, tracks.size());
}

/// The mean, since some moments have far more to do than others.
double track_ms(const Footage& footage, ShareOut share_out) {
    const Settings settings = Film::settings(footage);
    const std::size_t cameras = footage.cameras.size();
    Tracker tracker(cameras, share_out);
    Hindsight hindsight;
    Settled settled;
    std::minstd_rand random(1);
    std::vector<std::vector<Observation>> spots(cameras);
    std::vector<Exposure> exposures(cameras);
    std::chrono::duration<double, std::milli> spent{};
    constexpr int frames = warm_up_frames + timed_frames;
    for (int frame = 0; frame < frames; ++frame) {
        for (std::size_t camera = 0; camera < cameras; ++camera) {
            spots[camera] = spots_of(footage, camera, frame, random);
            exposures[camera] = {camera, &footage.cameras[camera], 0, spots[camera]};
        }
        settled.points.clear();
        const double time_s = frame / Film::frame_rate;
        const auto start = std::chrono::steady_clock::now();
        tracker.update({time_s, 1 / Film::frame_rate, exposures}, settings, hindsight);
        hindsight.settle(time_s, settled);
        if (frame >= warm_up_frames) spent += std::chrono::steady_clock::now() - start;
    }
    verify_tracks(footage, Film::targets(footage, frames - 1), tracker.tracks(), settings.targets.assumed_size() / 2);
    return spent.count() / timed_frames;
}

}  // namespace

Result Cases::tracking(Activity activity) const {
    const Footage footage = stage_footage(activity, scale_);
    return {.ms = track_ms(footage, cpu::run_ranges), .baseline_ms = track_ms(footage, nullptr)};
}

}  // namespace vs::bench
