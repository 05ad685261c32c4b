#include <csignal>
#include <thread>

#include "engine/load_scene.hpp"
#include "engine/sources/open_source.hpp"
#include "tests/app/small_scene.hpp"
#include "tests/live/rig.hpp"

namespace vs::test {
namespace {

class Recording : public LiveSite {
protected:
    [[nodiscard]] std::unique_ptr<Source> replay(std::size_t camera) const {
        const Scene scene = load_scene(folder);
        return open_source(scene, scene.cameras[camera], {});
    }
    /// The times of its frames, from the epoch.
    [[nodiscard]] std::vector<double> times(std::size_t camera) const {
        const std::unique_ptr<Source> source = replay(camera);
        std::vector<double> all;
        while (const FramePtr frame = source->next())
            all.push_back(*source->info().utc_zero_s + frame->time_s - epoch_s);
        return all;
    }
    [[nodiscard]] std::vector<Path> segments(const std::string& camera) const {
        std::error_code ignored;
        std::vector<Path> all(std::filesystem::directory_iterator(folder / (camera + ".segments"), ignored), {});
        std::ranges::sort(all);
        return all;
    }
    /// A checksum of each picture, as the ffmpeg program decodes it.
    [[nodiscard]] std::string checksums(const Path& video) const {
        scratch.ffmpeg("-y -i '" + video.string() + "' -fps_mode passthrough -f framemd5 sums.txt");
        std::string sums;
        std::istringstream lines(scratch.get("sums.txt"));
        for (std::string line; std::getline(lines, line);) sums += line[0] == '#' ? "" : line.substr(line.size() - 32);
        return sums;
    }

    Port port, other_port;
    Path folder = scratch / "é night" / "one";
};

TEST_F(Recording, AfterAKillAllButTheLastTwoSecondsPlayUnaltered) {
    film(h264);
    const auto server = serve(port, {0, 1, 2});
    scratch.put("mask.pgm", "P5 4 3 255\n" + std::string(12, '\xFF'));
    Process recorder(voxelscope(
        {"record", write_scene(port), "-o", folder, "--segment", "1.4", "--set", "camera.east.mask=mask.pgm"}));
    ASSERT_TRUE(eventually([&] { return segments("south").size() >= 3; })) << recorder.so_far();
    recorder.send(SIGKILL);
    const double killed_s = unix_now_s() - epoch_s;
    recorder.finish();
    remove(scratch / "mask.pgm");

    const std::vector<double> all = times(0);
    ASSERT_GT(all.size(), 2 * rate);
    EXPECT_GT(all.back(), killed_s - 2);
    for (std::size_t index = 1; index < all.size(); ++index) EXPECT_NEAR(all[index] - all[index - 1], 1 / rate, 0.01);
    const std::string lap = checksums(clip(0));
    const std::string recorded = checksums(segments("south")[1]);
    EXPECT_GE(recorded.size(), 32 * rate);
    EXPECT_NE((lap + lap).find(recorded), std::string::npos);
    EXPECT_TRUE(ends(run_voxelscope({"check", folder}), 0, {"no faults"}));

    // Seeking crosses segments, and the rest keep their times when one is deleted or spoilt.
    const std::unique_ptr<Source> source = replay(0);
    for (const double goal_s : {2.9, 0.9, 2.0}) {
        source->seek(source->info().start_s + goal_s);
        const double miss_s = source->info().start_s + goal_s - source->next()->time_s;
        EXPECT_TRUE(miss_s > -1e-3 && miss_s < 0.6) << goal_s << " " << miss_s;
    }
    write_file(segments("south")[0], "");
    const std::vector<double> rest = times(0);
    EXPECT_LT(rest.size(), all.size() - rate);
    EXPECT_NEAR(rest.back(), all.back(), 0.003);
    EXPECT_TRUE(ends(run_voxelscope({"process", folder, "--tracks", segments("east")[0]}), 1, {"is a source of"}));
}

TEST_F(Recording, AFullDiskEndsItWithTheCauseAndWhatWasWrittenPlays) {
    film(mjpeg);
    const auto server = serve(port, {0, 1, 2}, {"--http"});
    // To the program, a limit on the size of files is a disk that fills in the middle of a write.
    Words command = voxelscope({"record", write_scene(port, "http://"), "-o", folder});
    const std::uintmax_t limit = file_size(clip(0)) * 3 / 4;
    command.insert(command.begin(), {"prlimit", "--fsize=" + std::to_string(limit)});
    EXPECT_TRUE(
        ends(Process(command).finish(), 1, {"cannot write", ".mkv: file too large", "what came before is kept"}));
    for (std::size_t camera = 0; camera < names.size(); ++camera) EXPECT_GT(times(camera).size(), 2 * rate);
    EXPECT_TRUE(follows_ball(run_voxelscope({"process", folder, "--tracks", "-"}).out, 20));
}

TEST_F(Recording, ALateCameraAndAnOutageReplayAtTheirTimes) {
    film(h264);
    const auto steady = serve(port, {1, 2});
    const Path scene = write_scene({other_port.address("south"), port.address("east"), port.address("west")});
    Process recorder(voxelscope({"record", scene, "-o", folder, "--segment", "1"}));
    for (const std::size_t count : {2, 6}) {
        const std::size_t others = segments("east").size();
        ASSERT_TRUE(eventually([&] { return segments("east").size() > others + 1; }));
        const auto fickle = serve(other_port, {0});
        ASSERT_TRUE(eventually([&] { return segments("south").size() >= count; }));
    }
    recorder.send(SIGTERM);
    EXPECT_TRUE(ends(recorder.finish(), 0));

    const std::vector<double> late = times(0);
    EXPECT_GT(late.front(), times(1).front() + 1);
    EXPECT_NE(std::ranges::adjacent_find(late, [](double a, double b) { return b - a > 0.9; }), late.end());
    const Outcome replayed = run_voxelscope({"process", folder, "--tracks", "-"});
    EXPECT_TRUE(follows_ball(replayed.out, times(1).size() * 3 / 4));
}

TEST_F(Recording, AroundTracksKeepsTheFlightAndNotTheEmptySky) {
    film(h264, 30);
    epoch_s = unix_now_s() + 8;
    const auto server = serve(port, {0, 1, 2});
    Process recorder(voxelscope({"record", write_scene(port), "-o", folder, "--around-tracks", "1"}));
    std::this_thread::sleep_for(std::chrono::duration<double>(epoch_s + 8 - unix_now_s()));
    recorder.send(SIGINT);
    EXPECT_TRUE(ends(recorder.finish(), 0));
    for (std::size_t camera = 0; camera < names.size(); ++camera) {
        const std::vector<double> kept = times(camera);
        ASSERT_FALSE(kept.empty()) << recorder.so_far();
        EXPECT_NEAR(kept.front(), -1.1, 0.7);  // from a keyframe
        EXPECT_NEAR(kept.back(), 5, 0.5);
        EXPECT_NEAR(static_cast<double>(kept.size()), (kept.back() - kept.front()) * rate + 1, 2);
    }
    EXPECT_TRUE(follows_ball(run_voxelscope({"process", folder, "--tracks", "-"}).out, 60));
}

TEST_F(Recording, AMistypedAddressIsRefusedAtTheStart) {
    for (const char* setting : {"source=rtsp:/user:s3cr et@127.0.0.1/x", "source=user:s3cr@127.0.0.1/x",
                                "source=rtsp//127.0.0.1/x", "poses=http:/user:s3cr@127.0.0.1/x"}) {
        const Outcome outcome = run_voxelscope({"record", write_scene(port), "-o", folder, "--duration", "0.1", "--set",
                                                std::string("camera.east.") + setting});
        EXPECT_TRUE(ends(outcome, 1, {"127.0.0.1/x"}));
        EXPECT_EQ(outcome.err.find("s3cr"), std::string::npos) << outcome;
        EXPECT_FALSE(exists(folder)) << setting;
    }
}

TEST_F(Recording, KeepsTheRotationAndWarnsOfPicturesThatDoNotFit) {
    film(h264);
    scratch.ffmpeg("-i south.mkv -c copy -metadata:s:v rotate=90 -movflags faststart turned.mp4");
    const auto server = serve(port, {1}, {"--http", "--file", scratch / "turned.mp4"});
    const Outcome outcome = run_voxelscope({"record", write_scene({port.address("turned.mp4", "http://")}), "-o",
                                            folder, "--duration", "2", "--set", "camera.south.resolution=160,120"});
    EXPECT_TRUE(ends(outcome, 0));
    EXPECT_TRUE(has_text(outcome.err, "\"south\": the picture is 120 x 160, but the calibration is for 160 x 120"));

    Scene scene = load_scene(folder, Words{"camera.south.resolution=120,160"});
    const FramePtr recorded = open_source(scene, scene.cameras[0], {})->next();
    scene.cameras[0].source = {scratch / "turned.mp4"};
    const FramePtr original = open_source(scene, scene.cameras[0], {})->next();
    ASSERT_EQ(recorded->planes.size, glm::ivec2(120, 160));
    EXPECT_TRUE(
        std::equal(recorded->planes.luma, recorded->planes.luma + std::size_t{120} * 160, original->planes.luma));
}

TEST_F(Recording, ReplaysFromItsFirstFrameThoughOneCameraHasNoneAndAnotherChangesShape) {
    film(h264);
    for (const char* name : names) create_directories(scratch / (std::string(name) + ".segments"));
    scratch.ffmpeg("-i east.mkv -c copy east.segments/000100.000s_20300101T000140.000Z.mkv");
    scratch.ffmpeg("-i west.mkv -t 1 " + std::string(h264) + " west.segments/000100.000s_20300101T000140.000Z.mkv");
    scratch.ffmpeg("-i west.mkv -s 160x90 " + std::string(h264) +
                   " west.segments/000101.000s_20300101T000141.000Z.mkv");
    const Path scene = write_scene({"south.segments", "east.segments", "west.segments"});
    const Outcome first = run_voxelscope({"process", scene, "--duration", "0.5"});
    EXPECT_TRUE(has_text(first.err, "\n10 frames in "));
    const Outcome whole = run_voxelscope({"process", scene});
    EXPECT_TRUE(ends(whole, 0));
    EXPECT_TRUE(has_text(whole.err, "\"west\": the picture is 160 x 90"));
}

/// fake_v4l2.cpp stands in for the kernel's driver.
class Webcam : public Recording {
protected:
    [[nodiscard]] Launch with_driver(const std::string& frames) const {
        return {{"LD_PRELOAD=" + (program_path().parent_path() / "libfake_v4l2.so").string(),
                 "FAKE_V4L2_FRAMES=" + frames}};
    }
    Path scene = write_scene({"/dev/video-fake"});
};

TEST_F(Webcam, IsAskedForTheScenesSizeAndRecordedUncompressed) {
    EXPECT_TRUE(ends(run_voxelscope({"record", scene, "-o", folder, "--duration", "1"}, with_driver("9999")), 0));
    const std::unique_ptr<Source> source = replay(0);
    EXPECT_EQ(source->info().size, glm::ivec2(160, 120));
    // Each picture has its number for its grey.
    for (int number = 0; number < 15; ++number) {
        const FramePtr frame = source->next();
        ASSERT_TRUE(frame);
        EXPECT_EQ(frame->planes.luma[0], 16 + number);
        EXPECT_NEAR(frame->time_s, number / rate, 0.02);
    }
}

TEST_F(Webcam, ThatStallsIsNoticedAndOpenedAgain) {
    Process process(voxelscope({"process", scene}), with_driver("10"));
    EXPECT_TRUE(says(process, "/dev/video-fake is lost: no frame for 3 s") && says(process, "back after"))
        << process.so_far();
    process.send(SIGTERM);
    EXPECT_TRUE(ends(process.finish(), 0));
}

}  // namespace
}  // namespace vs::test
