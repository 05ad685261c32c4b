// `process --mqtt` against a real Mosquitto, heard by that project's own client.
#include <random>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "engine/announcing/announcer.hpp"
#include "engine/load_scene.hpp"
#include "tests/app/small_scene.hpp"
#include "tests/live/served_site.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/environment.hpp"

namespace vs::test {
namespace {

using Json = nlohmann::json;
using Kind = MqttMessage::Kind;

constexpr const char* zone = "[[zone]]\nname = 'we\"st'\ncenter = [-3.2, 0, -0.8]\nradius = 2\n";

class Mqtt : public ServedSite {
protected:
    void SetUp() override {
        ServedSite::SetUp();
        if (!exists(Path(broker_program))) GTEST_SKIP() << "needs mosquitto and mosquitto-clients";
    }

    /// The tests listen on `open_port`. `guarded` are the settings of `broker_port`, which the program uses. The
    /// listener's session outlives a restart.
    void start_broker(const std::string& guarded = "allow_anonymous true") {
        const Path settings = scratch.put(
            "broker.conf", fmt::format("user root\nper_listener_settings true\nlog_type all\nlog_dest stderr\n"
                                       "persistence true\npersistence_location {}/\nmax_queued_messages 0\n"
                                       "listener {} 127.0.0.1\nallow_anonymous true\nlistener {} 127.0.0.1\n{}\n",
                                       scratch.path().string(), open_port.number(), broker_port.number(), guarded));
        broker.emplace(Words{broker_program, "-c", settings});
        ASSERT_TRUE(says(*broker, " running")) << broker->so_far();
        if (listener) return;
        listener.emplace(subscriber({"-t", "#", "-v", "-q", "1", "-c", "-i", "listener"}));
        ASSERT_TRUE(says(*broker, "Sending SUBACK"));
    }

    [[nodiscard]] Words subscriber(Words more) const {
        more.insert(more.begin(), {"mosquitto_sub", "-h", "127.0.0.1", "-p", std::to_string(open_port.number())});
        return more;
    }

    std::vector<Json> heard(const std::string& topic) {
        const std::string start = "farm/one/" + topic + " ";
        const std::string& all = listener.value().so_far().out;
        std::vector<Json> messages;
        for (const std::string_view line : split(std::string_view(all).substr(0, all.rfind('\n') + 1), "\n")) {
            if (line.starts_with(start)) messages.push_back(Json::parse(line.substr(start.size())));
        }
        return messages;
    }

    bool hears_status(const std::function<bool(const Json&)>& holds) {
        return eventually([&] {
            const std::vector<Json> all = heard("status");
            return !all.empty() && holds(all.back());
        });
    }

    bool hears_end(const std::string& cause) {
        return hears_status([&](const Json& status) { return status.value("cause", "") == cause; });
    }

    /// What a client is given that comes only now.
    [[nodiscard]] Json retained_status() const {
        return Json::parse(Process(subscriber({"-t", "farm/one/status", "-C", "1", "--retained-only"})).finish().out);
    }

    Path with_zone(const Path& scene) const { return scratch.put(scene, scratch.get(scene) + zone); }
    Path recorded_scene() {
        film(h264);
        return with_zone(write_scene({clip(0), clip(1), clip(2)}));
    }
    [[nodiscard]] std::string address(const std::string& start = "mqtt://") const {
        return broker_port.address("farm/one", start);
    }

    Port broker_port, open_port;
    std::optional<Process> broker, listener;
};

TEST_F(Mqtt, FilesGiveEachMomentWithTheRowsOfTheCsvAndTheEventsOfTheStore) {
    start_broker();
    const Outcome outcome = run_voxelscope({"process", recorded_scene(), "--mqtt", address(), "--tracks", "-",
                                            "--store", scratch / "s.db", "--set", "site.origin=[52,9,60]"});
    ASSERT_TRUE(outcome.status == 0 && !has_text(outcome.err, "broker")) << outcome;
    ASSERT_TRUE(hears_end("ended"));
    EXPECT_EQ(retained_status()["state"], "offline");

    const std::vector<std::string_view> lines = split(outcome.out, "\n");
    const std::vector<std::string_view> columns = split(lines.at(0), ",");
    const std::vector<Json> moments = heard("tracks");
    ASSERT_EQ(moments.size(), circle_s * rate);
    std::size_t line = 1;
    for (std::size_t frame = 0; frame < moments.size(); ++frame) {
        EXPECT_NEAR(moments[frame]["time"], static_cast<double>(frame) / rate, 1e-6);
        for (const Json& row : moments[frame]["tracks"]) {
            const std::vector<std::string_view> cells = split(lines.at(line++), ",");
            EXPECT_EQ(row["time"], moments[frame]["time"]);
            ASSERT_EQ(row.size(), columns.size());
            for (std::size_t at = 0; at < columns.size(); ++at)
                EXPECT_EQ(row.at(std::string(columns[at])), number_in(cells[at]).value());
        }
    }
    EXPECT_TRUE(line == lines.size() && line > 50) << line;

    std::string events = "time,id,zone,kind\n";
    for (const Json& event : heard("events")) {
        EXPECT_EQ(event["zone"], "we\"st");
        events += fmt::format("{:.6f},{},\"we\"\"st\",{}\n", event["time"].get<double>(), event["id"].get<int>(),
                              event["kind"].get<std::string>());
    }
    EXPECT_EQ(heard("events").size(), 2U);
    EXPECT_EQ(events, run_voxelscope({"export", scratch / "s.db", "--events", "-"}).out);
}

TEST_F(Mqtt, ALiveRunWaitsForNoBrokerTellsOfItsCamerasAndLeavesAWill) {
    film(h264);
    const auto two = serve(port, {0, 1});
    auto third = serve(other_port, {2});
    const Path scene =
        with_zone(write_scene({port.address("south"), port.address("east"), other_port.address("west")}));
    Process process(voxelscope({"process", scene, "--mqtt", address(), "--tracks", "-"}));
    ASSERT_TRUE(says(process, "connection refused") && has_rows(process)) << process.so_far();

    start_broker();
    EXPECT_TRUE(says(process, "is connected"));
    EXPECT_TRUE(eventually([&] { return heard("events").size() >= 2; }));
    EXPECT_TRUE(heard("events").at(0).contains("utc"));
    EXPECT_TRUE(hears_status([](const Json& status) { return status["watched"] == true; }));
    EXPECT_EQ(retained_status()["state"], "online");

    broker->send(SIGSTOP);
    const std::size_t written = process.so_far().out.size();
    EXPECT_TRUE(eventually([&] { return process.so_far().out.size() > written + 4000; }));
    broker->send(SIGCONT);

    third.reset();
    EXPECT_TRUE(hears_status([](const Json& status) { return status["cameras"][2]["state"] == "lost"; }));
    stop(process, SIGKILL);
    EXPECT_TRUE(hears_end("lost"));
    EXPECT_EQ(retained_status()["state"], "offline");
}

TEST_F(Mqtt, TheStatusHasTheFindings) {
    start_broker();
    const Path scene = recorded_scene();
    scratch.ffmpeg("-y -f lavfi -i color=black:160x120:20:4 -c:v libx264 west.mkv");
    ASSERT_EQ(run_voxelscope({"process", scene, "--mqtt", address()}).status, 0);
    ASSERT_TRUE(hears_end("ended"));
    const Json status = retained_status();
    ASSERT_FALSE(status["findings"].empty()) << status;
    EXPECT_EQ(status["findings"][0]["camera"], "west");
}

TEST_F(Mqtt, TheStatusHasTheRigsChangesAndSaysIfTheRunHasFailed) {
    start_broker();
    const auto backend = backend_named("cpu");
    Engine engine(load_scene(recorded_scene()), *backend, {});
    {
        Announcer announcer(engine, Broker::parse(address()), {});
        Moment moment = *engine.step();
        moment.rig_changes =
            std::make_shared<std::vector<RigChange>>(1, RigChange{1, 0, 1, RigChange::Kind::knock, 2.5});
        announcer.add(moment);
        EXPECT_TRUE(hears_status([&](const Json& status) {
            announcer.flush();
            return !status["rig_changes"].empty();
        }));
    }
    ASSERT_TRUE(hears_end("failed"));
    const Json change = retained_status()["rig_changes"].at(0);
    EXPECT_TRUE(change["camera"] == "east" && change["kind"] == "knock" && change["turned"] == 2.5) << change;
}

TEST_F(Mqtt, ALoginComesFromTheEnvironmentAndIsNeverShown) {
    const std::string password = "S3cret /#?@%41:";
    ASSERT_EQ(Process({"mosquitto_passwd", "-c", "-b", scratch / "logins", "bat", password}).finish().status, 0);
    start_broker("password_file " + (scratch / "logins").string());
    const Path scene = recorded_scene();
    const auto run = [&](const std::string& start) {
        Outcome outcome =
            run_voxelscope({"process", scene, "--frames", "3", "--store", scratch / "s.db", "--mqtt", address(start)},
                           {{"PASSWORD=" + password}});
        EXPECT_FALSE(has_text(outcome.err + scratch.get("s.db") + listener->so_far().out, "S3cret"));
        return outcome;
    };
    EXPECT_TRUE(has_text(run("mqtt://").err, "it asks for a login"));
    const Outcome refused = run("mqtt://bat:S3cret-not@");
    EXPECT_TRUE(refused.status == 0 && has_text(refused.err, "it refuses the login")) << refused;
    EXPECT_TRUE(has_text(refused.err, "missed 3 messages"));
    EXPECT_TRUE(ends(run("mqtt://bat:${UNSET}@"), 1, {"UNSET, which is not set"}));
    for (const char* mistyped : {"mqtt:/bat:S3cret@", "http://bat:S3cret@", "mqtt://bat:1/S3cret@", "bat:S3cret@"})
        EXPECT_EQ(run(mistyped).status, 1);
    EXPECT_TRUE(heard("status").empty());
    EXPECT_FALSE(has_text(run("mqtt://bat:${PASSWORD}@").err, "broker"));
    EXPECT_TRUE(hears_end("ended"));
    EXPECT_FALSE(has_text(listener->so_far().out, "S3cret"));
}

TEST_F(Mqtt, NothingIsSentToABrokerWhoseCertificateIsNotTrusted) {
    const auto certify = [&](const std::string& name, const std::string& host) {
        const Path file = scratch / (name + ".pem");
        EXPECT_EQ(Process({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                           "-subj", "/CN=" + name, "-addext", "subjectAltName=IP:" + host, "-keyout",
                           scratch / (name + ".key"), "-out", file})
                      .finish()
                      .status,
                  0);
        return fmt::format("allow_anonymous true\ncertfile {0}.pem\nkeyfile {0}.key", (scratch / name).string());
    };
    const Path scene = recorded_scene();
    const auto said = [&](const std::string& trusted, const Words& environment = {}) {
        Words words{"process", scene, "--frames", "3", "--mqtt", address("mqtts://")};
        if (!trusted.empty()) words.insert(words.end(), {"--mqtt-ca", scratch / trusted});
        return run_voxelscope(words, {environment}).err;
    };
    start_broker(certify("elsewhere", "127.0.0.2"));
    EXPECT_TRUE(has_text(said("elsewhere.pem"), "its certificate is for another host"));
    EXPECT_FALSE(has_text(broker->so_far().err, "as voxelscope"));
    broker.reset();
    start_broker(certify("own", "127.0.0.1"));
    EXPECT_TRUE(has_text(said(""), "not signed by an authority that the system trusts"));
    EXPECT_TRUE(has_text(said("elsewhere.pem"), "not signed by an authority in"));
    EXPECT_TRUE(has_text(said("own.key"), "holds no certificate"));
    EXPECT_FALSE(has_text(broker->so_far().err, "as voxelscope"));
    EXPECT_FALSE(has_text(said("own.pem"), "broker"));
    EXPECT_FALSE(has_text(said("", {"SSL_CERT_FILE=" + (scratch / "own.pem").string()}), "broker"));
    EXPECT_TRUE(eventually([&] { return heard("tracks").size() == 6; }));
}

TEST_F(Mqtt, ARunEndsThoughTheBrokerOrItsNameServerNeverAnswers) {
    const Words command{"process", recorded_scene(), "--frames", "3", "--mqtt", address()};
    broker_port.listen_in_silence();
    const Path resolver = program_path().parent_path() / "libfake_resolver.so";
    for (const Words& environment : {Words{}, Words{"LD_PRELOAD=" + resolver.string()}}) {
        const Outcome outcome = run_voxelscope(command, {environment});
        EXPECT_TRUE(outcome.status == 0 && has_text(outcome.err, "no answer")) << outcome;
        EXPECT_TRUE(has_text(outcome.err, "missed 3 messages"));
    }
}

TEST_F(Mqtt, UrgentMessagesAndTheStateOutlastARestartOfTheBroker) {
    start_broker();
    std::atomic<int> warnings = 0;
    MqttClient client(Broker::parse(address()), {"status", "0", Kind::state}, [&](const std::string&) { ++warnings; });
    client.publish({"status", "1", Kind::state});
    ASSERT_TRUE(hears_status([](const Json& status) { return status == 1; }));
    broker.reset();
    ASSERT_TRUE(eventually([&] { return warnings > 0; }));
    for (int number = 0; number < 100; ++number) client.publish({"events", std::to_string(number), Kind::urgent});
    client.publish({"tracks", "0", Kind::bulk, 0});
    start_broker();
    ASSERT_TRUE(eventually([&] { return heard("events").size() == 100; }));
    EXPECT_EQ(heard("events").back(), 99);
    EXPECT_EQ(retained_status(), 1);
    EXPECT_EQ(client.missed(), 1U);
}

TEST(MqttOutbox, ItsMemoryIsBoundedAndTheUrgentOvertakeTheBulk) {
    Outbox outbox;
    for (int number = 0; number < 100; ++number) outbox.add({std::to_string(number), std::string(1U << 20U, 'x')}, 0);
    EXPECT_EQ(outbox.missed(false), 69U);
    outbox.sent(1, outbox.take(0).value());
    EXPECT_FALSE(outbox.take(0));
    outbox.add({"event", "", Kind::urgent}, 0);
    EXPECT_EQ(outbox.take(0).value().topic, "event");
    outbox.disconnected();
    EXPECT_EQ(outbox.take(0).value().topic, "69");
}

TEST(MqttAddress, ItsPartsAreReadAndNoErrorQuotesIt) {
    const ScopedVariable site("SITE", "北 1");
    const Broker broker = Broker::parse("MQTTS://a%3Ab:c:%2F@[::1]/farm/${SITE}/");
    EXPECT_EQ(fmt::format("{}|{}|{}|{}", broker.user, broker.password, broker.name(), broker.site),
              "a:b|c:/|the broker at [::1]:8883|farm/北 1");
    for (const char* wrong :
         {"mqtt://h", "mqtt://h/", "mqtt://h:0/s", "mqtt://h:65536/s", "mqtt:///s", "mqtt://h/a+", "mqtt://h/%23",
          "mqtt://h/$SYS", "mqtt://h/%FF", "mqtt://:p@h/s", "mqtt://h/s?a", "h/s", ""})
        EXPECT_THROW(Broker::parse(wrong), Error) << wrong;
    EXPECT_THROW(Broker::parse("mqtt://h/s", "ca.pem"), Error);

    std::mt19937 random(1);
    for (int round = 0; round < 2000; ++round) {
        std::string password = "S3cret";
        for (int added = 0; added < 4; ++added)
            password.insert(random() % 2 * password.size(), 1, "/?#@:%1[] +"[random() % 11]);
        const ScopedVariable variable("PASSWORD", password.c_str());
        EXPECT_EQ(Broker::parse("mqtt://u:${PASSWORD}@h/s").password, password);
        std::string shown;
        const std::string error = error_of([&] {
            const Broker typed = Broker::parse("mqtt://u:" + password + "@h/s");
            shown = typed.name() + typed.site;
        });
        EXPECT_FALSE(has_text(shown + error, "S3cret")) << password;
    }
}

}  // namespace
}  // namespace vs::test
