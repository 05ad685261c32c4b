#include <algorithm>
#include <utility>

#include "app/cli/commands.hpp"
#include "app/cli/support/terminal.hpp"
#include "app/cli/support/unattended.hpp"
#include "core/base/error.hpp"
#include "engine/load_scene.hpp"
#include "engine/nodes/relay.hpp"
#include "engine/sources/recordable.hpp"
#include "io/live/recording/recorder.hpp"
#include "scene/address.hpp"

namespace vs::commands {
namespace {

struct NodeOptions {
    std::vector<std::string> cameras;
    std::string mqtt;
    Path authority;
    double bandwidth_kb = node::Relay::Options().bytes_per_s / 1e3;
    std::optional<Path> record;
    double segment_s = RecordingOptions().segment_s;
    std::optional<double> duration_s;
};

using Relays = std::vector<std::unique_ptr<node::Relay>>;

/// With those cameras, and nothing else that is read from a file.
Scene own_part(const Scene& scene, const std::vector<std::string>& names) {
    Scene part = scene;
    part.cameras.clear();
    part.clouds.clear();
    part.terrain = {};
    part.volume_source.clear();
    for (const std::string& name : names) {
        if (std::ranges::count(names, name) > 1) throw UsageError(fmt::format("--camera {} is given twice", name));
        part.cameras.push_back(scene.cameras[scene.camera_named(name)]);
    }
    return part;
}

/// Each start has a folder of its own, so that a node that is started again goes on recording.
std::unique_ptr<Recorder> start_recording(const Scene& scene, const Relays& relays, const NodeOptions& options) {
    if (!options.record) return nullptr;
    check_recordable(scene, warn);
    std::vector<std::shared_ptr<LiveCamera>> cameras;
    for (const auto& relay : relays) cameras.push_back(relay->live_camera());
    return std::make_unique<Recorder>(
        scene, cameras, RecordingOptions{.folder = new_recording_in(*options.record), .segment_s = options.segment_s});
}

std::string describe(const Relays& relays, double elapsed_s) {
    node::Uplink::Counts all;
    for (const auto& relay : relays) {
        const node::Uplink::Counts counts = relay->counts();
        all.frames += counts.frames;
        all.bytes += counts.bytes;
    }
    const auto seconds = static_cast<std::int64_t>(elapsed_s);
    return fmt::format("{}:{:02}:{:02}, {} frames, {:.1f} kB/s", seconds / 3600, seconds / 60 % 60, seconds % 60,
                       all.frames, static_cast<double>(all.bytes) / 1e3 / std::max(elapsed_s, 1.0));
}

void run(const Common& common, const NodeOptions& options) {
    if (options.cameras.empty()) throw UsageError("--camera is required");
    const Broker broker = with_context("--mqtt", [&] { return Broker::parse(options.mqtt, options.authority); });
    const Scene scene = own_part(load_scene(common.scene, common.overrides), options.cameras);
    never_wait_for_standard_error();
    const auto timebase = std::make_shared<Timebase>(std::make_shared<SystemClock>());
    const node::Relay::Options shared{common.backend, broker,         1e3 * options.bandwidth_kb,
                                      timebase,       warn_with_time, say};
    Relays relays;
    while (relays.size() < scene.cameras.size())
        relays.push_back(std::make_unique<node::Relay>(scene, relays.size(), shared));
    const std::unique_ptr<Recorder> recorder = start_recording(scene, relays, options);
    say(relays[0]->backend().explain());

    const auto has_ended = [](const auto& relay) { return relay->has_ended(); };
    bool is_recording = recorder != nullptr;
    for (Progress progress; !stop_requested() && progress.elapsed_s() < options.duration_s.value_or(INFINITY) &&
                            std::ranges::none_of(relays, has_ended);
         timebase->clock().sleep(0.05)) {
        progress.show([&] { return describe(relays, progress.elapsed_s()); });
        if (!is_recording || recorder->status().fault.empty()) continue;
        is_recording = false;
        warn_with_time(recorder->status().fault + "; the recording has ended, and the node goes on");
    }
    for (const auto& relay : relays) relay->request_stop();
    if (recorder) {
        recorder->finish();
        const Recorder::Status status = recorder->status();
        if (status.dropped > 0) warn(fmt::format("the disk was too slow for {} frames", status.dropped));
        say(fmt::format("{}: {} frames, {}", status.folder.string(), status.frames, describe_bytes(status.bytes)));
    }
    for (std::size_t index = 0; index < relays.size(); ++index) {
        relays[index]->finish();
        const node::Uplink::Counts counts = relays[index]->counts();
        say(fmt::format("camera \"{}\": {} frames and {} crops in {:.0f} kB; {} messages not sent, {} refused",
                        scene.cameras[index].name, counts.frames, counts.crops, static_cast<double>(counts.bytes) / 1e3,
                        counts.missed, counts.refused));
    }
}

}  // namespace

Action run_node(Arguments& arguments, Common& common) {
    auto options = std::make_shared<NodeOptions>();
    add_scene(arguments, common, true);
    arguments.option("--camera", "NAME", "The camera to run. May be repeated", Arguments::Count::any,
                     [=](const std::string& name) { options->cameras.push_back(name); });
    arguments.text("--mqtt", options->mqtt, "mqtt://HOST:PORT/SITE", "The broker to publish at; also mqtts://",
                   Arguments::Count::required);
    arguments.text("--mqtt-ca", options->authority, "F.pem",
                   "Trust these certificates for mqtts://, and not the system's");
    arguments.number("--bandwidth", options->bandwidth_kb, 1, 1e6, "KB",
                     "The kB/s a camera within which crops and pictures must keep (default 16)");
    arguments.text("--record", options->record, "DIR", "Save the footage too, in a new folder in this one");
    arguments.number("--segment", options->segment_s, 0.1, 86400, "S", "The length of each recorded file (default 60)");
    arguments.number("--duration", options->duration_s, 1e-6, 1e9, "S",
                     "Stop after this many seconds, not at a signal");
    return [=, &common] {
        if (options->record && options->record->empty()) throw UsageError("--record takes the name of a folder");
        run(common, *options);
    };
}

}  // namespace vs::commands
