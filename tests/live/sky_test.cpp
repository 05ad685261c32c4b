// A sky that another program simulates, served live.
#include <csignal>

#include <fmt/format.h>

#include "tests/app/small_scene.hpp"
#include "tests/live/rig.hpp"

namespace vs::test {
namespace {

using LiveSky = LiveSite;

TEST_F(LiveSky, IsTrackedLiveAndFromItsRecordingWithOneCameraJoiningLate) {
    const std::optional<Path> simulator = recorded_data("../tools/make-sky");
    if (!simulator) GTEST_SKIP() << "needs VOXELSCOPE_DATA, with tools/make-sky beside it";
    ASSERT_EQ(Process({*simulator, "clear", scratch / "sky", "--seed", "11"}).finish().status, 0);
    // Slowed down, so that two busy cores keep up. Each clip starts with a still, during which its camera connects.
    constexpr double speed = 0.25;
    constexpr double still_s = 2;
    const std::array<Port, 2> ports;
    Words clips;
    Words sources;
    for (int camera = 0; camera < 4; ++camera) {
        const std::string name = fmt::format("cam{}", camera);
        scratch.ffmpeg(fmt::format("-i sky/{0}.mp4 -vf tpad=start_duration={1}:start_mode=clone {2} {0}.mp4", name,
                                   still_s, h264));
        clips.push_back(scratch / (name + ".mp4"));
        sources.insert(sources.end(),
                       {"--set", fmt::format("camera.{}.source={}", name, ports[camera == 0 ? 0 : 1].address(name))});
    }
    const auto start = [&](Words words) {
        words.insert(words.end(), sources.begin(), sources.end());
        return voxelscope(words);
    };
    const auto wait_for_clip_time = [&](double time_s) {
        eventually([&] { return unix_now_s() > epoch_s + (still_s + time_s) / speed; });
    };
    epoch_s = unix_now_s();
    const std::string pace = fmt::format("--speed={}", speed);
    const Server prompt(ports[1], epoch_s, {clips[1], clips[2], clips[3], pace});
    Process recorder(start({"record", scratch / "sky", "-o", scratch / "rec"}));
    Process process(
        start({"process", scratch / "sky", "--tracks", "-", "--set", fmt::format("targets.max_speed={}", 30 * speed)}));
    wait_for_clip_time(0.5);
    const Server late(ports[0], epoch_s, {clips[0], pace});
    wait_for_clip_time(4.4);
    for (Process* one : {&recorder, &process}) one->send(SIGTERM);
    EXPECT_TRUE(ends(recorder.finish(), 0));
    const Outcome live = process.finish();
    EXPECT_TRUE(ends(live, 0));
    EXPECT_TRUE(has_text(live.err, "\"cam0\": joined"));

    const Paths reference = parse_paths(scratch.get("sky/reference.csv"));
    std::vector<Outcome> outcomes{run_voxelscope({"process", scratch / "rec", "--tracks", "-"})};
#ifndef __SANITIZE_THREAD__  // under which the live run is too slow even for this pace, and drops most frames
    outcomes.push_back(live);
#endif
    for (const Outcome& outcome : outcomes) {
        Paths tracks = paths_by_utc(outcome.out, epoch_s);
        for (auto& [id, rows] : tracks) {
            for (Row& row : rows) row.time_s = row.time_s * speed - still_s;
        }
        const Score result = score(reference, tracks, 2, 1);
        EXPECT_TRUE(result.recall >= 0.9 && result.precision >= 0.9 && result.median_error_m <= 0.1)
            << result << outcome.err;
    }
}

}  // namespace
}  // namespace vs::test
