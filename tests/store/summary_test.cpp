#include <gtest/gtest.h>

#include "store/track_summary.hpp"

namespace vs::test {
namespace {

TEST(Summary, HasTheExtentTheMeansAndTheLastWordOnTheAnimal) {
    TrackSummariser summariser;
    summariser.add({1, 7, {0, 0, -2}, {3, 4, 0}, CameraSet(3), 0, 0.25, 9, 9});
    summariser.add({1, 2, {5, 5, 5}});
    summariser.add({2, 7, {3, 0, -6}, {0, 0, 1}, CameraSet(3), 0, 0.5, 9, 9});
    summariser.add({4, 7, {3, 12, -1}, {0, -3, 0}, CameraSet(3), 0, 0.75, 1.5, 0});
    const std::vector<TrackSummary> tracks = summariser.take_all();
    const auto values = [](const TrackSummary& one) {
        return std::tuple(one.id, one.start_s, one.end_s, one.length_m, one.speed, one.height_min_m, one.height_max_m,
                          one.span_m, one.wingbeat_hz, one.error_m, one.points);
    };
    ASSERT_EQ(tracks.size(), 2U);
    EXPECT_EQ(values(tracks[0]), values({2, 1, 1, 0, 0, 5, 5, 0, 0, 0, 1}));
    EXPECT_EQ(values(tracks[1]), values({7, 1, 4, 5 + 13, 3, -6, -1, 1.5, 0, 0.5, 3}));
    EXPECT_TRUE(summariser.take_all().empty());
}

TEST(Summary, ATrackOutlivesTenUnseenSecondsAndTheStepsOfATimeLapse) {
    TrackSummariser summariser;
    summariser.add({0, 1});
    EXPECT_TRUE(summariser.take_ended(10.04, 0.04).empty());
    EXPECT_TRUE(summariser.take_ended(120, 60).empty());
    EXPECT_EQ(summariser.take_ended(11, 0.04).size(), 1U);
}

}  // namespace
}  // namespace vs::test
