// Live cameras as the window uses them.
#include <thread>

#include <fmt/format.h>
#include <glm/geometric.hpp>

#include "engine/engine.hpp"
#include "engine/load_scene.hpp"
#include "engine/player.hpp"
#include "render/handover/handover.hpp"
#include "tests/live/rig.hpp"
#include "tests/support/backends.hpp"

namespace vs::test {
namespace {

class LiveEngine : public LiveSite, public testing::WithParamInterface<std::string> {
protected:
    void SetUp() override {
        backend = backend_named(GetParam());
        if (backend) LiveSite::SetUp();
    }
    static bool play_until(Engine& engine, const std::function<bool()>& arrived) {
        const double end_s = steady_now_s() + 120;
        while (!arrived() && steady_now_s() < end_s) engine.step();
        return arrived();
    }
    static bool has_every_frame(Engine& engine) {
        return std::ranges::all_of(engine.aligner().frames(), [](const FramePtr& frame) { return frame != nullptr; });
    }

    std::unique_ptr<Backend> backend;
    Port port, other_port;
};

VS_ON_EACH_BACKEND(LiveEngine);

TEST_P(LiveEngine, WhenComputingFallsBehindTheOldestFramesGoAndEachIsCounted) {
    film(h264);
    const auto server = serve(port, {0, 1, 2});
    Engine engine(load_scene(write_scene(port)), *backend, {});
    const Aligner& aligner = engine.aligner();
    ASSERT_TRUE(play_until(engine, [&] { return has_every_frame(engine); }));
    // First a third of the speed that it needs, then a halt beyond what a camera holds.
    int whole = 0;
    for (int moment = 0; moment < 20; ++moment) {
        std::this_thread::sleep_for(std::chrono::duration<double>(moment < 19 ? 3 / rate : 4));
        ASSERT_TRUE(eventually([&] { return engine.step() != nullptr; }));
        whole += has_every_frame(engine) ? 1 : 0;
        EXPECT_LT(*aligner.timebase()->now_s() - aligner.time_s(), 2.2);
    }
    EXPECT_GE(whole, 18);
    ASSERT_TRUE(play_until(engine, [&] { return *aligner.timebase()->now_s() - aligner.time_s() < 0.15; }));
    for (std::size_t camera = 0; camera < names.size(); ++camera) {
        const LiveStatus status = *aligner.live_status(camera);
        EXPECT_GT(status.dropped, 3 * rate);
        EXPECT_EQ(status.outages, 0);
        // A few are on their way.
        EXPECT_NEAR(static_cast<double>(aligner.used(camera) + aligner.skipped(camera) + status.dropped),
                    static_cast<double>(status.received) - 4, 4);
    }
}

TEST_P(LiveEngine, CamerasOfOtherRatesAndAFileMeetAtTheirNearestFrames) {
    film(h264);
    const auto fast = serve(port, {0}, {"--speed=1.5"});
    const auto slow = serve(other_port, {1}, {"--speed=0.4"});
    scratch.ffmpeg("-stream_loop 30 -i west.mkv -c copy long.mkv");
    Engine engine(load_scene(write_scene({port.address("south"), other_port.address("east"), "long.mkv"})), *backend,
                  {});
    const Aligner& aligner = engine.aligner();
    ASSERT_TRUE(play_until(engine, [&] { return has_every_frame(engine); }));
    int nearest = 0;
    for (int moment = 0; moment < 60; ++moment) {
        ASSERT_TRUE(eventually([&] { return engine.step() != nullptr; }));
        const std::span<const double> lags_s = aligner.lags_s();
        nearest += has_every_frame(engine) && std::abs(lags_s[0]) < 1e-9 && std::abs(lags_s[1]) < 0.6 / (0.4 * rate) &&
                           std::abs(lags_s[2]) < 0.6 / rate
                       ? 1
                       : 0;
    }
    EXPECT_GE(nearest, 50);
    EXPECT_NEAR(aligner.live_status(0)->rate, 1.5 * rate, 1);
    EXPECT_NEAR(aligner.live_status(1)->rate, 0.4 * rate, 0.5);
}

TEST_P(LiveEngine, ASlowCameraCostsTheOthersNoFrames) {
    film(h264 + std::string(" -g 1"));
    const auto fast = serve(port, {0, 1});
    for (const double slow_rate : {1.0, 0.5}) {
        const auto slow = serve(other_port, {2}, {fmt::format("--speed={}", slow_rate / rate)});
        const Path scene = write_scene({port.address("south"), port.address("east"), other_port.address("west")});
        Engine engine(load_scene(scene, Words{fmt::format("camera.west.frame_rate={}", slow_rate)}), *backend, {});
        const Aligner& aligner = engine.aligner();
        ASSERT_TRUE(play_until(engine, [&] { return aligner.live_status(2)->state == LiveStatus::State::live; }));
        const std::uint64_t dropped = aligner.live_status(0)->dropped;
        const double end_s = aligner.timebase()->now_s().value_or(0) + 4;
        ASSERT_TRUE(play_until(engine, [&] { return aligner.time_s() > end_s; }));
        EXPECT_LE(aligner.live_status(0)->dropped, dropped + 4) << slow_rate;
        if (slow_rate == 1) {
            EXPECT_GE(aligner.used(2), 3);
        }
    }
}

TEST_P(LiveEngine, APlannedSceneGainsLiveCamerasRecordsThemAndShowsTheirLoss) {
    film(h264);
    auto server = serve(port, {0, 1, 2});
    const Instance instance;
    const Gpu gpu(instance, backend->uuid());
    Handover handover(gpu, *backend);
    Player player(*backend, handover, {});
    const auto shown = [&]() -> const Moment& { return *handover.take()->showing.moment; };
    const auto change_to = [&](const Scene& scene) -> const Moment& {
        player.change(scene, 1);
        player.wait_idle();
        return shown();
    };

    const Scene live = load_scene(write_scene(port));
    Scene scene = live;
    scene.cameras.clear();
    player.open(scene, 1.0);
    player.step(1);
    player.wait_idle();
    EXPECT_TRUE(shown().states.empty());
    scene.cameras = live.cameras;
    for (SceneCamera& camera : scene.cameras) camera.source.clear();
    EXPECT_FALSE(change_to(scene).states[2].present);
    scene.cameras[1].source = {"east.mkv"};
    EXPECT_TRUE(change_to(scene).states[1].present);
    scene.cameras[0].source = {"missing.mkv"};
    change_to(scene);
    EXPECT_EQ(handover.take()->showing.refusals, 1);

    EXPECT_TRUE(change_to(live).is_live);
    player.record(RecordingOptions{scratch / "rec"});
    ASSERT_TRUE(eventually([&] { return !shown().records.empty(); }));
    const Moment tracked = shown();
    const TrackPoint point = tracked.records[0].points().back();
    EXPECT_LT(glm::distance(point.position, ball_at(*tracked.utc_zero_s + point.time_s - epoch_s)), 0.25);

    // The cameras that stay are not connected anew, so their counts go on.
    scene = live;
    scene.cameras.erase(scene.cameras.begin());
    scene.cameras[0].name = "renamed";
    EXPECT_GE(change_to(scene).states[0].live->received, tracked.states[1].live->received);
    scene.cameras.push_back(live.cameras[0]);
    change_to(scene);
    player.seek(0);
    player.set_playing(false);
    player.wait_idle();
    ASSERT_TRUE(eventually([&] { return player.status().recording->frames > 60; }));
    player.record(std::nullopt);
    player.set_playing(true);
    player.wait_idle();
    ASSERT_TRUE(eventually([&] { return shown().states[0].present && shown().time_s > tracked.time_s; }));
    EXPECT_FALSE(player.status().recording);
    EXPECT_EQ(load_scene(scratch / "rec").cameras[0].source[0], "south.segments");

    server.reset();
    ASSERT_TRUE(eventually([&] { return !shown().states[0].present && shown().states[0].live->outages == 1; }));
    std::string said;
    EXPECT_TRUE(eventually([&] {
        for (const Message& message : player.take_messages()) said += message.text + "\n";
        return said.find("camera \"renamed\": rtsp:") != std::string::npos;
    }));
    EXPECT_TRUE(has_text(said, "Recorded "));
    EXPECT_TRUE(has_text(said, "\"south\" is not being recorded"));
    EXPECT_EQ(said.find("\"renamed\" is not being recorded"), std::string::npos);
    EXPECT_EQ(handover.take()->showing.opening, 1);
}

}  // namespace
}  // namespace vs::test
