#include "engine/timing/target_speeds.hpp"

#include <algorithm>

#include <glm/geometric.hpp>

namespace vs {

std::array<double, max_cameras> target_speeds_px(std::span<const TrackState> tracks, const RigState& rig,
                                                 double time_s) {
    constexpr double ahead_s = 0.15;
    constexpr int most_targets = 4;
    std::array<double, max_cameras> speeds_px{};
    for (std::size_t index = 0; index < rig.cameras.size(); ++index) {
        const Camera& camera = rig.cameras[index];
        int targets = 0;
        for (const TrackState& track : tracks) {
            const TrackPoint& point = track.point;
            if (!track.is_confirmed || point.time_s != time_s || !point.cameras[index]) continue;
            const std::optional<glm::vec2> now = camera.project(point.position);
            const std::optional<glm::vec2> soon = camera.project(point.position + point.velocity * ahead_s);
            if (!now || !soon || !in_image(camera.lens, *soon)) continue;
            speeds_px[index] = std::max(speeds_px[index], glm::distance(*now, *soon) / ahead_s);
            if (++targets == most_targets) break;
        }
    }
    return speeds_px;
}

}  // namespace vs
