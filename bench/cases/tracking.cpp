// The cases that time the tracker alone.
#include <chrono>
#include <random>

#include "bench/cases/cases.hpp"
#include "bench/cases/verify.hpp"
#include "core/settings.hpp"
#include "cpu/parallel.hpp"
#include "track/tracker.hpp"

namespace vs::bench {
namespace {

/// The frames that `flock` and `snow` time.
constexpr int warm_up_frames = 30, timed_frames = 70;

std::vector<Observation> spots_of(const Footage& footage, std::span<const glm::dvec3> targets, std::size_t camera,
                                  int frame) {
    std::minstd_rand random(1 + 7919 * (frame * max_cameras + camera));
    constexpr float noise_px = 0.3F;
    std::vector<Observation> spots;
    const auto add = [&](glm::vec2 pixel) {
        const auto noise = [&] { return noise_px * (static_cast<float>(random() % 1001) / 500 - 1); };
        spots.push_back({.pixel = pixel + glm::vec2{noise(), noise()},
                         .covariance = {square(noise_px), 0, square(noise_px)},
                         .radius_px = 2,
                         .contrast = 100});
    };
    for (const glm::dvec3& target : targets) {
        if (footage.cameras[camera].sees(target)) add(footage.cameras[camera].project(target).value_or(glm::vec2(0)));
    }
    for (const glm::dvec2 flake : Film::flakes(footage, camera, frame)) add(flake);
    std::ranges::sort(spots, {}, [](const Observation& spot) { return spot.pixel.y; });
    return spots;
}

/// The mean, since some moments have far more to do than others.
double track_ms(const Footage& footage, ShareOut share_out) {
    const Settings settings = Film::settings(footage);
    const std::size_t cameras = footage.cameras.size();
    Tracker tracker(cameras, share_out);
    Hindsight hindsight(share_out);
    Settled settled;
    std::vector<std::vector<Observation>> spots(cameras);
    std::vector<Exposure> exposures(cameras);
    std::chrono::duration<double, std::milli> spent{};
    constexpr int frames = warm_up_frames + timed_frames;
    for (int frame = 0; frame < frames; ++frame) {
        const std::vector<glm::dvec3> targets = Film::targets(footage, frame);
        cpu::for_each_index(static_cast<int>(cameras), 1, [&](std::size_t camera) {
            spots[camera] = spots_of(footage, targets, camera, frame);
            exposures[camera] = {camera, &footage.cameras[camera], 0, spots[camera]};
        });
        settled.points.clear();
        const double time_s = frame / Film::frame_rate;
        const auto start = std::chrono::steady_clock::now();
        tracker.update({time_s, 1 / Film::frame_rate, exposures}, settings, hindsight);
        hindsight.settle(time_s, settled);
        if (frame >= warm_up_frames) spent += std::chrono::steady_clock::now() - start;
    }
    std::vector<TrackState> tracks;
    hindsight.states_of(tracker.tracks(), tracks);
    verify_tracks(footage, Film::targets(footage, frames - 1), tracks, settings.targets.assumed_size() / 2);
    return spent.count() / timed_frames;
}

}  // namespace

Result Cases::tracking(Activity activity) const {
    if (scale_.cameras < 3) return {.skipped = needs_three};
    const Footage footage = stage_footage(activity, scale_);
    return {.ms = track_ms(footage, cpu::run_ranges), .baseline_ms = track_ms(footage, nullptr)};
}

}  // namespace vs::bench
