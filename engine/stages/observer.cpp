#include "engine/stages/observer.hpp"

#include <glm/geometric.hpp>

#include "core/settings.hpp"

namespace vs {
namespace {

/// In the middle of the volume.
double pixels_a_metre(const Camera& camera, const Grid& grid) {
    const double range_m = glm::distance(camera.pose.position, grid.center);
    return camera.lens.focal.x / std::max(range_m, 0.25 * glm::length(grid.extent()));
}

}  // namespace

double fastest_target_px_s(const Camera& camera, const Settings& settings) {
    return settings.targets.assumed_speed() * pixels_a_metre(camera, settings.grid);
}

Settings Observer::settings_for(const Settings& settings) {
    // A difference of frames shows each target twice.
    return {.motion = settings.motion.model == MotionModel::difference ? MotionSettings{} : settings.motion};
}

void Observer::choose(const RigState& rig, Evidence& evidence) {
    holds_.clear();
    for (std::size_t index = 0; index < watches_.size(); ++index) {
        Evidence::Picture& picture = evidence.pictures[index];
        Watch& watch = watches_[index];
        // A young background holds the targets of its first frames, which pulls their spots aside. An old one does less
        // harm, unless the gap may have lasted for hours.
        picture.follows_gap = picture.follows_gap && is_endless_;
        const double time_s = rig.time_s + picture.lag_s;
        if (time_s <= watch.last_s + same_moment_s) picture.frame.reset();
        if (!picture.frame) continue;
        watch.last_s = time_s;
        const Camera& camera = rig.cameras[index];
        if (!watch.trails) {
            watch.trails.emplace(camera.lens.size);
            watch.first_size = camera.lens.size;
        }
        if (camera.lens.size == watch.first_size) watch.trails->add_holds(static_cast<int>(index), time_s, holds_);
    }
}

void Observer::observe(Processor& processor) {
    processor.find_motion(Pass::commit, {}, holds_);
    processor.find_spots();
    for (const Exposure& exposure : processor.exposures()) {
        constexpr std::size_t most_spots = 400;
        Watch& watch = watches_[exposure.camera];
        const double scale = static_cast<double>(watch.first_size.x) / exposure.placed->lens.size.x;
        scaled_.assign(exposure.spots.begin(), exposure.spots.end());
        keep_strongest(scaled_, most_spots);
        for (Observation& spot : scaled_) {
            spot.pixel = (glm::dvec2(spot.pixel) + 0.5) * scale - 0.5;
            spot.radius_px *= static_cast<float>(scale);
        }
        watch.trails->add(watch.last_s, scaled_);
        if (constexpr double kept_s = 10; is_endless_ && watch.last_s > watch.dropped_s + kept_s) {
            watch.trails->drop();
            watch.dropped_s = watch.last_s;
        }
    }
}

std::vector<Trail> Observer::take_trails(std::size_t camera) {
    std::optional<TrailFinder>& trails = watches_.at(camera).trails;
    return trails ? trails->finish() : std::vector<Trail>();
}

}  // namespace vs
