// What a recording holds, and when, on a simulated clock.
#include <sys/resource.h>

#include <csignal>

#include <gmock/gmock.h>

#include "tests/app/small_scene.hpp"
#include "tests/live/simulated_site.hpp"

namespace vs::test {
namespace {

class LiveRecorder : public SimulatedSite {
protected:
    /// Every frame's time in each of these stretches, from its start to before its end.
    static auto are_frames_of(std::initializer_list<std::pair<double, double>> stretches_s) {
        std::vector<double> all;
        for (const auto& [from_s, to_s] : stretches_s) {
            for (auto frame = std::lround(from_s * rate); frame < std::lround(to_s * rate); ++frame)
                all.push_back(static_cast<double>(frame) / rate);
        }
        return testing::Pointwise(testing::DoubleNear(1.5e-3), all);
    }
};

TEST_F(LiveRecorder, FilesThatAreNeverClosedPlayUpToTheLastRound) {
    film(h264);
    scratch.put("mask.pgm", "P5 4 3 255\n" + std::string(12, '\xFF'));
    const Scene scene = live_scene({"camera.east.mask=mask.pgm"});
    const auto connected = connect_all(scene);
    const Recorder recorder(scene, connected, {.folder = folder, .segment_s = 1.4});
    // The recorder stands still while this thread runs, so its files are as a kill would leave them.
    clock->sleep(4.3);
    remove(scratch / "mask.pgm");

    EXPECT_THAT(times(0), are_frames_of({{0, 4}}));
    ASSERT_EQ(segments("south").size(), 3);
    EXPECT_EQ(segments("south")[1].filename(), "000001.500s_20300101T000001.500Z.mkv");
    EXPECT_EQ(checksums(segments("south")[1]), checksums(clip(0)).substr(32 * 30, 32 * 30));
    EXPECT_TRUE(ends(run_voxelscope({"check", folder}), 0, {"no faults"}));
    EXPECT_NEAR(recorder.status().elapsed_s, 4.3, 1e-9);

    // Seeking crosses segments, and the rest keep their times when one is deleted or spoilt.
    const std::unique_ptr<Source> source = replay(0);
    for (const double goal_s : {2.9, 0.9, 2.0}) {
        source->seek(goal_s);
        const double miss_s = goal_s - source->next()->time_s;
        EXPECT_TRUE(miss_s > -1e-3 && miss_s < 0.6) << goal_s << " " << miss_s;
    }
    // The first two are closed, and the last is not.
    const std::vector<Clip>& clips = *source->info().clips;
    ASSERT_EQ(clips.size(), 3U);
    for (std::size_t index = 0; index < 3; ++index)
        EXPECT_NEAR(clips[index].end_s, index < 2 ? 1.5 * static_cast<double>(index + 1) : 4.05, 0.06) << index;
    write_file(segments("south")[0], "");
    EXPECT_THAT(times(0), are_frames_of({{1.5, 4}}));
}

TEST_F(LiveRecorder, CamerasKeepTheirNamesInAnyScript) {
    film(h264);
    const Scene scene = live_scene({"camera.south.name=\u5357", "camera.east.name=\u5317 1/2"});
    const auto connected = connect_all(scene);
    const Recorder recorder(scene, connected, {.folder = folder});
    const Scene replay = read_scene(folder / "scene.toml");
    EXPECT_EQ(replay.cameras[0].source[0], "\u5357.segments");
    EXPECT_EQ(replay.cameras[1].source[0], "\u5317_1_2.segments");
}

TEST_F(LiveRecorder, AFullDiskLeavesEveryCamerasFramesToBeTracked) {
    film(mjpeg);
    const Scene scene = live_scene();
    const auto connected = connect_all(scene);
    Recorder recorder(scene, connected, {folder});
    // A limit on the size of files is a disk that fills in the middle of a write.
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit small{file_size(clip(0)) * 3 / 4, usual.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &small);
    clock->sleep(2 * circle_s);
    recorder.finish();
    setrlimit(RLIMIT_FSIZE, &usual);
    std::signal(SIGXFSZ, handler);

    EXPECT_TRUE(has_text(recorder.status().fault, ".mkv: file too large"));
    for (std::size_t camera = 0; camera < names.size(); ++camera) EXPECT_GT(times(camera).size(), 2 * rate);
    EXPECT_TRUE(follows_ball(paths_by_utc(run_voxelscope({"process", folder, "--tracks", "-"}).out, epoch_s), 20));
}

TEST_F(LiveRecorder, ALateCameraAndAnOutageReplayAtTheirTimes) {
    film(h264);
    cameras["south"].states = {{0, State::off}, {2, State::sending}, {4.2, State::off}, {5, State::sending}};
    const Scene scene = live_scene();
    const auto connected = connect_all(scene);
    Recorder recorder(scene, connected, {.folder = folder, .segment_s = 1});
    clock->sleep(8);
    recorder.finish();

    // It is asked again at 2.03 s and at 5.48 s, and each stretch starts with a keyframe.
    EXPECT_THAT(times(0), are_frames_of({{2.5, 4.2}, {5.5, 8}}));
    EXPECT_THAT(times(1), are_frames_of({{0, 8}}));
    EXPECT_TRUE(follows_ball(replayed_paths(), 7 * rate));
}

TEST_F(LiveRecorder, AroundTracksKeepsTheFlightAndNotTheEmptySky) {
    film(h264, 8);
    clock->sleep(circle_s + 1);  // the next flight is from 12 s to 16 s
    Engine engine(live_scene(), *backend, options());
    Recorder recorder(engine.scene(), engine.live_cameras(), {.folder = folder, .around_tracks_s = 1});
    play_until(engine, 20, [&](const Moment& moment) { recorder.keep(moment.time_s, moment.tracks); });
    recorder.finish();
    for (std::size_t camera = 0; camera < names.size(); ++camera) {
        const std::vector<double> kept = times(camera);
        ASSERT_FALSE(kept.empty());
        // From the keyframe before the frame before the first detection, to a second after the last.
        EXPECT_NEAR(kept.back(), 16.95, 1.01 / rate);
        EXPECT_THAT(kept, are_frames_of({{10.5, kept.back() + 1 / rate}}));
    }
    EXPECT_TRUE(follows_ball(replayed_paths(), 70));
}

}  // namespace
}  // namespace vs::test
