// `process`, `check` and `screenshot` on cameras that real servers play.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fmt/format.h>

#include "tests/app/small_scene.hpp"
#include "tests/live/served_site.hpp"

namespace vs::test {
namespace {

using LiveProcess = ServedSite;

/// How a warning about this camera begins.
std::string about(const std::string& camera, const Port& port, const std::string& start = "rtsp://") {
    return fmt::format("\"{}\": {}", camera, port.address("***", start));
}

TEST_F(LiveProcess, AnAddressOfSomethingElseThanAStreamSaysWhatItIs) {
    film(mjpeg);
    const auto server = serve(port, {0}, {"--http"});
    const Path scene = write_scene(
        {port.address("", "http://"), port.address("shot.jpg", "http://"), port.address("live.m3u8", "http://")});
    EXPECT_TRUE(ends(run_check(scene), 1,
                     {"/ now: it gives a web page", "*** now: it gives one picture", "*** now: it gives a playlist"}));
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
        const Outcome outcome = run_check(scene);
        EXPECT_TRUE(has_text(outcome.out, "south: 160 x 120, ")) << file << outcome;
    }
}

TEST_F(LiveProcess, CamerasWithACertificateOfTheirOwnAndALoginAreReadOverTls) {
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
    Words command{"process", scene, "--tracks", "-"};
    for (const char* name : names)
        command.insert(command.end(), {"--set", fmt::format("camera.{}.certificate=certificate", name)});
    Process process(voxelscope(command));
    // A track takes both of the cameras that let it in.
    EXPECT_TRUE(has_rows(process)) << process.so_far();
    EXPECT_TRUE(
        says(process, about("west", other_port, "https://***@") + " is absent: it refuses the user or the password"))
        << process.so_far();
    EXPECT_TRUE(ends(stop(process), 0));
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
    const Outcome outcome = run_check(scene);
    EXPECT_TRUE(has_text(outcome.out, "south: 160 x 120, "));
    EXPECT_TRUE(has_text(outcome.err, "\"east\": cannot read " + port.address("***", "rtsp://***@") +
                                          " now: it refuses the user or the password"));
}

TEST_F(LiveProcess, AServerThatIsAbsentStallsOrEndsIsNamedAndFoundAgain) {
    film(h264);
    Process process(voxelscope({"process", write_scene({port.address("south")})}));
    ASSERT_TRUE(says(process, about("south", port) + " is absent: connection refused")) << process.so_far();
    auto server = serve(port, {0});
    ASSERT_TRUE(says(process, "\"south\": joined")) << process.so_far();
    server->pause();
    ASSERT_TRUE(says(process, about("south", port) + " is lost: no frame for 3 s")) << process.so_far();
    server->resume();
    ASSERT_TRUE(says(process, "\"south\": back")) << process.so_far();

    server.reset();
    ASSERT_TRUE(says(process, about("south", port) + " is lost", 2)) << process.so_far();
    server = serve(port, {0});
    ASSERT_TRUE(says(process, "\"south\": back", 2)) << process.so_far();
    server->pause();
    const Outcome outcome = stop(process);
    EXPECT_TRUE(ends(outcome, 0));
    EXPECT_TRUE(has_text(outcome.err, " outages; timed by "));
}

TEST_F(LiveProcess, RowsSurviveAKillAndTheNextRunKeepsThem) {
    film(h264);
    const auto server = serve(port, {0, 1, 2});
    const Words command{"process", write_scene(port), "--tracks", scratch / "t.csv", "--detections", scratch / "d.csv"};
    Process process(voxelscope(command));
    for (const char* file : {"t.csv", "d.csv"}) {
        ASSERT_TRUE(
            eventually([&] { return exists(scratch / file) && std::ranges::count(scratch.get(file), '\n') > 10; }));
    }
    EXPECT_EQ(stop(process, SIGKILL).status, -SIGKILL);
    const std::string rows = scratch.get("t.csv");
    EXPECT_TRUE(rows.ends_with("Z\n"));
    EXPECT_GT(std::ranges::count(rows, '\n'), 10);
    for (const auto& [id, path] : paths_by_utc(rows, epoch_s)) {
        EXPECT_GT(path.front().time_s, 0);
        EXPECT_LT(path.back().time_s, SystemClock().unix_s() - epoch_s + 0.5);
    }
    EXPECT_GT(std::ranges::count(scratch.get("d.csv"), '\n'), 10);

    const Outcome again = run_voxelscope({"process", command[1], "--tracks", scratch / "t.csv", "--frames", "1"});
    EXPECT_TRUE(ends(again, 0));
    EXPECT_EQ(scratch.get("t.1.csv"), rows);
}

TEST_F(LiveProcess, ObservationsSurviveAKillAndTrackAgainAtTheirTimesOfDay) {
    film(h264);
    const auto server = serve(port, {0, 1, 2});
    Process process(
        voxelscope({"process", write_scene(port), "--observations", folder, "--tracks", scratch / "t.csv"}));
    ASSERT_TRUE(
        eventually([&] { return exists(scratch / "t.csv") && std::ranges::count(scratch.get("t.csv"), '\n') > 30; }));
    EXPECT_EQ(stop(process, SIGKILL).status, -SIGKILL);
    const Outcome again = run_voxelscope({"process", folder, "--tracks", "-"});
    ASSERT_TRUE(ends(again, 0));
    const Paths paths = paths_by_utc(again.out, epoch_s);
    EXPECT_FALSE(paths.empty());
    for (const auto& [id, path] : paths) {
        EXPECT_GT(path.front().time_s, 0);
        EXPECT_LT(path.back().time_s, SystemClock().unix_s() - epoch_s + 0.5);
    }
}

TEST_F(LiveProcess, ReadersThatStallHoldNothingUp) {
    film(h264);
    const auto server = serve(port, {0, 1, 2});
    const Path scene = write_scene(port);
    const Path full = scratch / "full", unread = scratch / "unread";
    for (const Path& pipe : {full, unread}) ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
    const int reader = open(full.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC);
    while (write(reader, "\n", 1) == 1) continue;
    for (const auto& [tracks, streams] : {std::pair{Path("-"), ">\"$0\""}, std::pair{unread, "2>\"$0\""}}) {
        remove(scratch / "d.csv");
        Words command = voxelscope({"process", scene, "--tracks", tracks, "--detections", scratch / "d.csv"});
        command.insert(command.begin(), {"sh", "-c", std::string("exec \"$@\" ") + streams, full});
        Process process(command);
        ASSERT_TRUE(eventually(
            [&] { return exists(scratch / "d.csv") && std::ranges::count(scratch.get("d.csv"), '\n') > 30; }));
        const Outcome outcome = stop(process);
        EXPECT_EQ(outcome.status, 0) << outcome;
        EXPECT_EQ(bool(has_text(outcome.err, "the reader of the tracks missed ")), tracks == "-") << outcome;
    }
    close(reader);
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
    Process check(voxelscope({"check", scene}));
    Process process(voxelscope({"process", scene, "--tracks", "-"}));
    ASSERT_TRUE(says(process, "is absent: no answer for 4 s", 2)) << process.so_far();
    EXPECT_TRUE(ends(stop(process), 0, {"utc\n"}));
    EXPECT_TRUE(ends(check.finish(), 1, {"\"south\": cannot read", "no answer", "connection refused"}));
    EXPECT_TRUE(ends(run_voxelscope({"process", scene, "--duration", "0.3"}), 1, {"no camera sent a frame"}));
    EXPECT_TRUE(
        ends(run_voxelscope({"record", scene, "-o", scratch / "r", "--duration", "0.3"}), 1, {"no camera sent"}));
    EXPECT_TRUE(is_empty(scratch / "r"));
}

TEST_F(LiveProcess, WhatCanNeverWorkFailsAtTheStart) {
    const Path scene = write_scene(port);
    for (const char* output : {"/dev/full", "no-such-folder/t.csv"})
        EXPECT_TRUE(
            ends(run_voxelscope({"process", scene, "--tracks", scratch / output}), 1, {"cannot write", output}));
    EXPECT_TRUE(ends(run_voxelscope({"record", scene, "-o", scene / "x"}), 1, {"cannot record in"}));
    EXPECT_TRUE(ends(run_voxelscope({"record", scene, "-o", scratch.path()}), 1, {"holds scene.toml already"}));
    EXPECT_TRUE(ends(run_voxelscope({"process", write_scene(port, "ftp://")}), 1, {"\"south\"", "not rtsp, "}));
    EXPECT_TRUE(ends(run_voxelscope({"process", write_scene(port, "rtsp://127.0.0.1:se/cret@")}), 1, {"%2F"}));
    EXPECT_TRUE(
        ends(run_voxelscope({"record", write_scene({"a.mp4"}), "-o", scratch / "r"}), 1, {"no camera is live"}));
}

TEST_F(LiveProcess, NoPasswordIsShownOrRecorded) {
    film(h264);
    const auto server = serve(port, {0, 1, 2}, {"--login", "user:s3cr/et"});
    const std::string right = "rtsp://user:s3cr%2Fet@";
    const std::string scene = write_scene({port.address("south", right), port.address("east", "rtsp://user:s3cr@"),
                                           other_port.address("west?token=s3cr", "http://user:s3cr@")});
    Process recorder(voxelscope({"record", scene, "-o", folder}));
    Process process(voxelscope({"process", scene}));
    ASSERT_TRUE(eventually([&] { return !segments("south").empty(); })) << recorder.so_far();
    for (Process* one : {&recorder, &process}) {
        EXPECT_TRUE(says(*one, about("east", port, "rtsp://***@") + " is absent: it refuses the user or the password"))
            << one->so_far();
        EXPECT_TRUE(says(*one, "is absent: connection refused")) << one->so_far();
    }
    const Outcome recorded = stop(recorder);
    EXPECT_TRUE(ends(recorded, 0));
    const Outcome checked = run_check(scene);
    EXPECT_TRUE(has_text(checked.out, "south: 160 x 120, "));
    for (const Outcome& outcome :
         {recorded, checked, stop(process),
          run_voxelscope({"process", scene, "--set", "camera.none.source=" + port.address("x", right)}),
          run_voxelscope({"process", scene, port.address("x", right)}),
          run_voxelscope({"record", scene, "-o", scratch / "deep", "--duration", "0.1", "--set",
                          "camera.south.depth=" + port.address("depth", right)}),
          run_voxelscope({"check", port.address("x", right)})}) {
        EXPECT_TRUE(has_text(outcome.err, "***@127.0.0.1"));
        EXPECT_EQ((outcome.out + outcome.err).find("s3cr"), std::string::npos) << outcome;
    }
    EXPECT_FALSE(exists(scratch / "deep"));
    std::size_t files = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
        if (!entry.is_regular_file()) continue;
        EXPECT_EQ(contents_of(entry.path()).find("s3cr"), std::string::npos) << entry.path();
        ++files;
    }
    EXPECT_EQ(files, 1 + segments("south").size());
    // The cameras that sent nothing do not keep the recording from opening.
    EXPECT_TRUE(ends(run_voxelscope({"process", folder}), 0));
}

TEST_F(LiveProcess, AScreenshotIsTakenThoughACameraIsAbsent) {
    film(h264);
    const auto server = serve(port, {0, 1});
    const Path scene = write_scene({port.address("south"), port.address("east"), other_port.address("west")});
    const Outcome outcome =
        run_voxelscope({"screenshot", scene, "-o", scratch / "s.png", "--panels", "--size", "800x500"});
    EXPECT_TRUE(ends(outcome, 0, {"800 x 500 at "}));
    EXPECT_TRUE(has_text(outcome.err, about("west", other_port) + " is absent"));
}

}  // namespace
}  // namespace vs::test
