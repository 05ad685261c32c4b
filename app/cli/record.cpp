#include <utility>

#include "app/cli/commands.hpp"
#include "app/cli/support/terminal.hpp"
#include "app/cli/support/unattended.hpp"
#include "core/base/error.hpp"
#include "engine/health/findings.hpp"
#include "engine/load_scene.hpp"
#include "engine/sensors/camera.hpp"
#include "engine/sources/open_source.hpp"
#include "engine/sources/recordable.hpp"
#include "io/live/recording/recorder.hpp"
#include "scene/address.hpp"

namespace vs::commands {
namespace {

struct RecordOptions {
    RecordingOptions recording;
    std::optional<double> duration_s;
};

using Statuses = std::vector<std::optional<LiveStatus>>;

/// Throws the fault that has ended the recording, if any has.
void watch(const Recorder::Status& status, const LiveRun& run, Progress& progress,
           const std::function<Statuses()>& cameras) {
    if (!status.fault.empty()) throw Error("{}; what came before is kept", status.fault);
    progress.show([&] { return fmt::format("{}, {} written", run.describe(cameras()), describe_bytes(status.bytes)); });
}

void finish(Recorder& recorder, const Scene& scene, const LiveRun& run, const Statuses& cameras) {
    recorder.finish();
    const Recorder::Status status = recorder.status();
    run.sum_up(scene, cameras);
    if (!status.fault.empty()) throw Error("{}; what came before is kept", status.fault);
    if (status.dropped > 0) warn(fmt::format("the disk was too slow for {} frames", status.dropped));
    fmt::print("{}: {} frames, {}\n", status.folder.string(), status.frames, describe_bytes(status.bytes));
}

/// The footage is kept all the same, as the calibration may be what is wrong.
void warn_of_misfits(const Scene& scene, const std::vector<glm::ivec2>& sizes, std::vector<glm::ivec2>& known) {
    for (std::size_t index = 0; index < sizes.size(); ++index) {
        if (std::exchange(known[index], sizes[index]) == sizes[index] || sizes[index].x == 0) continue;
        try {
            lens_for(scene, scene.cameras[index], sizes[index], sizes[index]);
        } catch (const Error& error) {
            warn_with_time(error.what());
        }
    }
}

/// Nothing is decoded, so a small machine can record many cameras.
void record_all(const Scene& scene, const RecordOptions& options) {
    check_recordable(scene, warn);
    const auto timebase = std::make_shared<Timebase>(std::make_shared<SystemClock>());
    std::vector<std::shared_ptr<LiveCamera>> cameras;
    for (const SceneCamera& camera : scene.cameras)
        cameras.push_back(is_live(camera) && !is_remote(camera)
                              ? connect(scene, camera, warn_with_time, timebase, nullptr, false)
                              : nullptr);
    const auto statuses = [&] {
        Statuses all;
        for (const auto& camera : cameras) all.push_back(camera ? std::optional(camera->status()) : std::nullopt);
        return all;
    };
    Recorder recorder(scene, cameras, options.recording);
    const LiveRun run(timebase, options.duration_s);
    std::vector<glm::ivec2> sizes(cameras.size());
    for (Progress progress; !run.is_over(); timebase->clock().sleep(0.05)) {
        const Recorder::Status status = recorder.status();
        watch(status, run, progress, statuses);
        warn_of_misfits(scene, status.sizes, sizes);
    }
    finish(recorder, scene, run, statuses());
}

void record_around_tracks(const Common& common, const Scene& scene, const RecordOptions& options) {
    const BackendChoice choice = choose_backend(common.backend);
    Engine engine(scene, *choice.backend, {.warn = warn_with_time});
    const Aligner& aligner = engine.aligner();
    check_recordable(engine.scene(), warn);
    Recorder recorder(engine.scene(), engine.live_cameras(), options.recording);
    say(choice.explain());
    const LiveRun run(aligner.timebase(), options.duration_s);
    Progress progress;
    Warner warner(warn_with_time);
    while (const MomentPtr moment = run.step(
               engine, [&] { watch(recorder.status(), run, progress, [&] { return live_statuses(aligner); }); })) {
        recorder.keep(moment->time_s, moment->tracks);
        warner.tell(*moment);
    }
    finish(recorder, scene, run, live_statuses(aligner));
}

}  // namespace

Action record(Arguments& arguments, Common& common) {
    auto options = std::make_shared<RecordOptions>();
    RecordingOptions& recording = options->recording;
    add_scene(arguments, common, true);
    arguments.text("-o,--output", recording.folder, "DIR", "The folder to record in", Arguments::Count::required);
    arguments.number("--duration", options->duration_s, 1e-6, 1e9, "S",
                     "Stop after this many seconds, not at a signal");
    arguments.number("--around-tracks", recording.around_tracks_s, 0, 120, "S",
                     "Keep only the times with a track, and this many seconds before and after");
    arguments.number("--segment", recording.segment_s, 0.1, 86400, "S", "The length of each file (default 60)");
    return [=, &common] {
        const Scene scene = load_scene(common.scene, common.overrides);
        never_wait_for_standard_error();
        options->recording.around_tracks_s ? record_around_tracks(common, scene, *options)
                                           : record_all(scene, *options);
    };
}

}  // namespace vs::commands
