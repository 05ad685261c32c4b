#include <algorithm>

#include "app/cli/commands.hpp"
#include "app/cli/support/results.hpp"
#include "app/cli/support/terminal.hpp"
#include "app/cli/support/unattended.hpp"
#include "core/base/error.hpp"
#include "engine/engine.hpp"
#include "engine/health/dropped.hpp"
#include "engine/health/examiner.hpp"
#include "engine/load_scene.hpp"
#include "scene/address.hpp"

namespace vs::commands {
namespace {

struct ProcessOptions {
    ResultNames names;
    std::optional<std::int64_t> frames;
    std::optional<double> duration_s;
};

void run_files(Engine& engine, const ProcessOptions& options, Results& results, Progress& progress, Warner& warner) {
    Aligner& aligner = engine.aligner();
    const double start_s = aligner.start_s();
    const double duration_s = options.duration_s.value_or(INFINITY);
    const double frames = options.frames ? static_cast<double>(*options.frames) : INFINITY;
    std::int64_t count = 0;
    while (count++ < options.frames.value_or(INT64_MAX) &&
           aligner.next_time().value_or(INFINITY) - start_s < duration_s - 1e-9) {
        throw_if_stopped();
        const MomentPtr moment = engine.step();
        results.add(*moment);
        warner.tell(*moment);
        progress.show(std::max((aligner.time_s() - start_s) / std::min(aligner.end_s() - start_s, duration_s),
                               static_cast<double>(count) / frames));
    }
}

void run_live(Engine& engine, const ProcessOptions& options, Results& results, Progress& progress, Warner& warner) {
    const Aligner& aligner = engine.aligner();
    const LiveRun run(aligner.timebase(), options.duration_s);
    const auto meanwhile = [&] {
        results.flush(aligner.timebase()->clock().now_s());
        progress.show([&] { return run.describe(live_statuses(aligner)); });
    };
    for (std::int64_t count = 0; count < options.frames.value_or(INT64_MAX); ++count) {
        const MomentPtr moment = run.step(engine, meanwhile);
        if (!moment) break;
        results.add(*moment);
        warner.tell(*moment);
    }
    run.sum_up(engine.scene(), live_statuses(aligner));
}

/// What is missing from the results, as a limit dropped it or nobody was watching.
void report_losses(Engine& engine, const ProcessOptions& options) {
    const Moment& last = *engine.moment();
    for (const std::string& line : describe(last.dropped, *last.scene->settings)) say(line);
    WatchLog log = engine.examiner().watch_log();
    // While all live cameras are away, no moment comes to say so.
    if (const std::optional<double> now_s = last.is_live ? engine.aligner().timebase()->now_s() : std::nullopt)
        log.end_at(std::min(*now_s, last.start_s + options.duration_s.value_or(INFINITY)));
    if (const std::string lapses = log.summary(last.is_live ? last.utc_zero_s : std::nullopt); !lapses.empty())
        say(lapses);
}

void run(const Common& common, const ProcessOptions& options) {
    const Scene scene = load_scene(common.scene, common.overrides);
    options.names.check(scene);
    for (const SceneCamera& camera : scene.cameras) {
        if (camera.source.empty() && camera.depth.source.empty())
            throw Error("{}: source is missing", scene.place(camera));
    }
    const bool live = is_live(scene);
    if (live) never_wait_for_standard_error();
    const BackendChoice choice = choose_backend(common.backend);
    Engine engine(
        scene, *choice.backend,
        {.warn = live ? warn_with_time : warn, .needs_volume = options.names.volume || options.names.detections});
    const Aligner& aligner = engine.aligner();
    Results results(engine.scene(), options.names, live, live || aligner.utc_zero_s());
    say(choice.explain());
    Warner warner(live ? warn_with_time : warn);
    warner.tell(scene, engine.examiner().findings());

    Progress progress;
    if (!scene.is_only_volume()) (live ? run_live : run_files)(engine, options, results, progress, warner);
    results.commit(engine, *choice.backend);
    results.warn_of_missed_rows();
    warner.tell(scene, engine.examiner().conclude(stop_requested));

    for (std::size_t camera = 0; camera < scene.cameras.size(); ++camera) {
        const std::string& name = scene.cameras[camera].name;
        if (!aligner.live_camera(camera) && aligner.freezes(camera) > 0)
            say(fmt::format("camera \"{}\": {} {} with a frozen picture", name, aligner.freezes(camera),
                            aligner.freezes(camera) == 1 ? "outage" : "outages"));
        if (aligner.skipped(camera) == 0) continue;
        say(fmt::format("camera \"{}\": {} frames fell between those of the fastest camera, and were not used", name,
                        aligner.skipped(camera)));
    }
    if (scene.is_only_volume()) return;
    report_losses(engine, options);
    say(results.describe(progress.elapsed_s()));
}

}  // namespace

Action process(Arguments& arguments, Common& common) {
    auto options = std::make_shared<ProcessOptions>();
    add_scene(arguments, common, true);
    arguments.text("--tracks", options->names.tracks, "F.csv|F.kml|F.geojson",
                   "Write tracks; - is CSV on standard output");
    arguments.text("--summary", options->names.summary, "F.csv", "Write a row for each track; - is standard output");
    arguments.text("--detections", options->names.detections, "F.csv", "Write detections as CSV; - is standard output");
    arguments.text("--observations", options->names.observations, "DIR",
                   "Write what each camera saw as CSV, with a scene that reads it");
    arguments.text("--volume", options->names.volume, "F.npy|F.nrrd", "Write the volume at the last frame");
    arguments.number("--frames", options->frames, 1, 1e15, "N", "Stop after this many frames of the fastest camera");
    arguments.number("--duration", options->duration_s, 1e-6, 1e9, "S", "Stop after this many seconds of the scene");
    return [=, &common] { run(common, *options); };
}

}  // namespace vs::commands
