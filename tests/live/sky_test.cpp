// A sky that another program simulates, seen live.
#include <fmt/format.h>

#include "engine/load_scene.hpp"
#include "tests/live/simulated_site.hpp"
#include "tests/support/places.hpp"

namespace vs::test {
namespace {

using LiveSky = SimulatedSite;

TEST_F(LiveSky, IsTrackedLiveAndFromItsRecordingWithOneCameraJoiningLate) {
    const std::optional<Path> simulator = recorded_data("../tools/make-sky");
    if (!simulator) GTEST_SKIP() << "needs VOXELSCOPE_DATA, with tools/make-sky beside it";
    ASSERT_EQ(Process({*simulator, "clear", scratch / "sky", "--seed", "11"}).finish().status, 0);
    Words sources;
    for (int camera = 0; camera < 4; ++camera) {
        const std::string name = fmt::format("cam{}", camera);
        scratch.ffmpeg(fmt::format("-i sky/{0}.mp4 {1} {0}.mp4", name, h264));
        cameras[name].clip = scratch / (name + ".mp4");
        sources.push_back(fmt::format("camera.{}.source={}", name, address(name)));
    }
    cameras["cam0"].states = {{0, State::off}, {0.5, State::sending}};
    Engine engine(load_scene(scratch / "sky", sources), *backend, options());
    Recorder recorder(engine.scene(), engine.live_cameras(), {folder});
    play_until(engine, 3.97);  // the last frame of the flight
    recorder.finish();
    EXPECT_TRUE(has_text(warnings.back(), "\"cam0\": joined"));

    const Paths reference = parse_paths(scratch.get("sky/reference.csv"));
    for (const Paths& tracks : {paths, replayed_paths()}) {
        const Score result = score(reference, tracks, 2, 1);
        EXPECT_TRUE(result.recall >= 0.9 && result.precision >= 0.9 && result.median_error_m <= 0.1) << result;
    }
}

}  // namespace
}  // namespace vs::test
