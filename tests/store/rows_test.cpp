#include <algorithm>

#include <gtest/gtest.h>

#include "store/track_store.hpp"

namespace vs::test {
namespace {

class Rows : public testing::Test {
protected:
    [[nodiscard]] std::vector<double> times_of(int id) const {
        std::vector<double> times;
        for (const TrackPoint& point : points) {
            if (point.id == id) times.push_back(point.time_s);
        }
        return times;
    }
    void add(double time_s, std::vector<TrackState> tracks) {
        for (TrackState& track : tracks) track.point.time_s = time_s;
        store.add(time_s, tracks, 1);
        std::vector<TrackPoint> rows;
        store.take_rows(rows);
        points.insert(points.end(), rows.begin(), rows.end());
    }
    void finish() { std::ranges::copy(store.waiting_rows(), std::back_inserter(points)); }

    std::vector<TrackPoint> points;
    TrackStore store{std::nullopt};
};

TrackState seen(std::uint64_t serial, bool is_confirmed, int hits) {
    return {{.position = {hits, 0, 0}, .velocity = {hits > 1 ? 7 : 0, 0, 0}}, serial, hits, true, is_confirmed};
}

TEST_F(Rows, ATrackIsGivenFromItsFirstDetection) {
    for (int hits = 1; hits <= 3; ++hits) add(hits, {seen(9, false, hits)});
    EXPECT_TRUE(points.empty());
    add(4, {seen(9, true, 4)});
    ASSERT_EQ(times_of(1), (std::vector<double>{1, 2, 3, 4}));
    EXPECT_EQ(points[0].position, glm::dvec3(1, 0, 0));
    EXPECT_EQ(points[0].velocity, glm::dvec3(7, 0, 0)) << "the second detection's";
}

TEST_F(Rows, NeitherCoastingNorAnUnconfirmedTrackGivesPoints) {
    TrackState coasting = seen(1, true, 9);
    coasting.is_seen = false;
    add(0, {seen(1, true, 9), seen(2, false, 1)});
    add(1, {coasting, seen(2, false, 2)});
    add(2, {seen(1, true, 10)});
    EXPECT_EQ(times_of(1), (std::vector<double>{0, 2}));
    add(3, {seen(3, false, 1)});
    finish();
    EXPECT_EQ(points.size(), 2U);
}

TEST_F(Rows, PointsComeInOrderOfTimeThoughTracksAreConfirmedOutOfOrder) {
    for (int frame = 0; frame < 20; ++frame) {
        std::vector tracks{seen(1, frame >= 15, frame + 1)};
        if (frame >= 3) tracks.push_back(seen(2, frame >= 6, frame - 2));
        add(0.1 * frame, tracks);
    }
    EXPECT_EQ(times_of(1).size(), 17U);
    EXPECT_EQ(times_of(2).size(), 20U);
    EXPECT_TRUE(std::ranges::is_sorted(points, {}, &TrackPoint::time_s));
}

TEST_F(Rows, ATrackThatStaysUndecidedDelaysOthersOnlySoLong) {
    for (int frame = 0; frame < 100; ++frame) {
        const double time_s = 0.25 * frame;
        add(time_s, {seen(1, false, frame + 1), seen(2, true, frame + 9)});
        if (time_s <= longest_row_wait_s) continue;
        ASSERT_FALSE(points.empty());
        ASSERT_LE(time_s - points.back().time_s, longest_row_wait_s);
    }
    finish();
    EXPECT_EQ(times_of(1).size(), 100U);
    EXPECT_EQ(points.size(), 100U);
}

}  // namespace
}  // namespace vs::test
