// `voxelscope node` and its centre, through a real Mosquitto.
#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/settings.hpp"
#include "core/stages/filter.hpp"
#include "engine/engine.hpp"
#include "engine/load_scene.hpp"
#include "engine/nodes/relayed.hpp"
#include "store/track_store.hpp"
#include "tests/app/small_scene.hpp"
#include "tests/live/served_site.hpp"
#include "tests/support/backends.hpp"

namespace vs::test {
namespace {

class Nodes : public ServedSite {
protected:
    void SetUp() override {
        ServedSite::SetUp();
        if (!exists(Path(broker_program))) GTEST_SKIP() << "needs mosquitto and mosquitto-clients";
        film(h264);
    }

    void start_broker(const std::string& access = "allow_anonymous true") {
        const std::string settings =
            fmt::format("user root\nlistener {} 127.0.0.1\nset_tcp_nodelay true\n{}\n", broker_port.number(), access);
        broker.emplace(Words{broker_program, "-c", scratch.put("broker.conf", settings)});
        ASSERT_TRUE(says(*broker, " running")) << broker->so_far();
    }

    /// The nodes' scene is apart from the centre's.
    void give_nodes(const Words& sources) { std::filesystem::rename(write_scene(sources), scratch / "nodes.toml"); }
    /// It has neither a display nor a Vulkan driver. `before` is a program that starts it.
    [[nodiscard]] std::unique_ptr<Process> start_node(const Words& cameras, const Words& more = {},
                                                      Words before = {}) const {
        Words words = voxelscope({"node", scratch / "nodes.toml"});
        for (const std::string& camera : cameras) words.insert(words.end(), {"--camera", camera});
        if (std::ranges::count(more, "--mqtt") == 0) words.insert(words.end(), {"--mqtt", address});
        words.insert(words.end(), more.begin(), more.end());
        before.insert(before.end(), words.begin(), words.end());
        return std::make_unique<Process>(before, Launch{{"VK_ICD_FILENAMES=" + (scratch / "none").string()}});
    }

    void publish(const std::string& topic, const std::string& bytes) const {
        const Outcome outcome = Process({"mosquitto_pub", "-h", "127.0.0.1", "-p", std::to_string(broker_port.number()),
                                         "-q", "1", "-t", "farm/nodes/" + topic, "-f", scratch.put("message", bytes)})
                                    .finish();
        ASSERT_EQ(outcome.status, 0) << outcome;
    }

    /// Waits for this many further rows.
    static bool goes_on(Process& centre, std::ptrdiff_t rows = 30) {
        const auto count = [&] { return std::ranges::count(centre.so_far().out, '\n'); };
        const std::ptrdiff_t known = count();
        return eventually([&] { return count() >= known + rows; });
    }

    Port broker_port;
    const std::string address = broker_port.address("farm", "mqtt://");
    std::optional<Process> broker;
};

bool comes_to(Engine& engine, const std::function<bool(const Moment&)>& holds) {
    return eventually([&] {
        for (int count = 0; count < 50; ++count) {
            const MomentPtr moment = engine.step();
            if (!moment) break;
            if (holds(*moment)) return true;
        }
        return false;
    });
}

TEST_F(Nodes, FilesOnNodesGiveTheTracksAndTheCropsThatTheyGiveHere) {
    start_broker();
    give_nodes({clip(0), clip(1), clip(2)});
    const auto two = start_node({"south", "east"});
    const auto third = start_node({"west"});
    const Outcome local =
        run_voxelscope({"process", scratch / "nodes.toml", "--tracks", "-", "--store", scratch / "local.db"});
    const Path scene = write_scene({address, address, address});
    EXPECT_TRUE(has_text(run_check(scene).out, "west: 160 x 120, 20 frames a second, live (spots from a node)"));

    // A machine that is too busy to play the files gets another run.
    Outcome remote;
    Score found;
    std::vector<Crop> crops;
    int runs = 0;
    ASSERT_TRUE(eventually([&] {
        const Path store = scratch / fmt::format("{}.db", ++runs);
        remote = run_voxelscope({"process", scene, "--duration", "3.9", "--tracks", "-", "--store", store});
        found = score(parse_paths(local.out), parse_paths(remote.out), 0.1, 1.5, 3.8);
        crops = TrackStore(store).crops(1);
        return found.recall == 1 && crops.size() >= 60;
    })) << remote
        << found;
    EXPECT_EQ(found.precision, 1);
    EXPECT_TRUE(has_text(remote.err, "timed by its file") && has_text(remote.err, "0 messages refused")) << remote;

    const std::vector<Crop> own = TrackStore(scratch / "local.db").crops(1);
    std::array<int, 3> alike{};
    for (const Crop& crop : crops) {
        const auto twin = std::ranges::find_if(own, [&](const Crop& one) {
            return one.camera == crop.camera && std::abs(one.time_s - crop.time_s) < 1e-6 && one.corner == crop.corner;
        });
        if (twin == own.end()) continue;
        EXPECT_TRUE(twin->pixels == crop.pixels && twin->low == crop.low && twin->high == crop.high);
        ++alike.at(crop.camera);
    }
    EXPECT_GE(std::ranges::min(alike), 10);
    EXPECT_TRUE(ends(stop(*two), 0));
    EXPECT_TRUE(ends(stop(*third, SIGINT), 0));
}

TEST_F(Nodes, LocalAndRemoteCamerasMixAndOutlastAKilledNodeAndAKilledBroker) {
    start_broker();
    const auto server = serve(port, {0, 1, 2});
    give_nodes({port.address("south"), port.address("east"), port.address("west")});
    // Where the system allows it, the node's clock is an hour ahead.
    Words skewed{"unshare", "--map-root-user", "--time", "--monotonic", "3600"};
    Words trial = skewed;
    trial.emplace_back("true");
    if (Process(trial).finish().status != 0) skewed.clear();
    auto west = start_node({"west"}, {"--record", scratch / "kept"}, skewed);
    const Path scene = write_scene({port.address("south"), port.address("east"), address});
    Process centre(voxelscope({"process", scene, "--tracks", "-"}));
    const auto is_seen_by_all = [&] {
        const std::size_t known = centre.so_far().out.size();
        const std::string head = centre.so_far().out.substr(0, centre.so_far().out.find('\n') + 1);
        return eventually([&] {
            const std::string& out = centre.so_far().out;
            const std::size_t from = out.find('\n', known) + 1, to = out.rfind('\n') + 1;
            if (from == 0) return false;
            const std::map<long, double> cameras = column_by_id(head + out.substr(from, to - from), "cameras");
            return !cameras.empty() && cameras.rbegin()->second == 3;
        });
    };
    ASSERT_TRUE(has_rows(centre) && is_seen_by_all()) << centre.so_far();

    stop(*west, SIGKILL);
    EXPECT_TRUE(says(centre, "its node was killed") && goes_on(centre));
    west = start_node({"west"}, {"--record", scratch / "kept"});
    EXPECT_TRUE(says(centre, "\"west\": back after") && is_seen_by_all()) << centre.so_far();

    stop(*broker, SIGKILL);
    EXPECT_TRUE(says(centre, "the broker at 127.0.0.1") && goes_on(centre));
    start_broker();
    EXPECT_TRUE(says(centre, "\"west\": back after", 2) && is_seen_by_all()) << centre.so_far();

    const Outcome outcome = stop(centre);
    EXPECT_TRUE(ends(outcome, 0));
    const std::string summary =
        outcome.err.substr(outcome.err.rfind("camera \"west\": ", outcome.err.find("from its node")));
    EXPECT_GE(number_in(split(summary).at(7)).value_or(0), 2) << summary;
    EXPECT_TRUE(follows_ball(paths_by_utc(outcome.out, epoch_s), 60));

    EXPECT_TRUE(ends(stop(*west), 0));
    std::vector<Path> recordings(std::filesystem::directory_iterator(scratch / "kept"), {});
    ASSERT_EQ(recordings.size(), 2U);
    folder = std::ranges::max(recordings);
    EXPECT_GT(times(0).size(), 20U);

    const Outcome recorded = run_voxelscope({"record", scene, "-o", scratch / "here", "--duration", "1.5"});
    EXPECT_TRUE(has_text(recorded.err, "\"west\": it is left out of the recording")) << recorded;
    EXPECT_FALSE(has_text(scratch.get("here/scene.toml"), "mqtt"));
}

TEST_F(Nodes, ItLightsTheVolumeAndIsSteeredAlsoAfterARestart) {
    start_broker();
    const auto server = serve(port, {0, 1, 2});
    give_nodes({port.address("south"), port.address("east"), port.address("west")});
    auto node = start_node({"south", "east", "west"});
    const auto backend = backend_named("cpu");
    const EngineOptions options{.task = Task::watch};
    auto engine = std::make_unique<Engine>(load_scene(write_scene({address, address, address})), *backend, options);
    const auto frame = [&](std::size_t camera) { return engine->aligner().frames()[camera]; };
    EXPECT_TRUE(comes_to(*engine, [&](const Moment& moment) {
        return !moment.tracks.empty() && std::ranges::max(backend->filter().histogram(engine->volume()).counts) > 0;
    }));
    ASSERT_TRUE(comes_to(*engine, [&](const Moment&) { return frame(0) && frame(0)->relayed->picture; }));
    EXPECT_NEAR(frame(0)->relayed->picture->planes.luma[0], 61, 4);
    EXPECT_TRUE(
        comes_to(*engine, [](const Moment& moment) { return moment.states[0].live.value().follows_wall_clock; }));

    // What a frame brings is as the node has found it, before the centre's own mask.
    const auto sends = [&](std::array<bool, 3> wanted) {
        int in_a_row = 0;
        return comes_to(*engine, [&](const Moment&) {
            bool is_so = true;
            for (std::size_t camera = 0; camera < wanted.size(); ++camera)
                is_so = is_so && frame(camera) && frame(camera)->points->empty() != wanted[camera];
            in_a_row = is_so ? in_a_row + 1 : 0;
            return in_a_row == 10;
        });
    };
    EXPECT_TRUE(sends({true, true, true}));
    Scene scene = engine->scene();
    scene.cameras[0].threshold = 255;
    scene.cameras[1].mask_picture = std::make_shared<MaskPicture>(MaskPicture{{4, 3}, std::vector<std::uint8_t>(12)});
    engine->apply(scene);
    EXPECT_TRUE(sends({false, false, true}));
    stop(*node, SIGKILL);
    EXPECT_TRUE(eventually([&] {
        while (engine->step()) continue;
        return engine->aligner().live_status(0).value().state == LiveStatus::State::lost;
    }));
    node = start_node({"south", "east", "west"});
    EXPECT_TRUE(says(*node, "\"south\": the centre has set a threshold of 255 and no mask"));
    EXPECT_TRUE(sends({false, false, true}));

    scene.cameras[0].threshold.reset();
    scene.cameras[1].mask_picture.reset();
    scene.cameras[2].is_enabled = false;
    engine = std::make_unique<Engine>(scene, *backend, options, engine.get());
    EXPECT_TRUE(sends({true, true, false}));
    scene.cameras[0].sigmas = 7.5;
    engine->apply(scene);
    EXPECT_TRUE(says(*node, "\"south\": the centre has set a threshold of 7.5 sigmas"));

    Engine observing(load_scene(scratch / "scene.toml"), *backend, {.task = Task::observe});
    int moments = 0;
    EXPECT_TRUE(
        comes_to(observing, [&](const Moment&) { return ++moments % 30 == 0 && !observing.take_trails(0).empty(); }));
}

TEST_F(Nodes, ANodeMeasuresItsSwayWithTheCentresLens) {
    start_broker();
    scratch.ffmpeg("-f lavfi -i color=gray:60x36,noise=alls=90,scale=200:120 -frames:v 1 land.png");
    scratch.ffmpeg(
        fmt::format("-r 20 -loop 1 -i land.png -t 60 -vf 'crop=160:120:20+round(4*sin(7*t)):0:exact=1' {} "
                    "swaying.mkv",
                    h264));
    scratch.put("nodes.toml", "[[camera]]\nname = 'south'\nsource = 'swaying.mkv'\n");
    const auto node = start_node({"south"});
    const auto backend = backend_named("cpu");
    Engine engine(load_scene(write_scene({address})), *backend, {.task = Task::watch});
    int in_a_row = 0;
    EXPECT_TRUE(comes_to(engine, [&](const Moment& moment) {
        const glm::vec2 middle(79.5 - std::round(4 * std::sin(7 * moment.time_s)), 59.5);
        in_a_row = glm::distance(moment.rig.cameras[0].project({0, 0, 0}).value(), middle) < 1 ? in_a_row + 1 : 0;
        return in_a_row == 20;
    })) << node->so_far();
}

TEST_F(Nodes, BadMessagesAreRefusedAndCountedAtBothEnds) {
    start_broker();
    const auto server = serve(port, {0});
    give_nodes({port.address("south")});
    const auto node = start_node({"south"});
    const auto backend = backend_named("cpu");
    Engine engine(load_scene(write_scene({address})), *backend, {.task = Task::observe});
    const auto status = [&] { return engine.aligner().live_status(0).value(); };
    ASSERT_TRUE(comes_to(engine, [](const Moment&) { return true; }));

    std::string damaged = node::encode(node::Call{.centre = 5});
    damaged[9] = 1;
    for (const char* topic : {"south/up", "south/down"}) {
        for (const std::string& bytes : {damaged, std::string(3U << 20U, 'V'), std::string("{\"path\": \"/\"}")})
            publish(topic, bytes);
    }
    publish("south/up", node::encode(node::Call{.centre = 5}));
    publish("south/down", node::encode(node::End{.node = 5}));
    publish("south/down", node::encode(node::Rule{.centre = 5, .mask_size = {8000, 8000}, .mask_bits = "x"}));
    EXPECT_TRUE(comes_to(engine, [&](const Moment&) { return status().link.value().refused == 9; }));

    const auto second = start_node({"south"});
    EXPECT_TRUE(comes_to(engine, [&](const Moment&) { return status().link.value().refused > 15; }));
    const Outcome outcome = stop(*node);
    EXPECT_TRUE(outcome.status == 0 && has_text(outcome.err, "refused, as it is damaged")) << outcome;
    EXPECT_TRUE(has_text(outcome.err, ", 5 refused"));
    const std::uint64_t received = status().received;
    EXPECT_TRUE(comes_to(engine, [&](const Moment&) { return status().received > received + 10; }));

    // What a node has refused stays counted when another takes its place.
    const std::uint64_t refused = status().link.value().refused;
    publish("south/down", damaged);
    EXPECT_TRUE(comes_to(engine, [&](const Moment&) { return status().link.value().refused == refused + 1; }));
    stop(*second);
    const std::uint64_t before_third = status().received;
    const auto third = start_node({"south"});
    EXPECT_TRUE(comes_to(engine, [&](const Moment&) { return status().received > before_third + 30; }));
    EXPECT_EQ(status().link.value().refused, refused + 1);
}

TEST_F(Nodes, TheyWorkWithTlsLoginsAndTheAccessListOfTheManual) {
    const Path logins = scratch.put("logins", ""), certificate = scratch / "broker.pem", key = scratch / "broker.key";
    for (const char* user : {"south", "centre"})
        ASSERT_EQ(Process({"mosquitto_passwd", "-b", logins, user, "S3cret"}).finish().status, 0);
    ASSERT_EQ(
        Process({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-subj",
                 "/CN=broker", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate})
            .finish()
            .status,
        0);
    const std::string manual = contents_of(source_folder() / "docs/nodes.md");
    const std::size_t start = manual.find("pattern write");
    const Path access = scratch.put("access", manual.substr(start, manual.find("END", start) - start));
    start_broker(fmt::format("certfile {}\nkeyfile {}\npassword_file {}\nacl_file {}", certificate.string(),
                             key.string(), logins.string(), access.string()));
    give_nodes({clip(0), clip(1)});
    const auto node = start_node(
        {"south", "east"}, {"--mqtt", broker_port.address("farm", "mqtts://south:S3cret@"), "--mqtt-ca", certificate});
    const std::string source = broker_port.address("farm", "mqtts://centre:S3cret@");
    const Path scene = write_scene({source, source});
    EXPECT_TRUE(ends(run_voxelscope({"check", scene}), 1, {"not signed by an authority that the system trusts"}));
    scratch.put("scene.toml", replaced(scratch.get("scene.toml"), "fov = 40", "fov = 40\ncertificate = 'broker.pem'"));
    Outcome outcome;
    EXPECT_TRUE(eventually([&] {
        outcome = run_voxelscope({"check", scene});
        return has_text(outcome.out, "south: 160 x 120");
    })) << outcome;
    EXPECT_TRUE(has_text(outcome.err, "no node answers for it")) << "south's login does not speak for east";
    EXPECT_FALSE(has_text(outcome.out + outcome.err + stop(*node).err, "S3cret"));
}

TEST_F(Nodes, WhatANodeCannotRunIsRefused) {
    give_nodes({clip(0), address, "absent.mkv"});
    const auto run = [&](const Words& cameras, const Words& more = {}) { return start_node(cameras, more)->finish(); };
    EXPECT_TRUE(ends(run({}), 2, {"--camera is required"}));
    EXPECT_TRUE(ends(run({"south", "south"}), 2, {"given twice"}));
    EXPECT_TRUE(ends(run({"north"}), 1, {"north", "south"}));
    EXPECT_TRUE(ends(run({"east"}), 1, {"its source is a broker", "--set camera.east.source="}));
    EXPECT_TRUE(ends(run({"south", "west"}), 1, {"absent.mkv"}));
    EXPECT_TRUE(ends(run({"south"}, {"--mqtt", broker_port.address("", "mqtt://")}), 1, {"a name for the site"}));
    EXPECT_TRUE(ends(run({"south"}, {"--record", scratch / "kept"}), 1, {"nothing to record"}));
    EXPECT_TRUE(ends(run({"south"}, {"--duration", "0.1"}), 0));
}

}  // namespace
}  // namespace vs::test
