// `process`, `check` and `screenshot` on cameras that real servers play.
#include <csignal>

#include <fmt/format.h>

#include "tests/app/small_scene.hpp"
#include "tests/live/rig.hpp"

namespace vs::test {
namespace {

class LiveProcess : public LiveSite {
protected:
    /// Waits for a row of a moment that is `after_s` later than now.
    bool tracks_on(Process& process, double after_s) const {
        const double wanted_s = unix_now_s() - epoch_s + after_s;
        const auto has_row = [&] { return last_time_s(paths_by_utc(process.so_far().out, epoch_s)) >= wanted_s; };
        return eventually([&] { return !process.is_running() || has_row(); }) && has_row();
    }
    static Outcome stop(Process& process, int signal = SIGTERM) {
        process.send(signal);
        return process.finish();
    }

    Port port, other_port;
};

struct Kind {
    const char* name;
    std::string encoding;
    Words options;
    const char* clock;
};

std::ostream& operator<<(std::ostream& stream, const Kind& kind) {
    return stream << kind.name;
}

class EachKindOfCamera : public LiveProcess, public testing::WithParamInterface<Kind> {
public:
    static std::vector<Kind> all() {
        return {{"H264", h264, {}, "timed by its own clock"},
                {"H264OverUdpAlone", h264, {"--udp"}, "timed by its own clock"},
                {"ReorderedH264", std::string(h264) + " -bf 2", {}, "timed by its own clock"},
                {"HevcWithAWrongClock", hevc, {"--wrong-clock"}, "timed by their arrival"},
                {"MjpegOverRtsp", std::string(mjpeg) + " -force_duplicated_matrix 1", {}, "timed by its own clock"},
                {"MjpegOverHttp", mjpeg, {"--http"}, "timed by their arrival"}};
    }
};

INSTANTIATE_TEST_SUITE_P(Live, EachKindOfCamera, testing::ValuesIn(EachKindOfCamera::all()),
                         [](const auto& instance) { return instance.param.name; });

TEST_P(EachKindOfCamera, IsTrackedAtTheRightTimeOfDayLiveAndFromItsRecording) {
    const Kind& kind = GetParam();
    film(kind.encoding);
    const auto server = serve(port, {0, 1, 2}, kind.options);
    const Path scene = write_scene(port, kind.options == Words{"--http"} ? "http://" : "rtsp://");
    Process recorder(voxelscope({"record", scene, "-o", scratch / "rec", "--segment", "2"}));
    Process process(voxelscope({"process", scene, "--tracks", "-"}));
    // A wall clock comes with the first RTCP report, a few seconds in.
    ASSERT_TRUE(tracks_on(process, 0)) << process.so_far();
    const double settled_s = unix_now_s() - epoch_s + 4;
    ASSERT_TRUE(tracks_on(process, 6)) << process.so_far();
    const Outcome live = stop(process, SIGINT);
    EXPECT_TRUE(ends(live, 0, {"time,id,x,y,z,vx,vy,vz,cameras,score,error,utc\n"}));
    EXPECT_TRUE(has_text(live.err, kind.clock));
    EXPECT_TRUE(follows_ball(live.out, 20, settled_s));

    EXPECT_TRUE(ends(stop(recorder), 0, {"frames"}));
    const Outcome replayed = run_voxelscope({"process", scratch / "rec", "--tracks", "-"});
    EXPECT_TRUE(follows_ball(replayed.out, 30, settled_s));
    EXPECT_EQ(replayed.err.find("warning"), std::string::npos) << replayed;
}

TEST_F(LiveProcess, MjpegThatBreaksTheRulesOfMultipartIsReadAsABrowserWould) {
    film(mjpeg);
    const auto server = serve(port, {0, 1, 2}, {"--http"});
    const Path scene =
        write_scene({port.address("south?loose", "http://"), port.address("east?boundary-last", "http://"),
                     port.address("west?bare", "http://")});
    Process process(voxelscope({"process", scene, "--tracks", "-"}));
    ASSERT_TRUE(tracks_on(process, 0)) << process.so_far();
    ASSERT_TRUE(tracks_on(process, 2)) << process.so_far();
    const Outcome outcome = stop(process);
    EXPECT_TRUE(follows_ball(outcome.out, 20));
    EXPECT_EQ(outcome.err.find("warning"), std::string::npos) << outcome;
}

TEST_F(LiveProcess, AnAddressOfSomethingElseThanAStreamSaysWhatItIs) {
    film(mjpeg);
    const auto server = serve(port, {0}, {"--http"});
    const Path scene = write_scene(
        {port.address("", "http://"), port.address("shot.jpg", "http://"), port.address("live.m3u8", "http://")});
    EXPECT_TRUE(ends(run_voxelscope({"check", scene}), 1,
                     {"/ now: it gives a web page", "jpg now: it gives one picture", "m3u8 now: it gives a playlist"}));
}

TEST_F(LiveProcess, FilesOnAWebServerPlayAtTheirOwnPace) {
    film(mjpeg);
    scratch.ffmpeg(fmt::format("-i south.mkv -c copy a.mjpeg {0} a.ts {0} a.h264", h264));
    Words options{"--http"};
    Words sources;
    for (const char* file : {"a.mjpeg", "a.ts", "a.h264"}) {
        options.insert(options.end(), {"--file", scratch / file});
        sources.push_back(port.address(file, "http://"));
    }
    const auto server = serve(port, {0}, options);
    // Each has 80 frames. Those without timestamps are given another rate than that of the one with them.
    Process recorder(voxelscope({"record", write_scene(sources), "-o", scratch / "rec", "--set",
                                 "camera.south.frame_rate=10", "--set", "camera.west.frame_rate=10"}));
    ASSERT_TRUE(says(recorder, "a.ts is lost: it ended the stream")) << recorder.so_far();
    const Outcome outcome = stop(recorder);
    for (const char* name : {"south", "west"}) {
        const std::string start = fmt::format("camera \"{}\": ", name);
        EXPECT_NEAR(std::stoi(outcome.err.substr(outcome.err.rfind(start) + start.size())), 45, 20) << outcome;
    }
    EXPECT_TRUE(ends(run_voxelscope({"check", scratch / "rec", "--duration", "0"}), 0, {"west: 160 x 120"}));
}

TEST_F(LiveProcess, EachContainerIsReadFromAWebServer) {
    film(mjpeg);
    scratch.ffmpeg(
        fmt::format("-i south.mkv {0} a.flv {0} a.mkv {0} a.asf {0} -movflags faststart a.mp4 {1} a.hevc", h264, hevc));
    const Words files{"a.flv", "a.mkv", "a.asf", "a.mp4", "a.hevc"};
    Words options{"--http"};
    for (const std::string& file : files) options.insert(options.end(), {"--file", scratch / file});
    const auto server = serve(port, {0}, options);
    for (const std::string& file : files) {
        const Path scene = write_scene({port.address(file, "http://"), port.address("south", "http://")});
        const Outcome outcome = run_voxelscope({"check", scene});
        EXPECT_TRUE(has_text(outcome.out, "south: 160 x 120, ")) << file << outcome;
    }
}

TEST_F(LiveProcess, CamerasWithACertificateOfTheirOwnAndALoginAreTrackedOverTls) {
    film(mjpeg + std::string(" -force_duplicated_matrix 1"));
    const Outcome made = Process({"openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=camera",
                                  "-keyout", scratch / "key", "-out", scratch / "certificate"})
                             .finish();
    ASSERT_EQ(made.status, 0) << made;
    Words options{"--login", "user:a b", "--certificate",
                  scratch.put("both.pem", scratch.get("key") + scratch.get("certificate"))};
    const auto rtsp = serve(port, {0}, options);
    options.emplace_back("--http");
    const auto web = serve(other_port, {1, 2}, options);
    const Path scene =
        write_scene({port.address("south", "rtsps://user:a%20b@"), other_port.address("east", "https://user:a%20b@"),
                     other_port.address("west", "https://user:wrong@")});
    Process process(voxelscope({"process", scene, "--tracks", "-"}));
    ASSERT_TRUE(tracks_on(process, 0)) << process.so_far();
    ASSERT_TRUE(tracks_on(process, 2)) << process.so_far();
    const Outcome outcome = stop(process);
    EXPECT_TRUE(follows_ball(outcome.out, 20));
    EXPECT_TRUE(has_text(outcome.err, "west is absent: it refuses the user or the password"));
}

TEST_F(LiveProcess, ALookUpOfANameThatNeverEndsHoldsNothingUp) {
    const Path scene = write_scene({port.address("a"), port.address("b", "http://")});
    Process process(voxelscope({"process", scene}),
                    {{"LD_PRELOAD=" + (program_path().parent_path() / "libfake_resolver.so").string()}});
    EXPECT_TRUE(says(process, "is absent: no answer for 4 s", 2)) << process.so_far();
    EXPECT_TRUE(ends(stop(process), 0));
}

TEST_F(LiveProcess, ADigestLoginTakesAnyPassword) {
    film(h264);
    const auto server = serve(port, {0, 1}, {"--login", "user:a+b @/%:", "--digest"});
    const Path scene = write_scene(
        {port.address("south", "rtsp://user:a+b%20%40%2F%25:@"), port.address("east", "rtsp://user:wrong@")});
    const Outcome outcome = run_voxelscope({"check", scene});
    EXPECT_TRUE(has_text(outcome.out, "south: 160 x 120, "));
    EXPECT_TRUE(has_text(outcome.err, "east now: it refuses the user or the password"));
}

TEST_F(LiveProcess, TheOthersGoOnWhileTheFirstCameraIsAbsentStalledOrEnded) {
    film(h264);
    const auto steady = serve(port, {1, 2});
    const Path scene = write_scene({other_port.address("south"), port.address("east"), port.address("west")});
    Process process(voxelscope({"process", scene, "--tracks", "-"}));
    ASSERT_TRUE(says(process, "south is absent: connection refused")) << process.so_far();
    ASSERT_TRUE(tracks_on(process, 0.5)) << process.so_far();

    auto fickle = serve(other_port, {0});
    ASSERT_TRUE(says(process, "\"south\": joined")) << process.so_far();
    fickle->pause();
    const double paused_s = unix_now_s();
    ASSERT_TRUE(says(process, "south is lost: no frame for 3 s")) << process.so_far();
    EXPECT_LT(unix_now_s() - paused_s, 5);
    ASSERT_TRUE(tracks_on(process, 0.2)) << process.so_far();
    fickle->resume();
    ASSERT_TRUE(says(process, "\"south\": back")) << process.so_far();

    fickle.reset();
    ASSERT_TRUE(says(process, "south is lost", 2)) << process.so_far();
    ASSERT_TRUE(tracks_on(process, 0.2)) << process.so_far();
    fickle = serve(other_port, {0});
    ASSERT_TRUE(says(process, "\"south\": back", 2)) << process.so_far();
    const std::size_t before = process.so_far().out.size();
    const auto is_seen_by_three = [&] {
        std::istringstream rows(process.so_far().out.substr(before));
        for (std::string row; std::getline(rows, row);) {
            if (row.find(",3,", row.find(',') + 1) != std::string::npos) return true;
        }
        return false;
    };
    EXPECT_TRUE(eventually(is_seen_by_three));

    fickle->pause();
    const Outcome outcome = stop(process);
    EXPECT_TRUE(ends(outcome, 0));
    EXPECT_TRUE(has_text(outcome.err, "2 outages"));
    EXPECT_TRUE(follows_ball(outcome.out, 60));
}

TEST_F(LiveProcess, RowsSurviveAKillAndTheNextRunKeepsThem) {
    film(h264);
    const auto server = serve(port, {0, 1, 2});
    const Words command{"process", write_scene(port), "--tracks", scratch / "t.csv", "--detections", scratch / "d.csv"};
    Process process(voxelscope(command));
    ASSERT_TRUE(
        eventually([&] { return exists(scratch / "t.csv") && std::ranges::count(scratch.get("t.csv"), '\n') > 10; }));
    EXPECT_EQ(stop(process, SIGKILL).status, -SIGKILL);
    const std::string rows = scratch.get("t.csv");
    EXPECT_TRUE(rows.ends_with("Z\n"));
    EXPECT_TRUE(follows_ball(rows, 10));
    EXPECT_GT(std::ranges::count(scratch.get("d.csv"), '\n'), 10);

    const Outcome again = run_voxelscope({"process", command[1], "--tracks", scratch / "t.csv", "--duration", "3"});
    EXPECT_TRUE(ends(again, 0));
    EXPECT_EQ(scratch.get("t.1.csv"), rows);
    const Paths paths = parse_paths(scratch.get("t.csv"));
    EXPECT_TRUE(last_time_s(paths) > 2 && last_time_s(paths) < 3) << again;
}

TEST_F(LiveProcess, FramesAreCountedWithoutTheFirstCameraAndAnEarlierVolumeIsKept) {
    film(h264);
    const auto server = serve(port, {1, 2});
    const Path scene = write_scene({other_port.address("south"), port.address("east"), port.address("west")});
    const Outcome outcome =
        run_voxelscope({"process", scene, "--frames", "7", "--volume", scratch.put("v.npy", "old")});
    EXPECT_TRUE(ends(outcome, 0));
    EXPECT_TRUE(has_text(outcome.err, "\n7 frames in "));
    EXPECT_EQ(scratch.get("v.1.npy"), "old");
}

TEST_F(LiveProcess, ACameraWhoseKeyframeIsLongInComingIsNotCalledUndecodable) {
    film(h264 + std::string(" -g 1000 -sc_threshold 0"), 4);
    epoch_s = unix_now_s() - 1;
    const auto server = serve(port, {0});
    Process process(voxelscope({"process", write_scene({port.address("south")})}));
    ASSERT_TRUE(says(process, "joined after")) << process.so_far();
    EXPECT_EQ(stop(process).err.find("cannot be decoded"), std::string::npos) << process.so_far();
}

TEST_F(LiveProcess, OffsetsTooFarApartAreNamed) {
    const Path scene = write_scene(port);
    const auto said_with = [&](const std::string& offset) {
        return run_voxelscope({"process", scene, "--duration", "0.1", "--set", "camera.east.time_offset=" + offset})
            .err;
    };
    EXPECT_TRUE(has_text(said_with("-3"), "\"east\": its time_offset is 3 s below another's"));
    EXPECT_EQ(said_with("-1.9").find("time_offset"), std::string::npos);
}

TEST_F(LiveProcess, CamerasThatNeverAnswerHoldNothingUp) {
    port.listen_in_silence();
    const Path scene = write_scene({port.address("a"), port.address("b", "http://"), other_port.address("c")});
    const double began_s = unix_now_s();
    Process check(voxelscope({"check", scene}));
    Process process(voxelscope({"process", scene, "--tracks", "-"}));
    ASSERT_TRUE(says(process, "is absent: no answer for 4 s", 2)) << process.so_far();
    EXPECT_TRUE(ends(stop(process), 0, {"utc\n"}));
    EXPECT_TRUE(ends(check.finish(), 1, {"\"south\": cannot read", "no answer", "connection refused"}));
    EXPECT_TRUE(ends(run_voxelscope({"process", scene, "--duration", "0.3"}), 1, {"no camera sent a frame"}));
    EXPECT_TRUE(
        ends(run_voxelscope({"record", scene, "-o", scratch / "r", "--duration", "0.3"}), 1, {"no camera sent"}));
    EXPECT_TRUE(is_empty(scratch / "r"));
    EXPECT_LT(unix_now_s() - began_s, 60);
}

TEST_F(LiveProcess, WhatCanNeverWorkFailsAtTheStart) {
    const Path scene = write_scene(port);
    for (const char* output : {"/dev/full", "no-such-folder/t.csv"})
        EXPECT_TRUE(
            ends(run_voxelscope({"process", scene, "--tracks", scratch / output}), 1, {"cannot write", output}));
    EXPECT_TRUE(ends(run_voxelscope({"record", scene, "-o", scene / "x"}), 1, {"cannot record in"}));
    EXPECT_TRUE(ends(run_voxelscope({"record", scene, "-o", scratch.path()}), 1, {"holds scene.toml already"}));
    EXPECT_TRUE(ends(run_voxelscope({"process", write_scene(port, "ftp://")}), 1, {"\"south\"", "rtsp://"}));
    EXPECT_TRUE(ends(run_voxelscope({"process", write_scene(port, "rtsp://127.0.0.1:se/cret@")}), 1, {"%2F"}));
    EXPECT_TRUE(
        ends(run_voxelscope({"record", write_scene({"a.mp4"}), "-o", scratch / "r"}), 1, {"no camera is live"}));

    film(h264);
    const auto server = serve(port, {0, 1, 2});
    EXPECT_TRUE(ends(run_voxelscope({"process", write_scene(port), "--set", "camera.east.resolution=160,90"}), 1,
                     {"error: ", "camera \"east\"", "aspect ratio"}));
}

TEST_F(LiveProcess, NoPasswordIsShownOrRecorded) {
    film(h264);
    const auto server = serve(port, {0, 1, 2}, {"--login", "user:s3cr/et"});
    const std::string right = "rtsp://user:s3cr%2Fet@";
    const std::string scene = write_scene({port.address("south", right), port.address("east", "rtsp://user:s3cr@"),
                                           other_port.address("west?token=s3cr", "http://user:s3cr@")});
    const Outcome recorded = run_voxelscope({"record", scene, "-o", scratch / "rec", "--duration", "1"});
    EXPECT_TRUE(ends(recorded, 0));
    EXPECT_TRUE(has_text(recorded.err, "east is absent: it refuses the user or the password"));
    const Outcome checked = run_voxelscope({"check", scene});
    EXPECT_TRUE(has_text(checked.out, "south: 160 x 120, "));
    for (const Outcome& outcome :
         {recorded, checked, run_voxelscope({"process", scene, "--duration", "0.5"}),
          run_voxelscope({"process", scene, "--set", "camera.none.source=" + port.address("x", right)}),
          run_voxelscope({"process", scene, port.address("x", right)}),
          run_voxelscope({"record", scene, "-o", scratch / "deep", "--duration", "0.1", "--set",
                          "camera.south.depth=" + port.address("depth", right)}),
          run_voxelscope({"check", port.address("x", right)})}) {
        EXPECT_TRUE(has_text(outcome.err, "***@127.0.0.1"));
        EXPECT_EQ((outcome.out + outcome.err).find("s3cr"), std::string::npos) << outcome;
    }
    EXPECT_FALSE(exists(scratch / "deep"));
    int files = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(scratch / "rec")) {
        if (!entry.is_regular_file()) continue;
        EXPECT_EQ(contents_of(entry.path()).find("s3cr"), std::string::npos) << entry.path();
        ++files;
    }
    EXPECT_EQ(files, 2);
    // The cameras that sent nothing do not keep the recording from opening.
    EXPECT_TRUE(ends(run_voxelscope({"process", scratch / "rec"}), 0));
}

TEST_F(LiveProcess, AScreenshotWaitsForItsTimeButNotForAnAbsentCamera) {
    film(h264);
    const auto server = serve(port, {0, 1});
    const Path scene = write_scene({port.address("south"), port.address("east"), other_port.address("west")});
    const Outcome outcome =
        run_voxelscope({"screenshot", scene, "-o", scratch / "s.png", "--panels", "--size", "800x500"});
    EXPECT_TRUE(ends(outcome, 0, {"800 x 500 at "}));
    EXPECT_TRUE(has_text(outcome.err, "west is absent"));
    EXPECT_GT(std::stod(outcome.out.substr(outcome.out.find(" at ") + 4)), 0.9);
}

}  // namespace
}  // namespace vs::test
