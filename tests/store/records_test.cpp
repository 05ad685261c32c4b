// Targets fly side by side along x, at 10 m/s and 10 frames a second. Each is confirmed at its sixth detection.
#include <map>
#include <utility>

#include "store/track_ledger.hpp"

#include <gtest/gtest.h>

namespace vs::test {
namespace {

TrackPoint point_at(int frame, double lane_m) {
    return {frame / 10.0, 0, {frame, lane_m, 7}, {10, 0, 0}, CameraSet(0b111), 0, 0.0173F};
}

/// One track's points from frame `first` to `last`. Without cameras they are taken back.
Settled settled(std::uint64_t serial, int first, int last, double lane_m, std::uint32_t cameras = 0b111) {
    Settled all;
    for (int frame = first; frame <= last; ++frame) {
        all.points.push_back({serial, point_at(frame, lane_m)});
        all.points.back().point.cameras = CameraSet(cameras);
    }
    return all;
}

class Records : public testing::Test {
protected:
    /// New tracks, as the tracker would give them, from frame `first` to `last`.
    void fly(int first, int last, const std::vector<double>& lanes_m) {
        std::vector<TrackState> tracks(lanes_m.size());
        for (TrackState& track : tracks) track.serial = ++serial_;
        std::map<std::uint64_t, std::vector<TrackPoint>> pasts;
        const auto past_of = [&](std::uint64_t serial) { return pasts.at(serial); };
        for (int frame = first; frame <= last; ++frame) {
            for (std::size_t index = 0; index < tracks.size(); ++index) {
                TrackState& track = tracks[index];
                track.point = point_at(frame, lanes_m[index]);
                track.is_confirmed = frame - first >= 5;
                pasts[track.serial].push_back(track.point);
            }
            ledger.add(frame / 10.0, tracks, 1.5, past_of);
            ledger.add(frame / 10.0, tracks, 1.5, past_of);  // previewed, and then committed
        }
    }
    void expect_record(std::size_t index, int id, int first, int last, double lane_m) {
        ASSERT_LT(index, ledger.records().size());
        const std::span<const TrackPoint> points = ledger.records()[index].points();
        ASSERT_EQ(std::ssize(points), last - first + 1);
        for (const TrackPoint& point : points) {
            EXPECT_EQ(point.id, id);
            EXPECT_EQ(point.position, glm::dvec3(first++, lane_m, 7));
        }
    }

    TrackLedger ledger{TrackLedger::Limits{}};

private:
    std::uint64_t serial_ = 0;
};

TEST_F(Records, ATrackShowsFromItsFirstDetectionAsSoonAsItIsConfirmed) {
    fly(0, 4, {0});
    EXPECT_TRUE(ledger.records().empty());
    fly(5, 10, {3});
    expect_record(0, 1, 5, 10, 3);
    const TrackRecord& record = ledger.records()[0];
    EXPECT_DOUBLE_EQ(record.means().speed, 10);
    EXPECT_EQ(record.at(0.7)->cameras, CameraSet(0b111));
    EXPECT_EQ(record.at(1.1)->cameras, CameraSet(0));
    EXPECT_NEAR(record.at(1.1)->position.x, 11, 1e-9);
    EXPECT_FALSE(record.at(0.4) || record.at(1.5));
}

TEST_F(Records, PlayingAStretchAgainExtendsItsRecordsAndAddsOnlyNewTargets) {
    fly(20, 40, {0, 2});
    ledger.jump();
    fly(0, 30, {2, 0});
    ledger.jump();
    fly(30, 60, {9, 2});
    ASSERT_EQ(ledger.records().size(), 3U);
    expect_record(0, 1, 0, 40, 0);
    expect_record(1, 2, 0, 60, 2);
    EXPECT_EQ(ledger.records()[2].points()[0].position.y, 9);
}

TEST_F(Records, FinalPointsReplaceThoseOfTheirMomentsAndAddOthers) {
    fly(5, 20, {0, 2});
    const TrackRecord copy = ledger.records()[0];
    ledger.settle(settled(1, 0, 10, 0.1));
    EXPECT_EQ(ledger.records()[0].at(1.0)->position.y, 0.1);
    EXPECT_EQ(ledger.records()[0].at(1.1)->position.y, 0);
    ledger.settle(settled(1, 11, 20, 0.1));
    expect_record(0, 1, 0, 20, 0.1);
    expect_record(1, 2, 5, 20, 2);
    EXPECT_EQ(copy.points().front().position, glm::dvec3(5, 0, 7));
}

TEST_F(Records, PointsThatAreTakenBackLeaveTheRecord) {
    fly(0, 20, {0});
    ledger.settle(settled(1, 0, 2, 0, 0));
    ledger.settle(settled(1, 18, 25, 0, 0));
    expect_record(0, 1, 3, 17, 0);
}

TEST_F(Records, RevisingGivesNoRowAndCanBeRevisedAgain) {
    fly(0, 20, {0});
    ledger.revise(settled(1, 15, 20, 0, 0));
    expect_record(0, 1, 0, 14, 0);
    EXPECT_TRUE(ledger.waiting_rows({}).empty());
    ledger.settle(settled(1, 0, 20, 0.1));
    expect_record(0, 1, 0, 20, 0.1);
    EXPECT_EQ(ledger.waiting_rows({}).size(), 21U);
}

TEST_F(Records, AReplayRevisesTheRecordOfTheFirstTime) {
    fly(0, 20, {0, 2});
    ledger.jump();
    fly(0, 20, {2});
    ledger.settle(settled(1, 0, 20, 9));  // that track is no longer followed
    ledger.settle(settled(3, 0, 20, 2.1));
    ASSERT_EQ(ledger.records().size(), 2U);
    expect_record(0, 1, 0, 20, 0);
    expect_record(1, 2, 0, 20, 2.1);
}

TEST_F(Records, AfterErasingIdsStartAtOneOrGoOn) {
    fly(0, 9, {0, 2});
    ledger.erase(TrackLedger::Ids::restart);
    fly(0, 9, {5});
    EXPECT_EQ(ledger.records().size(), 1U);
    expect_record(0, 1, 0, 9, 5);
    ledger.erase(TrackLedger::Ids::go_on);
    fly(10, 19, {5});
    expect_record(0, 2, 10, 19, 5);
    const TrackLedger before = std::exchange(ledger, TrackLedger(TrackLedger::Limits{}));
    ledger.succeed(before, TrackLedger::Ids::go_on);
    fly(20, 29, {5});
    expect_record(0, 2, 10, 19, 5);
    expect_record(1, 3, 20, 29, 5);
    ledger.succeed(before, TrackLedger::Ids::restart);
    EXPECT_TRUE(ledger.records().empty());
    EXPECT_GT(ledger.epoch(), before.epoch());
}

TEST_F(Records, ACopySharesItsPointsAndStaysAsItWas) {
    fly(0, 9, {0});
    const TrackRecord copy = ledger.records()[0];
    EXPECT_EQ(copy.points().data(), ledger.records()[0].points().data());
    ledger.jump();
    fly(0, 200, {0});
    expect_record(0, 1, 0, 200, 0);
    EXPECT_EQ(copy.points().size(), 10U);
    EXPECT_EQ(copy.points().back().position.x, 9);
}

TEST_F(Records, PastTheLimitsEndedTracksGoFirstAndThenOldPoints) {
    ledger = TrackLedger(TrackLedger::Limits{.tracks = 2, .points = 100});
    fly(0, 9, {0});
    ledger.settle({.ended = {1}});
    fly(10, 19, {0});
    ledger.settle({.ended = {2}});
    EXPECT_FALSE(ledger.is_trimmed());
    fly(20, 29, {0});
    ledger.settle({.ended = {3}});
    expect_record(0, 2, 10, 19, 0);
    fly(30, 140, {0});
    EXPECT_EQ(ledger.records().size(), 1U);
    expect_record(0, 4, 80, 140, 0);
    EXPECT_TRUE(ledger.is_trimmed());
}

}  // namespace
}  // namespace vs::test
