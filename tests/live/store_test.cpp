// Live cameras' results in a store.
#include <sys/resource.h>

#include <csignal>
#include <random>
#include <thread>

#include "core/settings.hpp"
#include "engine/keeping/store_choice.hpp"
#include "engine/keeping/write_queue.hpp"
#include "engine/player.hpp"
#include "render/handover/handover.hpp"
#include "tests/app/small_scene.hpp"
#include "tests/live/served_site.hpp"
#include "tests/live/simulated_site.hpp"
#include "tests/store/flights.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/environment.hpp"

namespace vs::test {
namespace {

using LiveStore = ServedSite;

TEST_F(LiveStore, ARunKeepsOneUnaskedThatOutlivesKillsAndHoldsNoPassword) {
    film(h264);
    const auto server = serve(port, {0, 1, 2}, {"--login", "user:hunter2"});
    const Path scene = write_scene(port, "rtsp://user:hunter2@");
    scratch.put("scene.toml", scratch.get("scene.toml") + "\n# the password is hunter2\n");
    const Path file = scratch / "scene.db";
    const Words command = voxelscope({"process", scene, "--tracks", "-"});
    {
        Process first(command);
        ASSERT_TRUE(has_rows(first)) << first.so_far();
        EXPECT_TRUE(ends(run_voxelscope({"process", scene, "--store", file}), 1, {"another run is writing to it"}));
        Process second(command);
        EXPECT_TRUE(says(second, "scene.1.db"));
        const Outcome outcome = stop(first);
        EXPECT_EQ(run_voxelscope({"export", file, "-o", "-"}).out, outcome.out);
    }

    std::mt19937 random(1);
    for (int round = 0; round < 3; ++round) {
        const int last_id = TrackStore(file).find({}).back();
        Process process(command);
        ASSERT_TRUE(has_rows(process)) << process.so_far();
        std::this_thread::sleep_for(std::chrono::milliseconds(2000 + random() % 1000));
        const Paths written = paths_by_utc(stop(process, SIGKILL).out, epoch_s);
        const Paths kept = paths_by_utc(run_voxelscope({"export", file, "-o", "-"}).out, epoch_s);
        EXPECT_GT(written.begin()->first, last_id);
        ASSERT_TRUE(kept.contains(written.begin()->first));
        std::size_t missing = 0;
        for (const auto& [id, path] : written)
            missing += path.size() - std::min(path.size(), kept.contains(id) ? kept.at(id).size() : 0);
        EXPECT_LE(missing, 2 * rate);
        for (const char* name : {"scene.db", "scene.db-wal"}) {
            if (!exists(scratch / name)) continue;
            EXPECT_EQ(scratch.get(name).find("hunter2"), std::string::npos) << name;
        }
    }
    TrackStore store(file);
    EXPECT_TRUE(store.scene().cameras.at(0).source.at(0).starts_with("rtsp://***@127.0.0.1"));
    const std::vector<Effort> effort = store.effort();
    for (std::size_t at = 1; at < effort.size(); ++at) EXPECT_GE(effort[at].start_s, effort[at - 1].end_s - 1e-6);
}

using KeptLive = SimulatedSite;

TEST_F(KeptLive, NoChangeAndNoPauseLosesATrack) {
    film(h264);
    const Instance instance;
    const Gpu gpu(instance, backend->uuid());
    Handover handover(gpu, *backend);
    Scene scene = live_scene();
    scene.zones = {{"west", {-3.2, 0, -0.8}, 2}};
    {
        Player player(*backend, handover, {}, clock, connector());
        const auto shown_s = [&] { return handover.take()->showing.moment->time_s; };
        const auto change = [&] {
            player.change(scene, 1);
            clock->sleep(1);
        };
        player.keep_results(std::nullopt);
        player.open(scene);
        player.set_playing(true);
        clock->sleep(2);
        scene.cameras[0].name = "renamed";
        change();
        scene.settings->motion.sigmas = 5;
        change();
        scene.cameras[1].mask_picture = std::make_shared<MaskPicture>(MaskPicture{{1, 1}, {255}});
        change();
        player.set_playing(false);
        player.wait_idle();
        const double held_s = shown_s();
        clock->sleep(3);
        EXPECT_EQ(shown_s(), held_s);
        player.set_playing(true);
        for (auto& [name, camera] : cameras) camera.states[clock->elapsed_s()] = State::off;
        clock->sleep(10);
        EXPECT_EQ(handover.take()->showing.moment->records.size(), 1U);
        EXPECT_EQ(player.status().store, scratch / "scene.db");
    }
    TrackStore store(scratch / "scene.db");
    ASSERT_EQ(store.find({}), std::vector{1});
    const TrackSummary track = store.track(1).value().summary;
    EXPECT_GT(track.end_s, 7.5);
    EXPECT_NEAR(static_cast<double>(track.points), (track.end_s - track.start_s) * rate, 3);
    EXPECT_GE(store.crops(1).size(), 2U * 32);
    EXPECT_EQ(store.scene().cameras[0].name, "renamed");
    const Effort outage = store.effort().back();
    EXPECT_EQ(outage.cameras, 0);
    EXPECT_NEAR(outage.end_s - outage.start_s, 8, 1);
    EXPECT_GE(store.events(1).size(), 2U);
}

TEST_F(KeptLive, AnEventIsInTheFirstMomentAfterItsCrossing) {
    film(h264);
    Scene scene = live_scene();
    scene.zones = {{"west", {-3.2, 0, -0.8}, 2}};
    Engine engine(scene, *backend, options());
    std::string kinds;
    play_until(engine, 8, [&](const Moment& moment) {
        for (const ZoneEvent& event : moment.events) {
            kinds += event.kind_name();
            EXPECT_LE(moment.time_s - event.time_s, 1.01 / rate);
            EXPECT_NEAR(scene.zones[0].distance_m(ball_at(from_epoch_s(moment) - moment.time_s + event.time_s)), 0,
                        0.3);
        }
    });
    EXPECT_EQ(kinds, "enterleaveenterleave");
}

TEST(StoreChoice, AFolderThatCannotBeWrittenSendsTheStoreToTheDataFolder) {
    const Scratch folder;
    const ScopedVariable data("XDG_DATA_HOME", folder.path().c_str());
    Scene scene;
    scene.file = folder / "gone" / "scene.toml";
    EXPECT_EQ(open_usual_store(scene, {})->store().file().parent_path(), folder / "voxelscope");
}

using FullDisk = WithStore;

TEST_F(FullDisk, LiveTracksWaitInMemoryUntilThereIsRoomAgain) {
    std::atomic<int> warnings = 0;
    WriteQueue queue(*writer, true, [&](const std::string&) { ++warnings; });
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    rlimit before{};
    getrlimit(RLIMIT_FSIZE, &before);
    const rlimit full{1, before.rlim_max};
    setrlimit(RLIMIT_FSIZE, &full);
    Batch batch = batch_of({{1, 0, 99}});
    queue.push(batch);
    const bool has_warned = eventually([&] { return warnings == 1; });
    batch = batch_of({{1, 100, 199}});
    queue.push(batch);
    setrlimit(RLIMIT_FSIZE, &before);
    std::signal(SIGXFSZ, handler);
    EXPECT_TRUE(has_warned);
    EXPECT_TRUE(eventually([&] { return store.counts().points == 200 && warnings == 2; }));
}

}  // namespace
}  // namespace vs::test
