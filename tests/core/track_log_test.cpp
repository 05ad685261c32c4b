#include "core/track_log.hpp"

#include <algorithm>

#include <gtest/gtest.h>

namespace vs::test {
namespace {

class TrackLogging : public testing::Test {
protected:
    [[nodiscard]] std::vector<double> times_of(int id) const {
        std::vector<double> times;
        for (const TrackPoint& point : points) {
            if (point.id == id) times.push_back(point.time_s);
        }
        return times;
    }

    std::vector<TrackPoint> points;
    TrackLog log{[this](const TrackPoint& point) { points.push_back(point); }};
};

Track seen(std::uint64_t serial, int id, int hits) {
    return {.serial = serial, .id = id, .state = {{hits, 0, 0}, {hits > 1 ? 7 : 0, 0, 0}}, .hits = hits};
}

TEST_F(TrackLogging, ATrackIsGivenFromItsFirstDetection) {
    for (int hits = 1; hits <= 3; ++hits) log.add(hits, std::array{seen(9, 0, hits)});
    EXPECT_TRUE(points.empty());
    log.add(4, std::array{seen(9, 1, 4)});
    ASSERT_EQ(times_of(1), (std::vector<double>{1, 2, 3, 4}));
    EXPECT_EQ(points[0].position, glm::dvec3(1, 0, 0));
    EXPECT_EQ(points[0].velocity, glm::dvec3(7, 0, 0)) << "the second detection's";
}

TEST_F(TrackLogging, NeitherCoastingNorAnUnconfirmedTrackGivesPoints) {
    Track coasting = seen(1, 1, 9);
    coasting.misses = 1;
    log.add(0, std::array{seen(1, 1, 9), seen(2, 0, 1)});
    log.add(1, std::array{coasting, seen(2, 0, 2)});
    log.add(2, std::array{seen(1, 1, 10)});
    EXPECT_EQ(times_of(1), (std::vector<double>{0, 2}));
    log.add(3, std::array{seen(3, 0, 1)});
    log.finish();
    EXPECT_EQ(points.size(), 2U);
}

TEST_F(TrackLogging, PointsComeInOrderOfTimeThoughTracksAreConfirmedOutOfOrder) {
    for (int frame = 0; frame < 20; ++frame) {
        std::vector tracks{seen(1, frame >= 15 ? 2 : 0, frame + 1)};
        if (frame >= 3) tracks.push_back(seen(2, frame >= 6 ? 1 : 0, frame - 2));
        log.add(0.1 * frame, tracks);
    }
    EXPECT_EQ(times_of(1).size(), 17U);
    EXPECT_EQ(times_of(2).size(), 20U);
    EXPECT_TRUE(std::ranges::is_sorted(points, {}, &TrackPoint::time_s));
}

TEST_F(TrackLogging, ATrackThatStaysUndecidedDelaysOthersOnlySoLong) {
    for (int frame = 0; frame < 100; ++frame) {
        const double time_s = 0.25 * frame;
        log.add(time_s, std::array{seen(1, 0, frame + 1), seen(2, 1, frame + 9)});
        if (time_s <= TrackLog::longest_wait_s) continue;
        ASSERT_FALSE(points.empty());
        ASSERT_LE(time_s - points.back().time_s, TrackLog::longest_wait_s);
    }
    log.finish();
    EXPECT_EQ(times_of(1).size(), 100U);
    EXPECT_EQ(points.size(), 100U);
}

}  // namespace
}  // namespace vs::test
