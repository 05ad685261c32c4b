// Live cameras that move.
#include <fmt/format.h>

#include "engine/load_scene.hpp"
#include "tests/calibrate/sky.hpp"
#include "tests/live/simulated_site.hpp"

namespace vs::test {
namespace {

using LiveRig = SimulatedSite;

TEST_F(LiveRig, FollowsAKnockAndTellsOfIt) {
    const Sky sky({.cameras = 4,
                   .seconds = 10,
                   .aim_error_deg = 0,
                   .clock_error_s = 0,
                   .noise_px = 0,
                   .speed = 1.3,
                   .bumped = 1,
                   .shrink = 2,
                   .bump_deg = 0.6},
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
    ASSERT_EQ(last.rig_changes->size(), 1);
    const RigChange& change = last.rig_changes->front();
    EXPECT_EQ(change.camera, 1);
    EXPECT_EQ(change.kind, RigChange::Kind::knock);
    EXPECT_NEAR(change.time_s, 5, 0.6);
    EXPECT_NEAR(change.turned_deg, 0.6, 0.15);
    const Score result = score(parse_paths(sky.reference), paths, 2, 7, 9);
    EXPECT_TRUE(result.recall >= 0.9 && result.precision >= 0.95 && result.median_error_m <= 0.3) << result;
}

}  // namespace
}  // namespace vs::test
