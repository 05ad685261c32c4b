// Finds the flights that two cameras share, knowing neither their poses nor their clocks.
//
// At each offset of the clocks, a few pairs of trails that live at the same time are guessed to be the same flights.
// They give a fundamental matrix, and the other trails vote on it. Only the right offset has one that most agree with.
#pragma once

#include <functional>

#include "calibrate/fit/pairings.hpp"

namespace vs::refine {

struct TwoViews {
    std::array<std::size_t, 2> cameras{};
    double lead_s = 0;  ///< To add to the second film's times, so that they are the first's.
    double score = 0;   ///< It grows with the length of the flights that agree.
    /// Of the best offset that is far from this one. Where that is as good, this is probably chance.
    double rival_score = 0;
    std::vector<Link> links;  ///< In the first film's times.
};

struct Search {
    double expected_s = 0;  ///< The lead that the scene gives.
    double reach_s = 0;     ///< How far from that the lead may be.
    std::optional<double> hinted_s;
    int guesses = 0;  ///< For each offset.
};

/// Of the stations it uses only the lenses, which may be rough. `tick` is called often, and may throw.
TwoViews compare_views(const Rig& rig, std::span<const Film> films, std::array<std::size_t, 2> cameras,
                       const Search& search, const std::function<void()>& tick);

/// The pose of the second camera, one unit away from the first, if that has the default pose.
Pose relative_pose(const Rig& rig, std::span<const Film> films, const TwoViews& views);

}  // namespace vs::refine
