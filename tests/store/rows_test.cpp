#include <algorithm>

#include <gmock/gmock.h>

#include "store/track_ledger.hpp"

namespace vs::test {
namespace {

using testing::ElementsAre;

/// A row's time and id.
using Key = std::pair<double, int>;
using Keys = std::vector<Key>;

Keys keys_of(std::span<const TrackPoint> rows) {
    Keys keys;
    for (const TrackPoint& row : rows) keys.emplace_back(row.time_s, row.id);
    return keys;
}

TrackState seen(std::uint64_t serial, bool is_confirmed = true) {
    return {{.cameras = CameraSet(0b11)}, serial, 0, true, is_confirmed};
}

Settled::Point final_point(std::uint64_t serial, double time_s, std::uint32_t cameras = 0b11) {
    return {serial, {.time_s = time_s, .position = {time_s, 0, 0}, .cameras = CameraSet(cameras)}};
}

class Rows : public testing::Test {
protected:
    /// Returns the tracks' ids.
    std::vector<int> add(double time_s, std::vector<TrackState> tracks) {
        for (TrackState& track : tracks) track.point.time_s = time_s;
        ledger.add(time_s, tracks, 1, [](std::uint64_t /*serial*/) { return std::vector<TrackPoint>(); });
        std::vector<int> ids(tracks.size());
        std::ranges::transform(tracks, ids.begin(), [](const TrackState& track) { return track.point.id; });
        return ids;
    }
    Keys take() {
        ledger.take_rows(rows);
        return keys_of(rows);
    }

    std::vector<TrackPoint> rows;
    TrackLedger ledger{std::nullopt};
};

TEST_F(Rows, OnlyWhatIsSettledIsGivenAndOnlyOnce) {
    add(4, {seen(9)});
    EXPECT_TRUE(take().empty());
    ledger.settle({{final_point(9, 2), final_point(9, 3)}});
    ledger.settle({{final_point(9, 4)}});
    ASSERT_THAT(take(), ElementsAre(Key(2, 1), Key(3, 1), Key(4, 1)));
    EXPECT_EQ(rows[0].position, glm::dvec3(2, 0, 0));
    EXPECT_TRUE(take().empty());
    EXPECT_TRUE(ledger.records().empty());
}

TEST_F(Rows, IdsAreInTheOrderOfConfirmationAndRowsInThatOfTime) {
    EXPECT_THAT(add(0, {seen(1, false)}), ElementsAre(0));
    EXPECT_THAT(add(1, {seen(1, false), seen(2)}), ElementsAre(0, 1));
    EXPECT_THAT(add(2, {seen(1), seen(2)}), ElementsAre(2, 1));
    ledger.settle({{final_point(1, 0), final_point(2, 1), final_point(1, 2)}});
    EXPECT_THAT(take(), ElementsAre(Key(0, 2), Key(1, 1), Key(2, 2)));
}

TEST_F(Rows, NeitherAPointThatIsTakenBackNorAnUnconfirmedTrackGivesOne) {
    add(0, {seen(1), seen(2, false)});
    ledger.settle({{final_point(1, 0), final_point(2, 0), final_point(1, 1, 0), final_point(1, 2)}});
    EXPECT_THAT(take(), ElementsAre(Key(0, 1), Key(2, 1)));
}

TEST_F(Rows, ATrackKeepsItsIdWhileItIsNotListedUntilItHasEnded) {
    add(0, {seen(1), seen(2)});
    add(1, {});
    ledger.settle({{final_point(1, 0), final_point(2, 0)}, {1}});
    EXPECT_THAT(take(), ElementsAre(Key(0, 1), Key(0, 2)));
    std::vector tracks{seen(1), seen(2)};
    ledger.identify(tracks);
    EXPECT_EQ(tracks[0].point.id, 0);
    EXPECT_THAT(add(2, {seen(2), seen(3)}), ElementsAre(2, 3));
}

TEST_F(Rows, WaitingRowsFollowTheFinalOnesAndChangeNothing) {
    add(1, {seen(1)});
    ledger.settle({{final_point(1, 0)}});
    EXPECT_THAT(keys_of(ledger.waiting_rows({{final_point(1, 1)}})), ElementsAre(Key(0, 1), Key(1, 1)));
    EXPECT_THAT(take(), ElementsAre(Key(0, 1)));
}

TEST_F(Rows, FinalRowsOutlastAJumpUnlessTheyAreDropped) {
    add(1, {seen(1)});
    ledger.settle({{final_point(1, 1)}});
    ledger.jump();
    EXPECT_THAT(take(), ElementsAre(Key(1, 1)));
    EXPECT_THAT(add(0, {seen(2)}), ElementsAre(2));
    ledger.settle({{final_point(2, 0)}});
    ledger.drop_rows();
    EXPECT_TRUE(take().empty());
}

}  // namespace
}  // namespace vs::test
