// How an engine times, aligns and drops the frames of live cameras, on a simulated clock.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "app/cli/support/unattended.hpp"
#include "engine/load_scene.hpp"
#include "engine/seek.hpp"
#include "tests/live/simulated_site.hpp"
#include "tests/support/backends.hpp"

namespace vs::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

bool has_every_frame(const Moment& moment) {
    return std::ranges::all_of(moment.states, &CameraState::present);
}

/// What `process` says of the cameras at its end.
std::string summary_of(Engine& engine) {
    testing::internal::CaptureStderr();
    LiveRun(engine.aligner().timebase(), std::nullopt).sum_up(engine.scene(), live_statuses(engine.aligner()));
    return testing::internal::GetCapturedStderr();
}

struct Timing {
    const char* name;
    std::string encoding;
    SimulatedCamera camera;
    bool follows_wall_clock;
};

std::ostream& operator<<(std::ostream& stream, const Timing& timing) {
    return stream << timing.name;
}

class EachTiming : public SimulatedSite, public testing::WithParamInterface<Timing> {
public:
    static std::vector<Timing> all() {
        // Over RTSP, the time of day comes a few seconds in.
        const SimulatedCamera far{.latency_s = 0.2, .jitter_s = 0.03, .wall_clock_after_s = 2};
        return {{"WallClock", h264, far, true},
                {"WallClockAndReorderedFrames", std::string(h264) + " -bf 2", far, true},
                {"WrongWallClock", hevc, {.latency_s = 0.005, .jitter_s = 0.03, .wall_clock_error_s = -1e6}, false},
                {"NoStamps", mjpeg, {.latency_s = 0.005, .jitter_s = 0.03, .has_stamps = false}, false}};
    }
};

INSTANTIATE_TEST_SUITE_P(Live, EachTiming, testing::ValuesIn(EachTiming::all()),
                         [](const auto& instance) { return instance.param.name; });

TEST_P(EachTiming, IsTrackedAtTheRightTimeOfDayLiveAndFromItsRecording) {
    const Timing& timing = GetParam();
    film(timing.encoding);
    for (std::size_t camera = 0; camera < names.size(); ++camera)
        (cameras[names[camera]] = timing.camera).clip = clip(camera);
    Engine engine(live_scene(), *backend, options());
    Recorder recorder(engine.scene(), engine.live_cameras(), {.folder = folder, .segment_s = 2});
    constexpr double settled_s = 6;
    play_until(engine, settled_s);
    // Times of arrival include the latency, but not the jitter.
    const double late_s = timing.follows_wall_clock ? 0 : timing.camera.latency_s;
    play_until(engine, 9, [&](const Moment& moment) {
        EXPECT_TRUE(has_every_frame(moment));
        EXPECT_NEAR(std::remainder(from_epoch_s(moment) - late_s, 1 / rate), 0, 1e-3);
    });
    recorder.finish();
    EXPECT_TRUE(has_text(summary_of(engine), timing.follows_wall_clock ? "0 outages; timed by its own clock"
                                                                       : "0 outages; timed by their arrival"));
    EXPECT_THAT(warnings, ElementsAre());
    EXPECT_TRUE(follows_ball(paths, 50, settled_s));
    EXPECT_TRUE(follows_ball(replayed_paths(), 50, settled_s));
}

using WrongClock = SimulatedSite;

TEST_F(WrongClock, OfOneCameraMovesNoTrack) {
    film(h264);
    for (const double error_s : {-0.3, 0.3, -0.1}) {
        for (auto& [name, camera] : cameras) camera.latency_s = 0.15;
        cameras["south"].wall_clock_error_s = error_s;
        paths.clear();
        Engine engine(live_scene(), *backend, options());
        play_until(engine, clock->elapsed_s() + 4);
        EXPECT_TRUE(follows_ball(paths, 50)) << error_s;
        EXPECT_EQ(engine.moment()->tracks.at(0).point.cameras, CameraSet(0b111)) << error_s;
        const std::string summary = summary_of(engine);
        EXPECT_TRUE(has_text(summary, fmt::format("timed by their arrival, by which its own clock is {:.3f} s {}\n",
                                                  std::abs(error_s), error_s < 0 ? "behind" : "ahead")));
        EXPECT_TRUE(has_text(summary, "timed by its own clock"));
    }
}

class LiveEngine : public SimulatedSite, public testing::WithParamInterface<std::string> {
protected:
    void SetUp() override { backend = backend_named(GetParam()); }
};

VS_ON_EACH_BACKEND(LiveEngine);

TEST_P(LiveEngine, EachMomentComesWithItsSlowestFrame) {
    film(h264);
    cameras["west"].latency_s = 0.055;
    Engine engine(live_scene(), *backend, options());
    play_until(engine, 1);
    play_until(engine, 5, [&](const Moment& moment) {
        EXPECT_TRUE(has_every_frame(moment));
        EXPECT_NEAR(clock->elapsed_s() - from_epoch_s(moment), 0.055, 1e-4);
    });
    EXPECT_NEAR(engine.moment()->states[0].delay_s, 0.055, 1e-3);
}

TEST_P(LiveEngine, WhenComputingFallsBehindTheOldestFramesGoAndEachIsCounted) {
    film(h264);
    Engine engine(live_scene(), *backend, options());
    const Aligner& aligner = engine.aligner();
    play_until(engine, 1);
    const auto next_moment = [&] {
        MomentPtr moment;
        for (int attempt = 0; attempt < 10 && !moment; ++attempt) moment = engine.step();
        return moment;
    };
    // First a third of the speed that it needs, then a halt beyond what a camera holds.
    for (int count = 0; count < 20; ++count) {
        clock->sleep(count < 19 ? 3 / rate : 4);
        const MomentPtr moment = next_moment();
        ASSERT_TRUE(moment);
        EXPECT_TRUE(has_every_frame(*moment)) << count;
        EXPECT_LT(clock->elapsed_s() - from_epoch_s(*moment), 1 + 2 / rate) << count;
    }
    play_until(engine, 9);
    ASSERT_TRUE(next_moment());
    EXPECT_NEAR(clock->elapsed_s() - from_epoch_s(*engine.moment()), 0.01, 1e-4);
    for (std::size_t camera = 0; camera < names.size(); ++camera) {
        const LiveStatus status = *aligner.live_status(camera);
        // It took 20 frames in 6.85 s, and then those of the last second.
        EXPECT_NEAR(static_cast<double>(status.dropped), 6.85 * rate - 20 - rate, 1);
        EXPECT_EQ(status.outages, 0);
        EXPECT_EQ(aligner.used(camera) + aligner.skipped(camera) + status.dropped, status.received);
    }
}

TEST_P(LiveEngine, CamerasOfOtherRatesAndAFileMeetAtTheirNearestFrames) {
    film(h264);
    cameras["south"].speed = 1.5;
    cameras["east"].speed = 0.4;
    Engine engine(load_scene(write_scene({address("south"), address("east"), "west.mkv"})), *backend, options());
    play_until(engine, 1);
    int moments = 0;
    play_until(engine, 3.2, [&](const Moment& moment) {
        ++moments;
        EXPECT_TRUE(has_every_frame(moment));
        EXPECT_NEAR(moment.states[0].lag_s, 0, 1e-9);
        EXPECT_LE(std::abs(moment.states[1].lag_s), 0.5 / (0.4 * rate) + 1e-6);
        EXPECT_LE(std::abs(moment.states[2].lag_s), 0.5 / rate + 1e-6);
    });
    EXPECT_GE(moments, 60);
    EXPECT_NEAR(engine.aligner().live_status(0)->rate, 1.5 * rate, 1e-6);
    EXPECT_NEAR(engine.aligner().live_status(1)->rate, 0.4 * rate, 1e-6);
}

TEST_P(LiveEngine, ASlowCameraCostsTheOthersNoFrames) {
    film(h264 + std::string(" -g 1"));
    for (const double slow_rate : {1.0, 0.5}) {
        cameras["west"].speed = slow_rate / rate;
        Engine engine(live_scene({fmt::format("camera.west.frame_rate={}", slow_rate)}), *backend, options());
        const Aligner& aligner = engine.aligner();
        play_until(engine, clock->elapsed_s() + 8);
        EXPECT_EQ(aligner.live_status(2)->state, LiveStatus::State::live);
        EXPECT_EQ(aligner.live_status(0)->dropped, 0) << slow_rate;
        EXPECT_GE(aligner.used(0), 7 * rate) << slow_rate;
        if (slow_rate == 1) {
            EXPECT_GE(aligner.used(2), 6);
        }
    }
}

TEST_P(LiveEngine, TheOthersGoOnWhileTheFirstCameraIsAbsentStalledOrEnded) {
    film(h264);
    cameras["south"].states = {{0, State::off},       {2, State::sending}, {6, State::silent},
                               {9.1, State::sending}, {11.7, State::off},  {12, State::sending}};
    Engine engine(live_scene(), *backend, options());
    int moments = 0;
    play_until(engine, 14, [&](const Moment& moment) {
        const int frame = moments++;
        ASSERT_NEAR(from_epoch_s(moment), frame / rate, 1e-4);
        // A moment waits for a silent camera for 0.25 s and two frames, and looks again every twentieth of a second.
        EXPECT_LT(clock->elapsed_s() - from_epoch_s(moment), 0.41) << frame;
        // Each time, it comes back with its next keyframe.
        const bool has_south = (frame >= 50 && frame < 120) || (frame >= 190 && frame < 234) || frame >= 250;
        EXPECT_EQ(moment.states[0].present, has_south) << frame;
        EXPECT_TRUE(moment.states[1].present && moment.states[2].present) << frame;
    });
    EXPECT_GE(moments, 14 * rate);
    const std::string south = "camera \"south\": " + address("***");
    EXPECT_THAT(warnings, ElementsAre("0.00 " + south + " is absent: connection refused; trying again",
                                      "2.51 camera \"south\": joined after 3 s",
                                      "8.96 " + south + " is lost: no frame for 3 s; trying again",
                                      "9.51 camera \"south\": back after 1 s",
                                      "11.71 " + south + " is lost: it ended the stream; trying again",
                                      "12.51 camera \"south\": back after 1 s"));
    EXPECT_TRUE(has_text(summary_of(engine), "0 dropped, 2 outages"));
    EXPECT_TRUE(follows_ball(paths, 12 * rate));
    EXPECT_EQ(engine.moment()->tracks.at(0).point.cameras, CameraSet(0b111));
}

using LiveFaults = SimulatedSite;

TEST_F(LiveFaults, ASteadyCameraThatStallsDelaysNoMomentByAFifthOfASecond) {
    film(h264);
    cameras["south"].states = {{0, State::sending}, {32, State::silent}};
    // This one is regularly a frame and a half late, and loses no frame for that.
    cameras["west"].jitter_s = 0.075;
    Engine engine(live_scene(), *backend, options());
    play_until(engine, 31);
    int moments = 0;
    play_until(engine, 34, [&](const Moment& moment) {
        ++moments;
        EXPECT_LT(clock->elapsed_s() - from_epoch_s(moment), 0.2) << moment.time_s;
        EXPECT_EQ(moment.states[0].present, from_epoch_s(moment) < 31.99) << moment.time_s;
        EXPECT_TRUE(moment.states[1].present && moment.states[2].present) << moment.time_s;
    });
    EXPECT_NEAR(moments, 3 * rate, 3);
}

TEST_F(LiveFaults, AHoldUpOfTheWholeNetworkCostsSteadyCamerasNoFrame) {
    film(h264);
    for (double end_s = 32.2; auto& [name, camera] : cameras) camera.hold_up_s = {32, end_s += 0.01};
    Engine engine(live_scene(), *backend, options());
    play_until(engine, 31);
    play_until(engine, 33, [&](const Moment& moment) { EXPECT_TRUE(has_every_frame(moment)) << moment.time_s; });
    EXPECT_EQ(engine.aligner().live_status(2).value().dropped, 0U);
}

TEST_F(LiveFaults, AttemptsToConnectGrowRarerAndMorePatient) {
    cameras["south"].states = {{0, State::off}};
    cameras["east"].states = {{0, State::silent}};
    cameras["west"].states = {{0, State::refusing_login}};
    const auto connected = connect_all(live_scene());
    clock->sleep(61);
    std::vector<double> refused_s{0};
    for (double pause_s = 0.25; refused_s.back() + pause_s < 61; pause_s = std::min(1.5 * pause_s, 5.0))
        refused_s.push_back(refused_s.back() + pause_s);
    EXPECT_THAT(cameras["south"].attempts_s, Pointwise(DoubleNear(1e-9), refused_s));
    // The same pauses, after 4 s without an answer and then after 12 s.
    EXPECT_THAT(cameras["east"].attempts_s, ElementsAre(0, 4.25, 16.625, 29.1875, 42.03125, 55.296875));
    EXPECT_THAT(cameras["west"].attempts_s, ElementsAre(0, 30, 60));
    // One for each cause, however often it recurs.
    EXPECT_EQ(warnings.size(), 4) << testing::PrintToString(warnings);
}

TEST_F(LiveFaults, ACameraWhoseKeyframeIsLongInComingIsNotCalledUndecodable) {
    film(h264 + std::string(" -g 1000 -sc_threshold 0"), 4);
    clock->sleep(1);
    Engine engine(load_scene(write_scene({address("south")})), *backend, options());
    play_until(engine, 9);
    EXPECT_THAT(warnings, ElementsAre(testing::HasSubstr("is absent: no keyframe has come yet"),
                                      "8.01 camera \"south\": joined after 4 s"));
}

TEST_F(LiveFaults, SeekingWaitsForItsTimeButNotForAnAbsentCamera) {
    film(h264);
    cameras["west"].states = {{0, State::off}};
    Engine engine(live_scene(), *backend, options());
    EXPECT_TRUE(seek(engine, 1));
    EXPECT_NEAR(engine.moment()->time_s, 1, 1e-4);
    EXPECT_NEAR(clock->elapsed_s(), 1.01, 1e-4);

    // Without any camera, it gives up 6 s after the time asked for, and looks every tenth of a second.
    cameras["south"].states[1.02] = cameras["east"].states[1.02] = State::off;
    EXPECT_TRUE(seek(engine, 2));
    EXPECT_NEAR(clock->elapsed_s(), 1.01 + 2 + 6 + 0.05, 0.051);
}

using UnattendedRun = SimulatedSite;

TEST_F(UnattendedRun, ItsDurationCountsFromTheFirstFrame) {
    film(h264);
    for (auto& [name, camera] : cameras) camera.states = {{0, State::off}, {1, State::sending}};
    Engine engine(live_scene(), *backend, options());
    const LiveRun run(engine.aligner().timebase(), 2.99);
    int moments = 0;
    while (run.step(engine, [] {})) ++moments;
    EXPECT_EQ(moments, 3 * rate);
    EXPECT_NEAR(from_epoch_s(*engine.moment()), 1.5 + 3 - 1 / rate, 1e-4);
    EXPECT_TRUE(run.is_over());
    EXPECT_EQ(run.describe(live_statuses(engine.aligner())), "0:00:03, 3 of 3 cameras, 0 frames dropped");
}

TEST_F(UnattendedRun, CamerasThatNeverAnswerHoldNothingUp) {
    for (auto& [name, camera] : cameras) camera.states = {{0, State::silent}};
    {
        Engine engine(live_scene(), *backend, options());
        const LiveRun run(engine.aligner().timebase(), 0.32);
        EXPECT_FALSE(run.step(engine, [] {}));
        EXPECT_TRUE(has_text(error_of([&] { run.sum_up(engine.scene(), {}); }), "no camera sent a frame"));
    }
    EXPECT_NEAR(clock->elapsed_s(), 0.35, 1e-6);
}

TEST_F(UnattendedRun, PicturesThatDoNotFitAreAnErrorOnlyWhileSomeoneIsStillThere) {
    film(h264);
    const Scene scene = live_scene({"camera.east.resolution=160,90"});
    const auto run_for = [&](double duration_s) {
        Engine engine(scene, *backend, options());
        const LiveRun run(engine.aligner().timebase(), duration_s);
        while (run.step(engine, [] {})) EXPECT_FALSE(engine.moment()->states[1].present);
    };
    const std::string misfit = "camera \"east\": the picture is 160 x 120, but the calibration is for 160 x 90";
    EXPECT_TRUE(has_text(error_of([&] { run_for(1); }), misfit));

    cameras["east"].states = {{0, State::off}, {clock->elapsed_s() + 10, State::sending}};
    warnings.clear();
    run_for(15);
    EXPECT_THAT(warnings, testing::Contains(testing::HasSubstr(misfit)).Times(1));
}

TEST_F(LiveFaults, ASlowFirstCameraCostsTheOthersNoFrames) {
    film(h264 + std::string(" -g 1"));
    // It is the first by its name too.
    cameras["east"].speed = 0.2;
    Scene scene = live_scene();
    std::swap(scene.cameras[0], scene.cameras[1]);
    Engine engine(scene, *backend, options());
    play_until(engine, 2);
    const std::uint64_t skipped = engine.aligner().skipped(1);
    int moments = 0;
    play_until(engine, 7, [&](const Moment& /*moment*/) { ++moments; });
    EXPECT_NEAR(moments, 5 * rate, 5);
    EXPECT_EQ(engine.aligner().skipped(1), skipped);
}

TEST_F(LiveFaults, ACameraThatRepeatsOnePictureSitsOutAndThatIsAnOutage) {
    film(mjpeg);
    scratch.ffmpeg("-i east.mkv -i east.mkv -filter_complex freezeframes=first=40:last=69:replace=39 " +
                   std::string(h264) + " held.mkv");
    cameras["east"].clip = scratch / "held.mkv";
    Engine engine(live_scene(), *backend, options());
    play_until(engine, 4.5, [&](const Moment& moment) {
        const long frame = std::lround(from_epoch_s(moment) * rate);
        if (frame % 10 == 0) return;  // a keyframe may look like a new picture
        EXPECT_EQ(moment.states[1].is_frozen, frame > 41 && frame < 70) << frame;
        EXPECT_EQ(moment.states[1].live->state == LiveStatus::State::lost, moment.states[1].is_frozen);
    });
    EXPECT_EQ(engine.aligner().live_status(1)->outages, 1);
    EXPECT_THAT(warnings, ElementsAre(testing::HasSubstr("camera \"east\": its picture has frozen at 1.9")));
    // Of 90 frames, 12 confirm the track and 3 are keyframes of the frozen picture.
    EXPECT_TRUE(follows_ball(paths, 90 - 12 - 3));
}

TEST_F(LiveFaults, ATrackOutlastsASecondThatAllCamerasLackAndHasNoRowInIt) {
    film(mjpeg);
    for (auto& [name, camera] : cameras)
        camera.states = {{0, State::sending}, {2, State::silent}, {3.4, State::sending}};
    Engine engine(live_scene(), *backend, options());
    play_until(engine, 6);
    ASSERT_EQ(paths.size(), 1U);
    EXPECT_LT(paths.begin()->second.front().time_s, 2);
    EXPECT_GT(paths.begin()->second.back().time_s, 5);
    for (const auto& point : paths.begin()->second)
        EXPECT_TRUE(point.time_s < 2 || point.time_s > 3.39) << point.time_s;
}

TEST_F(LiveFaults, TracksEndWhenAllCamerasLackThreeSeconds) {
    film(mjpeg);
    for (auto& [name, camera] : cameras) camera.states = {{0, State::sending}, {2, State::silent}, {5, State::sending}};
    Engine engine(live_scene(), *backend, options());
    play_until(engine, 9);
    ASSERT_EQ(paths.size(), 2U);
    EXPECT_LT(paths.begin()->second.back().time_s, 2);
}

}  // namespace
}  // namespace vs::test
