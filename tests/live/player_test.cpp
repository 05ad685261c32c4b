// The player as the window uses it, on a simulated clock.
#include "engine/player.hpp"

#include <glm/geometric.hpp>

#include "engine/load_scene.hpp"
#include "render/handover/handover.hpp"
#include "tests/live/simulated_site.hpp"
#include "tests/support/backends.hpp"

namespace vs::test {
namespace {

class LivePlayer : public SimulatedSite, public testing::WithParamInterface<std::string> {
protected:
    void SetUp() override { backend = backend_named(GetParam()); }
};

VS_ON_EACH_BACKEND(LivePlayer);

TEST_P(LivePlayer, APlannedSceneGainsLiveCamerasRecordsThemAndShowsTheirLoss) {
    film(h264);
    const Instance instance;
    const Gpu gpu(instance, backend->uuid());
    Handover handover(gpu, *backend);
    Player player(*backend, handover, {}, clock, connector());
    const auto shown = [&]() -> const Moment& { return *handover.take()->showing.moment; };
    const auto shown_after = [&](double duration_s) -> const Moment& {
        clock->sleep(duration_s);
        return shown();
    };
    const auto change_to = [&](const Scene& scene) -> const Moment& {
        player.change(scene, 1);
        player.wait_idle();
        return shown();
    };

    const Scene live = live_scene();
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
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): what is shown changes below
    const Moment tracked = shown_after(2);
    ASSERT_FALSE(tracked.records.empty());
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
    // The recording goes on while paused: for three cameras, in rounds of 0.4 s.
    const std::uint64_t frames = player.status().recording->frames;
    clock->sleep(2);
    EXPECT_NEAR(static_cast<double>(player.status().recording->frames - frames), 3 * 2 * rate, 3 * 0.4 * rate);
    player.record(std::nullopt);
    player.set_playing(true);
    player.wait_idle();
    EXPECT_TRUE(shown_after(1).states[0].present);
    EXPECT_GT(shown().time_s, tracked.time_s + 2);
    EXPECT_FALSE(player.status().recording);
    EXPECT_EQ(load_scene(scratch / "rec").cameras[0].source[0], "south.segments");

    for (auto& [name, camera] : cameras) camera.states[clock->elapsed_s()] = State::off;
    EXPECT_FALSE(shown_after(1).states[0].present);
    EXPECT_EQ(shown().states[0].live->outages, 1);
    std::string said;
    for (const Message& message : player.take_messages()) said += message.text + "\n";
    EXPECT_TRUE(has_text(said, "camera \"renamed\": rtsp:"));
    EXPECT_TRUE(has_text(said, "Recorded "));
    EXPECT_TRUE(has_text(said, "\"south\" is not being recorded"));
    EXPECT_EQ(said.find("\"renamed\" is not being recorded"), std::string::npos);
    EXPECT_EQ(handover.take()->showing.opening, 1);
}

TEST_P(LivePlayer, FilesPlayAtTheSpeedThatIsAsked) {
    film(h264);
    const Instance instance;
    const Gpu gpu(instance, backend->uuid());
    Handover handover(gpu, *backend);
    Player player(*backend, handover, {}, clock);
    player.open(load_scene(write_scene({"south.mkv", "east.mkv"})));
    player.wait_idle();
    for (const double speed : {0.25, 2.0}) {
        const double from_s = handover.take()->showing.moment->time_s;
        player.set_speed(speed);
        player.set_playing(true);
        clock->sleep(1.01 / speed);
        player.set_playing(false);
        player.wait_idle();
        // One or two moments come at once, and a pause goes on by one.
        EXPECT_NEAR(handover.take()->showing.moment->time_s - from_s, 1 + 2.5 / rate, 0.51 / rate) << speed;
    }
}

}  // namespace
}  // namespace vs::test
