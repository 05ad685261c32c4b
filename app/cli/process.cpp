#include <algorithm>
#include <utility>

#include "app/cli/commands.hpp"
#include "app/cli/support/terminal.hpp"
#include "app/cli/support/unattended.hpp"
#include "core/base/error.hpp"
#include "engine/engine.hpp"
#include "engine/health/examiner.hpp"
#include "engine/load_scene.hpp"
#include "engine/sources/overwriting.hpp"
#include "engine/tools/save_volume.hpp"
#include "io/export/csv.hpp"
#include "io/export/outputs.hpp"
#include "scene/address.hpp"

namespace vs::commands {
namespace {

void check_outputs(const Scene& scene, std::initializer_list<std::pair<std::optional<std::string>, Output>> outputs) {
    std::vector<Path> taken;
    for (const auto& [output, kind] : outputs) {
        if (!output || *output == "/dev/null") continue;
        check_output(scene, *output, kind);
        std::error_code ignored;
        const Path path = weakly_canonical(absolute(Path(*output == "-" ? "/dev/stdout" : *output), ignored), ignored);
        if (std::find(taken.begin(), taken.end(), path) != taken.end())
            throw Error("cannot write two results to {}", *output);
        taken.push_back(path);
    }
}

struct ProcessOptions {
    std::optional<std::string> tracks, detections, volume;
    std::optional<std::int64_t> frames;
    std::optional<double> duration_s;
};

/// The files that a run writes. From live cameras, rows are in their files as soon as they are known.
class Results {
public:
    Results(const Scene& scene, const ProcessOptions& options, bool is_live, bool has_utc) : is_live_(is_live) {
        if (options.tracks)
            tracks_ = open_tracks(*options.tracks, {.site = scene.site, .has_utc = has_utc, .is_live = is_live});
        if (options.detections) detections_.emplace(*options.detections, is_live);
        if (options.volume) volume_.emplace(*options.volume);
        if (!is_live) return;
        // A live run writes in place, and one that is restarted must not wipe out the night.
        for (const std::optional<std::string>& file : {options.tracks, options.detections, options.volume}) {
            if (file) set_aside(*file, say);
        }
    }

    void add(const Moment& moment) {
        if (moment.utc_zero_s && tracks_) tracks_->set_utc_zero(*moment.utc_zero_s);
        if (detections_) detections_->add(moment.time_s, moment.detections);
        ++moments_;
        found_ += moment.detections.size();
        if (!is_live_) {
            for (const TrackPoint& point : moment.rows) add(point);
            return;
        }
        // A live row waits for nothing, so a track is given from its confirmation.
        for (const TrackState& track : moment.tracks) {
            if (track.is_reported()) add(track.point);
        }
    }

    /// For a live run, also while no moment comes.
    void flush(double now_s) {
        if (tracks_) tracks_->flush(now_s);
        if (detections_) detections_->flush();
        const bool misses = (tracks_ && tracks_->missed() > 0) || (detections_ && detections_->missed() > 0);
        if (misses && !std::exchange(has_missed_, true))
            warn_with_time("the reader of the results has fallen behind; rows are left out whenever it does");
    }

    void warn_of_missed_rows() const {
        if (tracks_ && tracks_->missed() > 0)
            warn(fmt::format("the reader of the tracks missed {} rows", tracks_->missed()));
        if (detections_ && detections_->missed() > 0)
            warn(fmt::format("the reader of the detections missed {} rows", detections_->missed()));
    }

    void commit(const Engine& engine, Backend& backend, const ProcessOptions& options) {
        if (!is_live_) {
            for (const TrackPoint& point : engine.store().waiting_rows()) add(point);
        }
        if (volume_ && options.volume) save_volume(engine, backend, *volume_, *options.volume);
        const auto finish = [&](auto& writer, const std::optional<std::string>& file, Output kind) {
            if (file) is_live_ ? writer->commit() : commit_output(*writer, *file, kind, say);
        };
        finish(volume_, options.volume, Output::volume);
        finish(detections_, options.detections, Output::detections);
        finish(tracks_, options.tracks, Output::tracks);
    }

    [[nodiscard]] std::string describe(double elapsed_s) const {
        return fmt::format("{} frames in {:.1f} s ({:.0f} a second), {} detections, {} {}", moments_, elapsed_s,
                           static_cast<double>(moments_) / elapsed_s, found_, last_id_,
                           last_id_ == 1 ? "track" : "tracks");
    }

private:
    void add(const TrackPoint& point) {
        last_id_ = std::max(last_id_, point.id);
        if (tracks_) tracks_->add(point);
    }

    bool is_live_, has_missed_ = false;
    std::unique_ptr<TracksWriter> tracks_;
    std::optional<DetectionsCsv> detections_;
    std::optional<OutputFile> volume_;
    std::size_t moments_ = 0, found_ = 0;
    int last_id_ = 0;  ///< Ids count from 1.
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

void run(const Common& common, const ProcessOptions& options) {
    const Scene scene = load_scene(common.scene, common.overrides);
    check_outputs(
        scene,
        {{options.tracks, Output::tracks}, {options.detections, Output::detections}, {options.volume, Output::volume}});
    for (const SceneCamera& camera : scene.cameras) {
        if (camera.source.empty() && camera.depth.source.empty())
            throw Error("{}: source is missing", scene.place(camera));
    }
    const bool live = is_live(scene);
    if (live) never_wait_for_standard_error();
    const BackendChoice choice = choose_backend(common.backend);
    Engine engine(scene, *choice.backend, {.warn = live ? warn_with_time : warn});
    const Aligner& aligner = engine.aligner();
    Results results(scene, options, live, live || aligner.utc_zero_s());
    say(choice.explain());
    Warner warner(live ? warn_with_time : warn);
    warner.tell(scene, engine.examiner().findings());

    Progress progress;
    if (!scene.is_only_volume()) (live ? run_live : run_files)(engine, options, results, progress, warner);
    results.commit(engine, *choice.backend, options);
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
    if (!scene.is_only_volume()) say(results.describe(progress.elapsed_s()));
}

}  // namespace

Action process(Arguments& arguments, Common& common) {
    auto options = std::make_shared<ProcessOptions>();
    add_scene(arguments, common, true);
    arguments.text("--tracks", options->tracks, "F.csv|F.kml|F.geojson", "Write tracks; - is CSV on standard output");
    arguments.text("--detections", options->detections, "F.csv", "Write detections as CSV; - is standard output");
    arguments.text("--volume", options->volume, "F.npy|F.nrrd", "Write the volume at the last frame");
    arguments.number("--frames", options->frames, 1, 1e15, "N", "Stop after this many frames of the fastest camera");
    arguments.number("--duration", options->duration_s, 1e-6, 1e9, "S", "Stop after this many seconds of the scene");
    return [=, &common] { run(common, *options); };
}

}  // namespace vs::commands
