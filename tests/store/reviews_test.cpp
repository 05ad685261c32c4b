#include "store/reviews.hpp"

#include <random>

#include <fmt/format.h>

#include "tests/store/flights.hpp"

namespace vs::test {
namespace {

class Review : public WithStore {
protected:
    std::string contents() {
        std::string text;
        store.for_each_track({}, [&](const StoredTrack& track) {
            const int id = track.summary.id;
            text += fmt::format("{}: {:.1f}-{:.1f} {} {} {} {} {} {} {}/{}/{}\n", id, track.summary.start_s,
                                track.summary.end_s, track.summary.points, store.points(id).size(),
                                store.crops(id).size(), store.sightings(id).size(), store.events(id).size(),
                                track.summary.length_m, name_of(track.verdict), track.label, track.note);
        });
        return text;
    }
    StoredTrack track(int id) { return store.track(id).value(); }

    Reviews reviews{store};
};

TEST_F(Review, AnySeriesOfStepsIsUndoneAndRedoneStateByState) {
    writer->write(setup_with({{"rotor", {0, 0, 30}, 8}}));
    analyse({{1, 0, 18, 0}, {2, 22, 40, 0}, {3, 50, 90, 4}, {4, 10, 60, 9}});
    writer.reset();
    std::mt19937 random(1);
    std::vector<std::string> states;
    while (states.size() < 80) {
        const std::vector<int> ids = store.find({});
        const int id = ids[random() % ids.size()];
        const std::string before = contents();
        const std::string fault = error_of([&] {
            const auto kind = random() % 7;
            if (kind == 0) reviews.judge(id, static_cast<Judgement>(random() % 3));
            if (kind == 1) reviews.label(id, fmt::format("'); DROP TABLE track; --{}", random()));
            if (kind == 2) reviews.annotate(id, std::to_string(random()));
            if (kind == 3 || kind == 4) reviews.join(id, ids[random() % ids.size()]);
            if (kind > 4) reviews.split(id, 0.05 * static_cast<double>(random() % 180));
        });
        if (fault == "no error") states.push_back(before);
        if (fault != "no error") {
            ASSERT_EQ(contents(), before) << fault;
        }
        ASSERT_EQ(store.counts().points, 19 + 19 + 41 + 51);
    }
    states.push_back(contents());
    for (std::size_t at = states.size() - 1; at-- > 0;) {
        ASSERT_NE(reviews.undoable(), "");
        ASSERT_NE(reviews.undo(), 0);
        ASSERT_EQ(contents(), states[at]);
    }
    EXPECT_EQ(reviews.undo(), 0);
    EXPECT_EQ(reviews.waiting(), 0);
    for (const std::string& state : std::span(states).subspan(1)) {
        ASSERT_NE(reviews.redoable(), "");
        ASSERT_NE(reviews.redo(), 0);
        ASSERT_EQ(contents(), state);
    }
    EXPECT_EQ(reviews.redoable(), "");
}

TEST_F(Review, AStepThatWasUndoneStaysSoInANewAnalysisAndCanBeRedoneUntilAnotherIsMade) {
    analyse({{1, 0, 20, 0}, {2, 0, 20, 10}, {3, 0, 20, 20}});
    for (const int id : {1, 2, 3}) reviews.judge(id, Judgement::rejected);
    while (reviews.undo() != 0) continue;
    analyse({{1, 0, 20, 20}, {2, 0, 20, 10.1}});
    EXPECT_EQ(store.counts().rejected, 0);
    EXPECT_EQ(reviews.redoable(), "rejecting a track");
    EXPECT_EQ(reviews.redo(), 0);
    EXPECT_EQ(reviews.redo(), 2);
    reviews.label(2, "moth");
    EXPECT_EQ(reviews.redoable(), "");
    EXPECT_EQ(store.find({.verdict = Judgement::rejected}), std::vector{2});
}

TEST_F(Review, UndoingAStepThatWasMadeDuringAnAnalysisKeepsThoseThatCameBackAtItsEnd) {
    analyse({{1, 0, 20, 0}});
    reviews.judge(1, Judgement::rejected);
    writer->begin({.footage = {"a"}, .expected_end_s = 10, .period_s = 0.1});
    Batch batch = batch_of({{1, 0, 20, 0}});
    batch.add({0, 10, 2, 0, true});
    writer->write(batch);
    reviews.label(1, "moth");
    writer->finish(10);
    reviews.undo();
    EXPECT_EQ(track(1).label, "");
    EXPECT_EQ(track(1).verdict, Judgement::rejected);
}

TEST_F(Review, AVerdictThatWasOverruledDoesNotComeBackAlone) {
    analyse({{1, 40, 44, 0}});
    reviews.judge(1, Judgement::kept);
    reviews.judge(1, Judgement::rejected);
    analyse({{1, 0, 90, 0}});
    EXPECT_EQ(track(1).verdict, Judgement::none);
}

TEST_F(Review, ATrackThatIsJoinedOrSplitWhileItGrowsGoesOnInItsLastPart) {
    writer->begin_live();
    writer->write(batch_of({{1, 0, 9}, {2, 20, 29}}));
    reviews.label(2, "bat");
    EXPECT_EQ(reviews.join(2, 1), 1);
    writer->write(batch_of({{2, 30, 39}}));
    EXPECT_EQ(contents(), "1: 0.0-3.9 30 30 30 30 0 39 /bat/\n");
    const int later = reviews.split(1, 2.5);
    EXPECT_EQ(reviews.undoable(), "splitting track 1");
    writer->write(batch_of({{2, 40, 49}, {3, 40, 49, 5}}));
    EXPECT_EQ(store.find({}), (std::vector{1, 3, later}));
    EXPECT_EQ(track(1).summary.points, 15);
    EXPECT_EQ(track(later).summary.points, 25);
    EXPECT_EQ(track(later).label, "bat");
    EXPECT_EQ(writer->last_id(), 3);
    reviews.undo();
    reviews.undo();
    writer->write(batch_of({{2, 50, 50}}));
    EXPECT_EQ(track(1).summary.points, 10);
    EXPECT_EQ(track(2).summary.points, 31);
}

TEST_F(Review, StepsFindTheirTracksInANewAnalysisAndWaitForThoseThatAreGone) {
    analyse({{1, 0, 18, 0}, {2, 22, 40, 0}, {3, 10, 90, 10}, {4, 30, 50, 20}, {5, 60, 63, 30}, {6, 0, 80, 40}});
    reviews.join(1, 2);
    reviews.label(1, "bat");
    reviews.judge(reviews.split(3, 5), Judgement::rejected);
    reviews.judge(4, Judgement::rejected);
    reviews.judge(5, Judgement::rejected);
    reviews.annotate(6, "two pieces");

    // Other ids and ends. The fourth is gone, but has a neighbour. The fifth is part of a long track.
    analyse({{1, 8, 88, 10.2},
             {2, 1, 17, 0.1},
             {3, 21, 42, 0.1},
             {4, 30, 50, 24},
             {5, 0, 99, 30},
             {6, 0, 30, 40},
             {7, 45, 80, 40}});
    EXPECT_EQ(store.find({.label = "bat"}), std::vector{2});
    EXPECT_EQ(track(2).summary.points, 17 + 22);
    EXPECT_EQ(store.find({.verdict = Judgement::rejected}), std::vector{8});
    EXPECT_NEAR(track(8).summary.start_s, 5, 1e-9);
    EXPECT_EQ(track(6).note + track(7).note, "two piecestwo pieces");
    EXPECT_EQ(reviews.waiting(), 2);
    reviews.undo();
    EXPECT_EQ(track(6).note + track(7).note, "");

    analyse({{1, 30, 50, 20}});
    EXPECT_EQ(track(1).verdict, Judgement::rejected);
}

}  // namespace
}  // namespace vs::test
