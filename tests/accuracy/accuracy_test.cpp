// The whole program, with default settings, on real recordings and on skies that another program simulates.
#include <cstring>

#include <glm/geometric.hpp>

#include "core/base/files.hpp"
#include "core/settings.hpp"
#include "engine/load_scene.hpp"
#include "scene/scene.hpp"
#include "tests/accuracy/score.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/places.hpp"
#include "tests/support/process.hpp"
#include "tests/support/scratch.hpp"

namespace vs::test {
namespace {

struct Results {
    Paths reference, detections, tracks;
};

Paths read_paths(const Path& file) {
    return parse_paths(read_file(file, 1U << 28U));
}

Results process(const Path& folder, const Words& options) {
    const Scratch scratch;
    Words words{"process", folder / "scene.toml", "--detections", scratch / "d.csv", "--tracks", scratch / "t.csv"};
    words.insert(words.end(), options.begin(), options.end());
    const Outcome outcome = run_voxelscope(words);
    EXPECT_EQ(outcome.status, 0) << outcome;
    return {read_paths(folder / "reference.csv"), read_paths(scratch / "d.csv"), read_paths(scratch / "t.csv")};
}

TEST(Score, CountsMissesGhostsAndSwitches) {
    const Paths reference = parse_paths("time,id,x,y,z\n0,0,0,0,0\n0.1,0,1,0,0\n0.2,0,2,0,0\n0.3,0,3,0,0\n");
    const Paths found = parse_paths(
        "time,id,x,y,z,error\n0,1,0,0.1,0,0.2\n0.1,1,1,0.1,0,0.2\n0.2,2,2,0.1,0,0.2\n0,3,9,9,9,1\n0.2,3,9,9,9,1\n");
    const Score result = score(reference, found, 0.5, 0);
    EXPECT_DOUBLE_EQ(result.recall, 0.75);
    EXPECT_DOUBLE_EQ(result.precision, 0.5);
    EXPECT_DOUBLE_EQ(result.median_error_m, 0.1);
    EXPECT_DOUBLE_EQ(result.error_ratio, 0.5);
    EXPECT_EQ(result.switches, 1);
}

class Footage : public OnEachBackend {
protected:
    void SetUp() override {
        const std::optional<Path> found = recorded_data("footage");
        if (!found) GTEST_SKIP() << "needs VOXELSCOPE_DATA";
        folder = *found;
        OnEachBackend::SetUp();
    }
    Path folder;
};
VS_ON_EACH_BACKEND(Footage);

TEST_P(Footage, TracksTheBatAndNotTheBlades) {
    const Results results = process(folder / "bats", {"--backend", GetParam()});
    EXPECT_GE(score(results.reference, results.detections, 2, 0.5).recall, 0.9);
    EXPECT_LE(results.detections.size(), 15 * 70);
    const Score tracks = score(results.reference, results.tracks, 2, 0.5);
    EXPECT_TRUE(tracks.recall >= 0.9 && tracks.precision >= 0.8 && tracks.median_error_m <= 0.3) << tracks;
    EXPECT_LE(results.tracks.size(), 3);
}

TEST_P(Footage, TracksADimBatAndOneThatBladesSweepOver) {
    const Results results = process(folder / "bats-two", {"--backend", GetParam()});
    const Score tracks = score(results.reference, results.tracks, 2, 0.5);
    EXPECT_TRUE(tracks.recall >= 0.9 && tracks.precision >= 0.9) << tracks;
    EXPECT_LE(results.tracks.size(), 3);
}

TEST_P(Footage, TracksBatsInACaveFromTheirLabels) {
    const Results results = process(folder / "../labels/cave", {"--backend", GetParam()});
    const Score tracks = score(results.reference, results.tracks, 0.3, 0);
    EXPECT_TRUE(tracks.recall >= 0.9 && tracks.precision >= 0.95) << tracks;
}

TEST_P(Footage, TracksTheShuttleAmongThePlayers) {
    const Results results = process(folder / "shuttle", {"--backend", GetParam()});
    EXPECT_GE(score(results.reference, results.detections, 0.3, 0).recall, 0.8);
    EXPECT_LE(results.detections.size(), 50 * 759);
    const Score tracks = score(results.reference, results.tracks, 0.3, 0);
    EXPECT_TRUE(tracks.recall >= 0.95 && tracks.precision >= 0.9 && tracks.median_error_m <= 0.05) << tracks;
    EXPECT_LE(results.tracks.size(), 10);
}

TEST_P(Footage, LightsVoxelsAroundThePerson) {
    const Path scene = folder / "balance/scene.toml";
    const Grid grid = load_scene(scene).settings->grid;
    const std::vector<Row> reference = read_paths(folder / "balance/reference.csv").at(0);
    std::vector<double> errors;
    for (const std::size_t frames : {10, 30, 50, 70, 90}) {
        const Outcome outcome = run_voxelscope(
            {"process", scene, "--backend", GetParam(), "--frames", std::to_string(frames), "--volume", "-"});
        ASSERT_GT(outcome.out.size(), 4 * grid.voxel_count()) << outcome.err;
        std::vector<float> values(grid.voxel_count());
        std::memcpy(values.data(), &outcome.out[outcome.out.size() - 4 * values.size()], 4 * values.size());
        glm::dvec3 sum(0);
        double lit = 0;
        for (int index = 0; index < std::ssize(values); ++index) {
            if (values[static_cast<std::size_t>(index)] == 0) continue;
            const glm::ivec3 voxel(index / grid.size.z / grid.size.y, index / grid.size.z % grid.size.y, 0);
            sum += grid.to_world(glm::dvec3(voxel) + 0.5);
            ++lit;
        }
        ASSERT_GT(lit, 0);
        errors.push_back(glm::length(glm::dvec2(sum / lit - reference.at(frames - 1).position)));
    }
    EXPECT_LE(median(errors), 0.12);
}

struct Sky {
    const char* preset;
    double recall, precision, median_error_m;
    int switches;
};

std::ostream& operator<<(std::ostream& stream, const Sky& sky) {
    return stream << sky.preset;
}

/// Skips the test if the simulator is not beside the recorded data.
std::optional<Results> process_sky(const std::string& preset, const Words& options) {
    const std::optional<Path> simulator = recorded_data("../tools/make-sky");
    if (!simulator)
        return [] { GTEST_SKIP() << "needs VOXELSCOPE_DATA, with tools/make-sky beside it"; }(), std::nullopt;
    const Scratch scratch;
    const Outcome made = Process({*simulator, preset, scratch.path(), "--seed", "11"}).finish();
    EXPECT_EQ(made.status, 0) << made;
    return process(scratch.path(), options);
}

class Simulated : public testing::TestWithParam<Sky> {};

INSTANTIATE_TEST_SUITE_P(Sky, Simulated,
                         testing::Values(Sky{"clear", 0.99, 0.99, 0.05, 0}, Sky{"field", 0.98, 0.98, 0.06, 1},
                                         Sky{"hover", 0.95, 0.95, 0.1, 0}, Sky{"swarm", 0.98, 0.98, 0.06, 3},
                                         Sky{"unsynced", 0.97, 0.97, 0.1, 0}),
                         [](const auto& instance) { return instance.param.preset; });

TEST_P(Simulated, TracksEveryFlightWithAnHonestError) {
    const Sky& sky = GetParam();
    const std::optional<Results> results = process_sky(sky.preset, {});
    if (!results) return;
    const Score tracks = score(results->reference, results->tracks, 2, 1);
    EXPECT_TRUE(tracks.recall >= sky.recall && tracks.precision >= sky.precision) << tracks;
    EXPECT_TRUE(tracks.median_error_m <= sky.median_error_m && tracks.switches <= sky.switches) << tracks;
    EXPECT_TRUE(tracks.error_ratio > 0.4 && tracks.error_ratio < 1.6) << tracks;
    if (std::string_view(sky.preset) == "unsynced") return;  // its frames fall between the reference's times
    const Score detections = score(results->reference, results->detections, 2, 1);
    EXPECT_TRUE(detections.recall >= 0.95 && detections.precision >= 0.95) << detections;
}

TEST(SimulatedClutter, GivesNoTrack) {
    const std::optional<Results> results = process_sky("empty", {});
    if (!results) return;
    EXPECT_EQ(results->tracks.size(), 0);
}

TEST(SimulatedFaintTargets, AreTrackedInFaintMode) {
    const std::optional<Results> results =
        process_sky("faint", {"--set", "projection.mode=faint", "--duration", "1.7"});
    if (!results) return;
    const Score tracks = score(results->reference, results->tracks, 2, 1, 1.65);
    EXPECT_TRUE(tracks.recall >= 0.9 && tracks.precision >= 0.95 && tracks.median_error_m <= 0.5) << tracks;
}

TEST(Demo, IsWrittenAsVideosInWhichItsFliersAreTracked) {
    const Scratch scratch;
    const Outcome written = run_voxelscope({"demo", scratch / "new folder"});
    ASSERT_EQ(written.status, 0) << written;
    const Results results = process(scratch / "new folder", {});
    const Score tracks = score(results.reference, results.tracks, 1, 1);
    EXPECT_TRUE(tracks.recall >= 0.95 && tracks.precision >= 0.95 && tracks.median_error_m <= 0.1) << tracks;
}

}  // namespace
}  // namespace vs::test
