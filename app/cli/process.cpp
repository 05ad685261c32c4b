#include <algorithm>
#include <utility>

#include "app/cli/commands.hpp"
#include "app/cli/support/progress_bar.hpp"
#include "app/cli/support/refinement_report.hpp"
#include "app/cli/support/results.hpp"
#include "app/cli/support/terminal.hpp"
#include "app/cli/support/unattended.hpp"
#include "core/base/error.hpp"
#include "engine/engine.hpp"
#include "engine/followed_scene.hpp"
#include "engine/health/dropped.hpp"
#include "engine/health/examiner.hpp"
#include "engine/keeping/keeper.hpp"
#include "engine/keeping/store_choice.hpp"
#include "engine/load_scene.hpp"
#include "engine/refine/vetting.hpp"
#include "engine/seek.hpp"
#include "engine/sources/overwriting.hpp"
#include "io/export/save_scene.hpp"
#include "scene/address.hpp"

namespace vs::commands {
namespace {

struct ProcessOptions {
    ResultNames names;
    std::optional<Path> rig, authority;
    std::optional<std::string> mqtt;
    std::optional<std::int64_t> frames;
    std::optional<double> from_s, duration_s, store_limit_mb;
};

double first_s(const Aligner& aligner, const ProcessOptions& options) {
    return std::max(aligner.start_s(), options.from_s.value_or(-INFINITY));
}

/// Null for files without --store. A live run is not given up for a store that nobody asked for.
std::unique_ptr<Keeper> open_keeper(Engine& engine, const ProcessOptions& options) {
    const bool live = engine.aligner().is_live();
    const std::optional<Path>& named = options.names.store;
    if (!named && !live) return nullptr;
    const std::vector<std::string> footage = footage_of(engine);
    if (!live && footage.empty())
        throw Error("{}: it has no camera, so there is nothing to store", engine.scene().title());
    try {
        auto writer = named ? open_named_store(*named, footage) : open_usual_store(engine.scene(), footage);
        if (options.store_limit_mb) writer->set_limit(std::llround(*options.store_limit_mb * 1e6));
        if (!named) say("the results are kept in " + writer->store().file().string());
        return std::make_unique<Keeper>(std::move(writer), live ? warn_with_time : warn);
    } catch (const Error& error) {
        if (named) throw;
        warn(fmt::format("the results are not kept in a store: {}", error.what()));
        return nullptr;
    }
}

void go_to_first(Engine& engine, double from_s) {
    Aligner& aligner = engine.aligner();
    if (aligner.is_live()) throw Error("{}: --from is for files; live cameras have no past", engine.scene().title());
    jump_ahead_of(engine, from_s);
    if (!aligner.next_time() || (aligner.end_s() > aligner.start_s() && from_s >= aligner.end_s()))
        throw Error("{}: --from {} is after the footage, which ends at {:.3f} s", engine.scene().title(), from_s,
                    aligner.end_s());
}

Scene with_followed_rig(const Moment& moment) {
    Scene scene = *moment.scene;
    keep_followed_rig(scene, moment);
    return scene;
}

/// Returns a corrected rig if the vetting has found one, and has then stopped.
std::optional<Refinement> run_files(Engine& engine, const ProcessOptions& options, Results& results, Progress& progress,
                                    Warner& warner, Vetting& vetting) {
    Aligner& aligner = engine.aligner();
    const double start_s = first_s(aligner, options);
    while (options.from_s && aligner.next_time().value_or(INFINITY) < start_s - same_moment_s) {
        throw_if_stopped();
        engine.step();
    }
    const double duration_s = options.duration_s.value_or(INFINITY);
    const double frames = options.frames ? static_cast<double>(*options.frames) : INFINITY;
    std::int64_t count = 0;
    while (count++ < options.frames.value_or(INT64_MAX) &&
           aligner.next_time().value_or(INFINITY) - start_s < duration_s - 1e-9) {
        throw_if_stopped();
        const MomentPtr moment = engine.step();
        if (std::optional<Refinement> corrected = vetting.review(engine)) return corrected;
        results.add(*moment);
        warner.tell(*moment);
        progress.show(std::max((aligner.time_s() - start_s) / std::min(aligner.end_s() - start_s, duration_s),
                               static_cast<double>(count) / frames));
    }
    engine.examiner().conclude(stop_requested);
    throw_if_stopped();
    return vetting.review(engine);
}

void run_live(Engine& engine, const ProcessOptions& options, Results& results, Keeper* keeper, Progress& progress,
              Warner& warner, Vetting& vetting) {
    const Aligner& aligner = engine.aligner();
    const LiveRun run(aligner.timebase(), options.duration_s);
    std::shared_ptr<const std::vector<RigChange>> saved;
    bool is_own_file = false;  // no copy is kept of what this run has written
    const auto keep_rig = [&] {
        if (!options.rig) return;
        try {
            const Scene scene = with_followed_rig(*engine.moment());
            is_own_file ? save_scene(scene, *options.rig) : replace_scene(scene, *options.rig, say);
            is_own_file = true;
        } catch (const Error& error) {
            warn_with_time(error.what());
        }
    };
    const auto meanwhile = [&] {
        results.flush(aligner.timebase()->clock().now_s());
        if (keeper != nullptr) keeper->note_time();
        progress.show([&] { return run.describe(live_statuses(aligner)); });
    };
    for (std::int64_t count = 0; count < options.frames.value_or(INT64_MAX); ++count) {
        const MomentPtr moment = run.step(engine, meanwhile);
        if (!moment) break;
        vetting.review(engine);
        results.add(*moment);
        warner.tell(*moment);
        if (std::exchange(saved, moment->rig_changes) != moment->rig_changes) keep_rig();
    }
    run.sum_up(engine.scene(), live_statuses(aligner));
    keep_rig();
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
    Aligner& aligner = engine.aligner();
    if (!engine.can_seek()) return;
    const double from_s = first_s(aligner, options);
    const Completeness completeness{.start_s = aligner.start_s(),
                                    .end_s = aligner.end_s(),
                                    .analysed_s = last.time_s + last.period_s - from_s,
                                    .is_partial = from_s > aligner.start_s() || aligner.next_time()};
    if (completeness.is_partial) say(completeness.describe());
}

/// Returns a corrected rig, with which to start again, in place of any results.
std::optional<Refinement> run_scene(const Scene& scene, const ProcessOptions& options, const BackendChoice& choice,
                                    Vetting& vetting) {
    const bool live = is_live(scene);
    Engine engine(scene, *choice.backend,
                  {.warn = live ? warn_with_time : warn,
                   .needs_volume = options.names.volume || options.names.detections,
                   .mends_start = live,
                   .is_vetted = true});
    const Aligner& aligner = engine.aligner();
    if (options.from_s) go_to_first(engine, *options.from_s);
    const double from_s = options.from_s.value_or(-INFINITY);
    // Before the other files, which a second run must not move aside.
    const std::unique_ptr<Keeper> keeper = open_keeper(engine, options);
    Results results(engine, options.names, from_s);
    if (keeper && live) keeper->start_live(engine);
    if (keeper && !live)
        keeper->start_anew(engine, true, from_s, first_s(aligner, options) + options.duration_s.value_or(INFINITY));
    say(choice.explain());
    Warner warner(live ? warn_with_time : warn);
    warner.tell(scene, engine.examiner().findings());

    Progress progress;
    if (live) {
        run_live(engine, options, results, keeper.get(), progress, warner, vetting);
    } else if (!scene.is_only_volume()) {
        if (std::optional<Refinement> corrected = run_files(engine, options, results, progress, warner, vetting))
            return corrected;
    }
    results.commit(engine, *choice.backend);
    if (keeper) keeper->finish(engine);
    results.warn_of_missed_rows();
    warner.tell(scene, engine.examiner().conclude(stop_requested));
    const double elapsed_s = progress.elapsed_s();
    results.sign_off();

    for (std::size_t camera = 0; camera < scene.cameras.size(); ++camera) {
        const std::string& name = scene.cameras[camera].name;
        if (!aligner.live_camera(camera) && aligner.freezes(camera) > 0)
            say(fmt::format("camera \"{}\": {} {} with a frozen picture", name, aligner.freezes(camera),
                            aligner.freezes(camera) == 1 ? "outage" : "outages"));
        if (aligner.skipped(camera) == 0) continue;
        say(fmt::format("camera \"{}\": {} frames fell between those of the fastest camera, and were not used", name,
                        aligner.skipped(camera)));
    }
    if (scene.is_only_volume()) return std::nullopt;
    if (options.rig && !live) replace_scene(with_followed_rig(*engine.moment()), *options.rig, say);
    report_losses(engine, options);
    say(results.describe(elapsed_s));
    return std::nullopt;
}

void run(const Common& common, const ProcessOptions& options) {
    Scene scene = load_scene(common.scene, common.overrides);
    options.names.check(scene);
    if (options.rig == "-") throw UsageError("--save-rig takes the name of a file");
    if (options.rig) check_scene_output(scene, *options.rig);
    for (const SceneCamera& camera : scene.cameras) {
        if (camera.is_enabled && !has_source(camera)) throw Error("{}: source is missing", scene.place(camera));
    }
    if (is_live(scene)) never_wait_for_standard_error();
    const BackendChoice choice = choose_backend(common.backend);
    Vetting vetting(common.backend, progress_bar(), options.from_s);
    // Rows that have gone down a pipe cannot be taken back.
    const bool looks_first = options.names.are_streamed() && !is_live(scene);
    std::optional<Refinement> corrected =
        looks_first ? vetting.review_first(scene, *choice.backend) : run_scene(scene, options, choice, vetting);
    if (corrected) {
        warn(scene.title() +
             ": the cameras are not as the scene says, so this run corrects them; --save-rig keeps that");
        for (const std::string& line : describe_changes(*corrected, false)) say(line);
        for (const std::string& note : corrected->notes) say(note);
        scene = std::move(corrected->scene);
    }
    if (corrected || looks_first) run_scene(scene, options, choice, vetting);
}

}  // namespace

Action process(Arguments& arguments, Common& common) {
    auto options = std::make_shared<ProcessOptions>();
    add_scene(arguments, common, true);
    arguments.option("--tracks", "F.csv|F.kml|F.geojson", "Write tracks; - is CSV on standard output. May be repeated",
                     Arguments::Count::any, [=](const std::string& file) { options->names.tracks.push_back(file); });
    arguments.text("--summary", options->names.summary, "F.csv", "Write a row for each track; - is standard output");
    arguments.text("--detections", options->names.detections, "F.csv", "Write detections as CSV; - is standard output");
    arguments.text("--observations", options->names.observations, "DIR",
                   "Write what each camera saw as CSV, with a scene that reads it");
    arguments.text("--volume", options->names.volume, "F.npy|F.nrrd", "Write the volume at the last frame");
    arguments.text("--save-rig", options->rig, "SCENE", "Write the scene with the cameras as the run has found them");
    add_store(arguments, common);
    arguments.number("--store-limit", options->store_limit_mb, 1, 1e9, "MB",
                     "The size past which the store drops its oldest pictures");
    arguments.text("--mqtt", options->mqtt, "mqtt://HOST:PORT/SITE",
                   "Publish tracks, zone events and a status; also mqtts://");
    arguments.text("--mqtt-ca", options->authority, "F.pem",
                   "Trust these certificates for mqtts://, and not the system's");
    arguments.number("--from", options->from_s, -1e7, 1e9, "S", "Start at this time of the scene");
    arguments.number("--frames", options->frames, 1, 1e15, "N", "Stop after this many frames of the fastest camera");
    arguments.number("--duration", options->duration_s, 1e-6, 1e9, "S", "Stop after this many seconds of the scene");
    return [=, &common] {
        options->names.store = common.store;
        if (options->authority && !options->mqtt) throw UsageError("--mqtt-ca needs --mqtt");
        if (options->mqtt)
            options->names.broker =
                with_context("--mqtt", [&] { return Broker::parse(*options->mqtt, options->authority.value_or("")); });
        run(common, *options);
    };
}

}  // namespace vs::commands
