// The whole program, with default settings, on outdoor sites that another program simulates.
#include <cmath>

#include <gtest/gtest.h>

#include "core/base/files.hpp"
#include "tests/accuracy/score.hpp"
#include "tests/support/places.hpp"
#include "tests/support/process.hpp"
#include "tests/support/scratch.hpp"

namespace vs::test {
namespace {

class Site : public testing::Test {
protected:
    void SetUp() override {
        simulator_ = recorded_data("../tools/make-site");
        if (!simulator_) GTEST_SKIP() << "needs VOXELSCOPE_DATA, with tools/make-site beside it";
    }
    void film(const std::string& preset, const std::string& seconds) {
        const Outcome made =
            Process({simulator_.value_or(""), preset, scratch.path(), "--seed", "21", "--seconds", seconds}).finish();
        ASSERT_EQ(made.status, 0) << made;
    }
    /// The volume has no part in the tracks, and a coarse one saves time.
    Paths track(const Path& scene, const Words& options = {}) {
        Words words{"process", scene, "--tracks", scratch / "t.csv", "--set", "volume.voxel=10"};
        words.insert(words.end(), options.begin(), options.end());
        const Outcome outcome = run_voxelscope(words);
        EXPECT_EQ(outcome.status, 0) << outcome;
        return parse_paths(text_of("t.csv"));
    }
    Score score_of(const Paths& tracks) { return score(parse_paths(text_of("reference.csv")), tracks, 1, 1); }
    std::string text_of(const char* name) { return read_file(scratch / name, 1U << 28U); }

    Scratch scratch;

private:
    std::optional<Path> simulator_;
};

struct Goal {
    const char *preset, *seconds;
    double recall, precision;
    int switches;
};

std::ostream& operator<<(std::ostream& stream, const Goal& goal) {
    return stream << goal.preset;
}

class Weathered : public Site, public testing::WithParamInterface<Goal> {};

INSTANTIATE_TEST_SUITE_P(Site, Weathered,
                         testing::Values(Goal{"snow", "5", 0.95, 0.97, 4}, Goal{"pair", "10", 0.95, 0.97, 4},
                                         Goal{"passing", "8", 0.92, 0.98, 4}, Goal{"cheap", "10", 0.95, 0.95, 4},
                                         Goal{"pillars", "15", 0.9, 0.97, 6}, Goal{"roof", "6", 0.95, 0.97, 0},
                                         Goal{"flock", "5", 0.8, 0.95, 200}),
                         [](const auto& instance) { return instance.param.preset; });

TEST_P(Weathered, TracksItsFlightsWithAnHonestError) {
    const Goal& goal = GetParam();
    film(goal.preset, goal.seconds);
    const Score found = score_of(track(scratch / "scene.toml"));
    EXPECT_TRUE(found.recall >= goal.recall && found.precision >= goal.precision && found.switches <= goal.switches)
        << found;
    EXPECT_TRUE(found.error_ratio > 0.4 && found.error_ratio < 1.6) << found;
}

TEST_F(Site, SnowAndInsectsAloneGiveNoTrack) {
    for (const char* preset : {"snow-empty", "pair-empty"}) {
        film(preset, "5");
        EXPECT_EQ(track(scratch / "scene.toml").size(), 0U) << preset;
    }
}

TEST_F(Site, BirdsAreMeasuredAndTheirObservationsTrackAsWellAsTheVideos) {
    film("birds", "6");
    const Paths tracks =
        track(scratch / "scene.toml", {"--summary", scratch / "s.csv", "--observations", scratch / "seen"});
    const Score found = score_of(tracks);
    EXPECT_TRUE(found.recall >= 0.99 && found.precision >= 0.99 && found.error_ratio > 0.4 && found.error_ratio < 1.6)
        << found;

    const Paths reference = parse_paths(text_of("reference.csv"));
    const std::map<long, double> true_spans = column_by_id(text_of("reference.csv"), "span");
    const std::map<long, double> spans = column_by_id(text_of("s.csv"), "span");
    const std::map<long, double> beats = column_by_id(text_of("s.csv"), "wingbeat");
    std::vector<double> span_errors;
    std::vector<double> beat_errors;
    for (const auto& [bird, span_m] : true_spans) {
        for (const auto& [id, rows] : tracks) {
            if (span_m < 0.6 || score({{bird, reference.at(bird)}}, {{id, rows}}, 1, 1).recall < 0.9) continue;
            span_errors.push_back(std::abs(spans.at(id) / span_m - 1));
            beat_errors.push_back(std::abs(beats.at(id) * std::sqrt(span_m) / 3.2 - 1));
        }
    }
    ASSERT_GE(span_errors.size(), 5U);
    EXPECT_LT(median(span_errors), 0.25);
    EXPECT_LT(median(beat_errors), 0.1);

    const Score again = score_of(track(scratch / "seen/scene.toml"));
    EXPECT_NEAR(again.recall, found.recall, 0.002);
    EXPECT_NEAR(again.precision, found.precision, 0.002);
    EXPECT_NEAR(again.median_error_m, found.median_error_m, 0.002);
}

}  // namespace
}  // namespace vs::test
