// Live cameras that move.
#include <fmt/format.h>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "core/geometry/turns.hpp"
#include "engine/load_scene.hpp"
#include "tests/calibrate/sky.hpp"
#include "tests/live/simulated_site.hpp"

namespace vs::test {
namespace {

using LiveRig = SimulatedSite;

TEST_F(LiveRig, FollowsCreepAndTellsOfIt) {
    const Sky sky({.cameras = 4,
                   .seconds = 10,
                   .aim_error_deg = 0,
                   .clock_error_s = 0,
                   .noise_px = 0,
                   .speed = 1.3,

                   .shrink = 2,
                   .creep_deg = 0.6},
                  1);
    const Path scene = sky.write(scratch.path());
    Words sources;
    for (const std::string& name : sky.names) {
        scratch.ffmpeg(fmt::format("-i {0}.y4m {1} {0}.mp4", name, h264));
        cameras[name].clip = scratch / (name + ".mp4");
        sources.push_back(fmt::format("camera.{}.source={}", name, address(name)));
    }
    Engine engine(load_scene(scene, sources), *backend, options());
    play_until(engine, 9.5);

    const Moment& last = *engine.moment();
    ASSERT_TRUE(last.rig_changes);
    EXPECT_EQ(last.rig_changes->back().kind, RigChange::Kind::creep);
    for (std::size_t camera = 0; camera < sky.names.size(); ++camera) {
        const glm::dvec3 turn = turn_between(sky.given[camera].camera.pose, last.rig.cameras[camera].pose);
        EXPECT_NEAR(glm::degrees(glm::length(turn)), 0.57, 0.2) << camera;
    }
    const Score result = score(parse_paths(sky.reference), paths, 2, 7, 9);
    EXPECT_TRUE(result.recall >= 0.9 && result.precision >= 0.95 && result.median_error_m <= 0.8) << result;
}

TEST_F(LiveRig, MendsAWrongStartButNotByTwoCamerasOfFour) {
    const SkyPlan plan{.cameras = 4, .targets = 4, .seconds = 12, .aim_error_deg = 2, .clock_error_s = 0, .speed = 2};
    const Sky sky(plan, 1);
    const Path scene = sky.write_points(scratch.path());
    Words overrides{fmt::format("camera.{}.time_offset=0.5", sky.names[1])};
    const auto is_mended = [&] {
        Engine engine(load_scene(scene, overrides), *backend,
                      {.needs_volume = false, .mends_start = true, .is_vetted = true});
        while (engine.step()) {
        }
        return engine.moment()->rig_changes && !engine.moment()->rig_changes->empty();
    };
    EXPECT_TRUE(is_mended());
    for (const unsigned camera : {2, 3}) {
        const Path other = scratch / std::to_string(camera);
        create_directories(other);
        std::ignore = Sky(plan, 1 + 10 * camera).write_points(other);
        overrides.push_back(fmt::format("camera.{0}.source={1}/{0}.csv", sky.names[camera], camera));
    }
    EXPECT_FALSE(is_mended());
}

TEST_F(LiveRig, AMendedStartStaysInTheErrorUntilThreeCamerasAgree) {
    const Sky sky({.cameras = 3, .targets = 4, .seconds = 14, .aim_error_deg = 3, .clock_error_s = 0, .speed = 2}, 1);
    Engine engine(load_scene(sky.write_points(scratch.path())), *backend,
                  {.needs_volume = false, .mends_start = true, .is_vetted = true});
    std::vector<double> errors_m;
    while (const MomentPtr moment = engine.step()) {
        for (const TrackState& track : moment->tracks) {
            if (track.is_reported() && track.point.cameras.count() == 3) errors_m.push_back(track.point.error_m);
        }
    }
    ASSERT_FALSE(errors_m.empty());
    // Three degrees are 14 m at the targets.
    EXPECT_GT(errors_m.front(), 3);
    EXPECT_LT(errors_m.back(), 1);
}

}  // namespace
}  // namespace vs::test
