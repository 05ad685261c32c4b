#include <set>

#include "app/commands/commands.hpp"
#include "app/inputs.hpp"
#include "app/terminal.hpp"
#include "core/coverage.hpp"
#include "core/error.hpp"
#include "io/exports.hpp"
#include "pipeline/playback.hpp"

namespace vs::commands {
namespace {

void check_outputs(const Scene& scene, std::initializer_list<std::optional<std::string>> outputs) {
    std::vector<Path> taken;
    for (const std::optional<std::string>& output : outputs) {
        if (!output || *output == "/dev/null") continue;
        refuse_to_overwrite(scene, *output);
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

void run(const Common& common, const ProcessOptions& options) {
    const Scene scene = load_scene(common.scene, common.overrides);
    check_outputs(scene, {options.tracks, options.detections, options.volume});
    std::optional<TracksCsv> tracks;
    std::optional<DetectionsCsv> detections;
    std::optional<OutputFile> volume;
    if (options.tracks) tracks.emplace(*options.tracks);
    if (options.detections) detections.emplace(*options.detections);
    if (options.volume) volume.emplace(*options.volume);
    const BackendChoice choice = choose_backend(common.backend);
    Playback playback(scene, *choice.backend, warn);
    say(choice.explain());
    if (scene.settings.projection.mode != ProjectionMode::rays &&
        measure_coverage(playback.cameras(), scene.settings.grid).by_two == 0)
        warn(fmt::format("{}: two cameras share next to none of the volume; `voxelscope check` tells more",
                         scene.title()));

    Aligner& aligner = playback.aligner();
    const double start_s = aligner.start_s();
    const double duration_s = options.duration_s.value_or(INFINITY);
    const double frames = options.frames ? static_cast<double>(*options.frames) : INFINITY;
    std::size_t moments = 0;
    std::size_t found = 0;
    std::set<int> ids;
    TrackLog log([&](const TrackPoint& point) {
        ids.insert(point.id);
        if (tracks) tracks->add(point);
    });
    Progress progress;
    while (static_cast<double>(aligner.used(0)) < frames &&
           aligner.next_time().value_or(INFINITY) - start_s < duration_s - 1e-9) {
        throw_if_stopped();
        playback.step();
        if (detections) detections->add(aligner.time_s(), playback.processor().detections());
        log.add(aligner.time_s(), playback.processor().tracks());
        ++moments;
        found += playback.processor().detections().size();
        progress.show(std::max((aligner.time_s() - start_s) / std::min(aligner.end_s() - start_s, duration_s),
                               static_cast<double>(aligner.used(0)) / frames));
    }
    log.finish();
    if (volume) write_npy(*volume, *choice.backend, playback.processor().volume());
    if (volume) volume->commit();
    if (detections) detections->commit();
    if (tracks) tracks->commit();

    for (std::size_t camera = 0; camera < scene.cameras.size(); ++camera) {
        const std::string& name = scene.cameras[camera].name;
        if (aligner.used(camera) == 0)
            warn(fmt::format("camera \"{}\" had no frame in this time; check its time_offset", name));
        if (aligner.skipped(camera) == 0) continue;
        say(fmt::format("camera \"{}\": {} frames fell between those of the first camera, and were not used", name,
                        aligner.skipped(camera)));
    }
    say(fmt::format("{} frames in {:.1f} s ({:.0f} a second), {} detections, {} {}", moments, progress.elapsed_s(),
                    static_cast<double>(moments) / progress.elapsed_s(), found, ids.size(),
                    ids.size() == 1 ? "track" : "tracks"));
}

}  // namespace

Action process(Arguments& arguments, Common& common) {
    auto options = std::make_shared<ProcessOptions>();
    add_scene(arguments, common, true);
    arguments.text("--tracks", options->tracks, "F.csv", "Write tracks as CSV; - is standard output");
    arguments.text("--detections", options->detections, "F.csv", "Write detections as CSV; - is standard output");
    arguments.text("--volume", options->volume, "F.npy", "Write the volume at the last frame, indexed [x][y][z]");
    arguments.number("--frames", options->frames, 1, 1e15, "N", "Stop after this many frames of the first camera");
    arguments.number("--duration", options->duration_s, 1e-6, 1e9, "S", "Stop after this many seconds of the scene");
    return [=, &common] { run(common, *options); };
}

}  // namespace vs::commands
