// Targets fly side by side along x, at 10 m/s and 10 frames a second. Each is confirmed at its sixth detection.
#include "pipeline/track_history.hpp"

#include <gtest/gtest.h>

namespace vs::test {
namespace {

class History : public testing::Test {
protected:
    /// New tracks, as the tracker would give them, from frame `first` to `last`.
    void fly(int first, int last, const std::vector<double>& lanes_m) {
        std::vector<Track> tracks(lanes_m.size());
        for (Track& track : tracks) track.serial = ++serial_;
        for (int frame = first; frame <= last; ++frame) {
            for (std::size_t index = 0; index < tracks.size(); ++index) {
                Track& track = tracks[index];
                track.state.position = {frame, lanes_m[index], 7};
                track.state.velocity = {++track.hits == 1 ? 0 : 10, 0, 0};
                track.state.pp = glm::dmat3(1e-4);
                track.cameras = 0b111;
                if (track.hits == 6) track.id = 100 + static_cast<int>(track.serial);
            }
            history.add(frame / 10.0, tracks, {});
            history.add(frame / 10.0, tracks, {});  // previewed, and then committed
        }
    }
    void expect_record(std::size_t index, int id, int first, int last, double lane_m) {
        ASSERT_LT(index, history.records().size());
        const std::span<const TrackPoint> points = history.records()[index].points();
        ASSERT_EQ(std::ssize(points), last - first + 1);
        for (const TrackPoint& point : points) {
            EXPECT_EQ(point.id, id);
            EXPECT_EQ(point.position, glm::dvec3(first++, lane_m, 7));
        }
    }

    TrackHistory history;

private:
    std::uint64_t serial_ = 0;
};

TEST_F(History, ATrackShowsFromItsFirstDetectionAsSoonAsItIsConfirmed) {
    fly(0, 4, {0});
    EXPECT_TRUE(history.records().empty());
    fly(5, 10, {3});
    expect_record(0, 1, 5, 10, 3);
    const TrackRecord& record = history.records()[0];
    EXPECT_DOUBLE_EQ(record.means().speed, 10);
    EXPECT_EQ(record.at(0.7)->cameras, 0b111U);
    EXPECT_EQ(record.at(1.1)->cameras, 0U);
    EXPECT_NEAR(record.at(1.1)->position.x, 11, 1e-9);
    EXPECT_FALSE(record.at(0.4) || record.at(1.5));
}

TEST_F(History, PlayingAStretchAgainExtendsItsRecordsAndAddsOnlyNewTargets) {
    fly(20, 40, {0, 2});
    history.jump();
    fly(0, 30, {2, 0});
    history.jump();
    fly(30, 60, {9, 2});
    ASSERT_EQ(history.records().size(), 3U);
    expect_record(0, 1, 0, 40, 0);
    expect_record(1, 2, 0, 60, 2);
    EXPECT_EQ(history.records()[2].points()[0].position.y, 9);
}

TEST_F(History, AfterClearingIdsStartAtOne) {
    fly(0, 9, {0, 2});
    history.clear();
    fly(0, 9, {5});
    EXPECT_EQ(history.records().size(), 1U);
    expect_record(0, 1, 0, 9, 5);
}

TEST_F(History, ACopySharesItsPointsAndStaysAsItWas) {
    fly(0, 9, {0});
    const TrackRecord copy = history.records()[0];
    EXPECT_EQ(copy.points().data(), history.records()[0].points().data());
    history.jump();
    fly(0, 200, {0});
    expect_record(0, 1, 0, 200, 0);
    EXPECT_EQ(copy.points().size(), 10U);
    EXPECT_EQ(copy.points().back().position.x, 9);
}

TEST_F(History, PastTheLimitsEndedTracksGoFirstAndThenOldPoints) {
    history = TrackHistory({.tracks = 2, .points = 100});
    fly(0, 9, {0});
    fly(10, 19, {0});
    EXPECT_FALSE(history.is_trimmed());
    fly(20, 29, {0});
    expect_record(0, 2, 10, 19, 0);
    fly(30, 140, {0});
    EXPECT_EQ(history.records().size(), 1U);
    expect_record(0, 4, 80, 140, 0);
    EXPECT_TRUE(history.is_trimmed());
}

}  // namespace
}  // namespace vs::test
