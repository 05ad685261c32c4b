#include "engine/health/spot_log.hpp"

#include <algorithm>

namespace vs {
namespace {

/// Of faster cameras, only some frames are logged.
constexpr double least_interval_s = 0.024;
/// A stretch is complete when it has both.
constexpr double stretch_s = 5;
constexpr std::size_t fewest_pictures = 50;
constexpr std::size_t most_pictures = 160, most_spots = 128;

void clear_lane(LoggedSpots& lane) {
    lane.times_s.clear();
    lane.ends.clear();
    lane.spots.clear();
}

}  // namespace

refine::Film LoggedSpots::film() const {
    TrailFinder finder(size);
    std::vector<double> intervals_s;
    for (std::size_t index = 0; index < times_s.size(); ++index) {
        const std::size_t first = index > 0 ? ends[index - 1] : 0;
        finder.add(times_s[index], std::span(spots).subspan(first, ends[index] - first));
        if (index > 0) intervals_s.push_back(times_s[index] - times_s[index - 1]);
    }
    return {finder.finish(), refine::median_of(intervals_s), times_s.front(), times_s.back()};
}

SpotLog::SpotLog(CameraSet cameras) : cameras_(cameras), lanes_(max_cameras) {
    for (const std::size_t camera : cameras) {
        lanes_[camera].times_s.reserve(most_pictures);
        lanes_[camera].ends.reserve(most_pictures);
        lanes_[camera].spots.reserve(most_pictures * most_spots);
    }
    strongest_.reserve(8 * most_spots);
}

void SpotLog::add(double time_s, std::span<const Exposure> exposures, CameraSet fresh) {
    for (const Exposure& exposure : exposures) {
        if (!cameras_[exposure.camera] || !fresh[exposure.camera]) continue;
        LoggedSpots& lane = lanes_[exposure.camera];
        if (lane.size != exposure.placed->lens.size) clear_lane(lane);
        lane.size = exposure.placed->lens.size;
        const double taken_s = time_s + exposure.lag_s + exposure.delay_s;
        if (lane.times_s.size() == most_pictures ||
            (!lane.times_s.empty() && taken_s < lane.times_s.back() + least_interval_s))
            continue;
        strongest_.assign(exposure.spots.begin(), exposure.spots.end());
        keep_strongest(strongest_, most_spots);
        lane.spots.insert(lane.spots.end(), strongest_.begin(), strongest_.end());
        lane.times_s.push_back(taken_s);
        lane.ends.push_back(lane.spots.size());
    }
}

void SpotLog::clear() {
    std::ranges::for_each(lanes_, clear_lane);
}

std::size_t SpotLog::length() const {
    std::size_t most = 0;
    for (const LoggedSpots& lane : lanes_) most = std::max(most, lane.times_s.size());
    return most;
}

bool SpotLog::is_complete() const {
    return std::ranges::any_of(lanes_, [](const LoggedSpots& lane) {
        const std::vector<double>& times_s = lane.times_s;
        return times_s.size() == most_pictures ||
               (times_s.size() >= fewest_pictures && times_s.back() - times_s.front() >= stretch_s);
    });
}

LoggedSpots SpotLog::fetch(std::size_t camera, glm::ivec2 size) const {
    return lanes_[camera].size == size ? lanes_[camera] : LoggedSpots();
}

}  // namespace vs
