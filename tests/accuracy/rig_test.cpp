// Rigs that are unsurveyed, wrong or moving, through the commands, as a user would meet them.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <glm/geometric.hpp>

#include "engine/load_scene.hpp"
#include "tests/accuracy/score.hpp"
#include "tests/calibrate/sky.hpp"
#include "tests/support/places.hpp"
#include "tests/support/process.hpp"
#include "tests/support/scratch.hpp"

namespace vs::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

/// Its pixels are a third of a metre wide at the targets.
SkyPlan surveyed(int cameras, double seconds) {
    return {.cameras = cameras, .seconds = seconds, .aim_error_deg = 0, .clock_error_s = 0};
}

class Rigs : public testing::Test {
protected:
    void film(const SkyPlan& plan, unsigned seed = 1) {
        sky.emplace(plan, seed);
        scene = sky->write_points(folder.path());
    }
    Outcome refine(const Words& options = {}) {
        Words words{"refine", scene, "-o", scene};
        words.insert(words.end(), options.begin(), options.end());
        return run_voxelscope(words);
    }
    Outcome process(const Words& options = {}) {
        Words words{"process", scene, "--tracks", folder / "t.csv"};
        words.insert(words.end(), options.begin(), options.end());
        return run_voxelscope(words);
    }
    [[nodiscard]] Score scored(double skip_s = 1, double gate_m = 0) const {
        Paths reference = parse_paths(sky->reference);
        for (auto& [id, rows] : reference) {
            for (Row& row : rows) row.gate_m = gate_m > 0 ? std::copysign(gate_m, row.gate_m) : row.gate_m;
        }
        return score(reference, parse_paths(folder.get("t.csv")), 0, skip_s, sky->films[0].end_s - 1);
    }
    void expect_tracks(double error_m, double skip_s = 1) const {
        const Score tracks = scored(skip_s);
        EXPECT_TRUE(tracks.recall > 0.95 && tracks.precision > 0.98 && tracks.median_error_m < error_m) << tracks;
        EXPECT_LT(tracks.error_ratio, 2) << tracks;
    }

    Scratch folder;
    std::optional<Sky> sky;
    Path scene;
};

TEST_F(Rigs, OneThatStandsStillGivesTheSameBytesFollowedOrNot) {
    film(surveyed(4, 20));
    const Outcome followed = process();
    EXPECT_THAT(followed.err, Not(HasSubstr("warning")));
    const std::string tracks = folder.get("t.csv");
    ASSERT_EQ(process({"--set", "rig.follow=false"}).status, 0);
    EXPECT_TRUE(folder.get("t.csv") == tracks);
    expect_tracks(0.05);
}

TEST_F(Rigs, SwayIsFollowedAndTold) {
    SkyPlan plan = surveyed(4, 12);
    plan.sway_deg = 0.3;
    film(plan);
    EXPECT_THAT(process().err, ContainsRegex("\"cam3\": at [0-3]\\.. s: it sways by about 0\\.[123]. degrees"));
    expect_tracks(0.25);
    const double followed_m = scored().median_error_m;
    process({"--set", "rig.follow=false"});
    EXPECT_GT(scored().median_error_m, 2 * followed_m);
}

TEST_F(Rigs, CreepIsFollowedAndCanBeSaved) {
    SkyPlan plan = surveyed(4, 40);
    plan.creep_deg = 0.8;
    film(plan);
    EXPECT_THAT(process({"--save-rig", folder / "after.toml"}).err, HasSubstr("creep has moved its aim by"));
    expect_tracks(0.3);
    // Against where the cameras began.
    EXPECT_NEAR(sky->errors_of(load_scene(folder / "after.toml")).aim_deg, 0.8, 0.1);
}

TEST_F(Rigs, ALargeOneIsFollowedInGroups) {
    for (const bool sways : {true, false}) {
        SkyPlan plan = surveyed(40, 12);
        (sways ? plan.sway_deg : plan.creep_deg) = 0.3;
        plan.bumped = sways ? -1 : 27;
        plan.bump_deg = 0.25;
        film(plan);
        EXPECT_THAT(process().err, ContainsRegex(sways ? "\"cam27\": at [0-3]\\.. s: it sways by about 0\\.[123]"
                                                       : "\"cam27\": at [56]\\.. s: it was knocked"));
        expect_tracks(0.05);
        const double followed_m = scored().median_error_m;
        process({"--set", "rig.follow=false"});
        EXPECT_GT(scored().median_error_m, 2 * followed_m);
    }
}

TEST_F(Rigs, AKnockIsFoundAndTimedWithOrWithoutASpareCamera) {
    for (const int cameras : {2, 3, 4}) {
        for (const double degrees : {0.25, 3.0}) {
            // Of a small turn, two cameras show next to nothing.
            if (cameras == 2 && degrees < 1) continue;
            SCOPED_TRACE(fmt::format("{} cameras, {} degrees", cameras, degrees));
            SkyPlan plan = surveyed(cameras, 30);
            plan.bumped = 1;
            plan.bump_deg = degrees;
            film(plan);
            const Outcome outcome = process();
            EXPECT_THAT(outcome.err, ContainsRegex("at 1(4\\.[5-9]|5\\.[0-4]) s: it was knocked"));
            EXPECT_GT(scored(19.5).recall, 0.9);
            // Two cameras cannot tell how much of a turn about the line between them is whose.
            if (cameras == 2) continue;
            EXPECT_THAT(outcome.err, Not(ContainsRegex("\"cam[023]\": at")));
            expect_tracks(0.3, 23);
        }
    }
}

TEST_F(Rigs, SlippedFramesAreMadeUpFor) {
    for (const int frames : {2, -3, 20}) {
        SCOPED_TRACE(frames);
        SkyPlan plan = surveyed(3, 30);
        plan.slipped = 2;
        plan.slip_frames = frames;
        film(plan);
        EXPECT_THAT(process({"--save-rig", folder / "after.toml"}).err,
                    ContainsRegex("\"cam2\": at 1[45]\\.. s: its clock slipped by"));
        expect_tracks(0.2, 23);
        const Scene after = load_scene(folder / "after.toml");
        EXPECT_NEAR(after.cameras[2].time_offset_s - after.cameras[0].time_offset_s, frames / 30.0, 0.006);
    }
}

TEST_F(Rigs, ASlipOfTheCameraThatLeadsMovesNeitherTheOthersNorTheScenesTime) {
    for (const int frames : {15, -15}) {
        SCOPED_TRACE(frames);
        SkyPlan plan = surveyed(4, 30);
        plan.slipped = 0;
        plan.slip_frames = frames;
        film(plan);
        const Outcome outcome = process();
        EXPECT_THAT(outcome.err, ContainsRegex("\"cam0\": at 1[45]\\.. s: its clock slipped by"));
        EXPECT_THAT(outcome.err, Not(ContainsRegex("\"cam[123]\": at")));
        expect_tracks(0.2, 23);
    }
}

TEST_F(Rigs, ARigThatIsOffAtTheStartIsCorrectedThoughOneCameraIsIdleAndOneIsKnockedLater) {
    SkyPlan plan = surveyed(5, 40);
    plan.aim_error_deg = 4;
    plan.bumped = 1;
    film(plan);
    folder.put("cam4.csv", "frame,time,u,v\n0,0,,\n1199,39.96667,,\n");
    const Outcome outcome = process();
    EXPECT_THAT(outcome.err, HasSubstr("so this run corrects them"));
    EXPECT_THAT(outcome.err, ContainsRegex("\"cam1\": at (19|20)\\.. s: it was knocked"));
    expect_tracks(0.1);
}

TEST_F(Rigs, ClocksThatDriftApartAreFollowedOverManyFrames) {
    SkyPlan plan = surveyed(4, 400);
    plan.targets = 4;
    plan.clock_drift = 1e-3;
    film(plan);
    ASSERT_GT(sky->errors_of(sky->given).drift * 400, 0.2);
    ASSERT_EQ(process().status, 0);
    expect_tracks(0.15, 350);
}

TEST_F(Rigs, ProcessCorrectsARigThatDisagreesBeforeItGivesATrack) {
    SkyPlan plan = surveyed(4, 14);
    plan.aim_error_deg = 2;
    plan.clock_error_s = 0.3;
    film(plan);
    EXPECT_THAT(process().err, HasSubstr("so this run corrects them"));
    expect_tracks(0.06);
    const Outcome piped = run_voxelscope({"process", scene, "--tracks", "-"});
    EXPECT_EQ(piped.out.rfind("time,"), 0);
    folder.put("t.csv", piped.out);
    expect_tracks(0.06);
}

TEST_F(Rigs, ProcessFindsACameraThatStandsFurtherAlongItsLineOfSight) {
    sky.emplace(surveyed(4, 14), 1);
    Pose& pose = sky->given[2].camera.pose;
    pose.position += 30.0 * pose.axis(2);
    scene = sky->write_points(folder.path());
    EXPECT_THAT(process().err, ContainsRegex("cam2: .*moved (29|30)\\."));
    expect_tracks(0.06);
}

TEST_F(Rigs, ProcessRefusesARigThatItCannotCorrectAndWritesNothing) {
    SkyPlan plan = surveyed(2, 14);
    plan.mirrored = 1;
    film(plan);
    const Outcome outcome = process();
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, ContainsRegex("error: .*camera \"cam.\".*mirrored.*voxelscope refine"));
    EXPECT_FALSE(exists(folder / "t.csv"));
}

TEST_F(Rigs, ACameraWithAnothersSourceIsNamedAndNotMovedThere) {
    film(surveyed(4, 14));
    folder.put("cam1.csv", folder.get("cam2.csv"));
    const Outcome outcome = process();
    EXPECT_THAT(outcome.err, HasSubstr(R"("cam1": it shows the same pictures as camera "cam2")"));
    EXPECT_THAT(outcome.err, Not(HasSubstr("corrects")));
    expect_tracks(0.06);
    EXPECT_THAT(refine().err, ContainsRegex(R"(error: .*cameras "cam1" and "cam2" show the same pictures)"));
}

TEST_F(Rigs, NeitherAnEmptySkyNorOneBadCameraOfManyEndsARun) {
    SkyPlan empty = surveyed(3, 14);
    empty.targets = 0;
    empty.insects = 30;
    film(empty);
    EXPECT_EQ(process().status, 0);
    SkyPlan plan = surveyed(5, 14);
    plan.mirrored = 1;
    film(plan);
    EXPECT_THAT(process().err, HasSubstr("mirrored"));
    expect_tracks(0.06);
}

TEST_F(Rigs, AfterRefineTheErrorIncludesWhatGuessedPositionsLeaveOpenAndStaysSo) {
    std::vector<double> ratios;
    for (unsigned seed = 1; seed <= 5; ++seed) {
        film({.cameras = 5, .targets = 2, .seconds = 20, .aim_error_deg = 6, .position_error_m = 2}, seed);
        ASSERT_EQ(refine().status, 0);
        ASSERT_EQ(process().status, 0);
        ratios.push_back(scored(1, 10).error_ratio);
    }
    EXPECT_NEAR(std::log(median(ratios)), 0, std::log(2));
    const std::string once = folder.get("scene.toml");
    EXPECT_THAT(refine().err, HasSubstr("nothing is changed"));
    EXPECT_EQ(folder.get("scene.toml"), once);
}

TEST_F(Rigs, ShuttersRollSidewaysInPortrait) {
    SkyPlan plan = surveyed(4, 14);
    plan.readout_s = 0.033;
    plan.speed = 4;
    sky.emplace(plan, 1);
    for (std::size_t index = 0; index < 4; ++index) {
        // A quarter clockwise, which takes the first row to the right.
        auto& [pose, lens] = sky->given[index].camera;
        pose.camera_from_world = glm::dmat3(0, 1, 0, -1, 0, 0, 0, 0, 1) * pose.camera_from_world;
        std::swap(lens.size.x, lens.size.y);
        std::swap(lens.centre.x, lens.centre.y);
        for (std::vector<Observation>& frame : sky->spots[index]) {
            for (Observation& spot : frame) spot.pixel = {539 - spot.pixel.y, spot.pixel.x};
        }
    }
    scene = sky->write_points(folder.path());
    ASSERT_EQ(process().status, 0);
    const double unrefined_m = scored().median_error_m;
    ASSERT_EQ(refine().status, 0);
    const Scene refined = load_scene(scene);
    for (std::size_t index = 0; const SceneCamera& camera : refined.cameras)
        EXPECT_NEAR(camera.readout_s, -sky->truth[index++].readout_s, 0.005);
    ASSERT_EQ(process().status, 0);
    EXPECT_LT(scored().median_error_m, unrefined_m / 1.5);
}

TEST_F(Rigs, CamerasWithOnlySourcesGetAShapeAndThenAScale) {
    film({.cameras = 3, .targets = 3, .seconds = 25, .clock_error_s = 4, .has_positions = false, .has_aims = false});
    EXPECT_THAT(process().err, ContainsRegex("error: .*camera \"cam0\": it is not placed; let `voxelscope refine`"));
    EXPECT_THAT(refine().err, HasSubstr("The scale and north are unknown"));
    EXPECT_THAT(folder.get("scene.toml"), HasSubstr("scale_known = false"));
    const Outcome shapeless = process();
    EXPECT_EQ(shapeless.status, 0);
    EXPECT_THAT(shapeless.err, HasSubstr("the scale and north are unknown"));

    const auto true_m = [&](std::size_t a, std::size_t b) {
        return glm::distance(sky->truth[a].camera.pose.position, sky->truth[b].camera.pose.position);
    };
    EXPECT_EQ(refine({"--distance", "cam0,cam1"}).status, 2);
    EXPECT_THAT(refine({"--distance", "cam0,nobody,3"}).err, HasSubstr("there is no camera \"nobody\""));
    ASSERT_EQ(refine({"--distance", fmt::format("cam0,cam1,{}", true_m(0, 1))}).status, 0);
    const Scene scaled = load_scene(scene);
    EXPECT_TRUE(scaled.rig.knows_scale && !scaled.rig.knows_north);
    EXPECT_NEAR(glm::distance(scaled.cameras[1].pose.position, scaled.cameras[2].pose.position), true_m(1, 2), 0.5);
    EXPECT_THAT(process().err, HasSubstr(": north is unknown"));
}

TEST_F(Rigs, ThreeLandmarksInTwoCamerasAnchorAWholeRig) {
    film({.cameras = 3, .targets = 3, .seconds = 25, .has_positions = false, .has_aims = false});
    ASSERT_EQ(refine().status, 0);
    std::string table = "camera,u,v,x,y,z\n";
    for (const glm::dvec3 at : {glm::dvec3(-50, 10, 70), glm::dvec3(40, 50, 90), glm::dvec3(10, -50, 130)}) {
        EXPECT_EQ(refine({"--landmarks", folder.put("marks.csv", table)}).status, 1);
        for (const std::size_t camera : {0, 2}) {
            const glm::vec2 pixel = sky->truth[camera].camera.project(at).value();
            table += fmt::format("cam{},{},{},{},{},{}\n", camera, pixel.x, pixel.y, at.x, at.y, at.z);
        }
    }
    ASSERT_EQ(refine({"--landmarks", folder.put("marks.csv", table)}).status, 0);
    EXPECT_LT(sky->errors_of(load_scene(scene)).position_m, 1);
    EXPECT_THAT(process().err, Not(HasSubstr("unknown")));
    expect_tracks(0.1);
}

TEST_F(Rigs, RealDronesAreTrackedFromScenesWithoutAimsOrClocks) {
    const std::optional<Path> labels = recorded_data("labels");
    if (!labels) GTEST_SKIP() << "needs VOXELSCOPE_DATA";
    for (const auto& [name, error_m] : {std::pair{"drone-1", 0.045}, std::pair{"drone-3", 0.14}}) {
        scene = folder / "drone.toml";
        ASSERT_EQ(run_voxelscope({"refine", *labels / name / "scene.toml", "-o", scene}).status, 0);
        EXPECT_THAT(process().err, Not(ContainsRegex("knocked|bumped|nothing that it sees")));
        const Paths reference = parse_paths(read_file(*labels / name / "reference.csv", 1U << 24U));
        const Score tracks = score(reference, aligned(reference, parse_paths(folder.get("t.csv"))), 2, 1);
        EXPECT_TRUE(tracks.recall >= 0.95 && tracks.precision >= 0.97 && tracks.mean_error_m <= error_m)
            << name << ": " << tracks << ", mean error " << tracks.mean_error_m;
    }
}

}  // namespace
}  // namespace vs::test
