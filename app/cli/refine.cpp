#include "engine/refine/refine.hpp"

#include <algorithm>

#include "app/cli/commands.hpp"
#include "app/cli/support/progress_bar.hpp"
#include "app/cli/support/terminal.hpp"
#include "calibrate/landmarks.hpp"
#include "engine/load_scene.hpp"
#include "engine/sources/open_source.hpp"
#include "engine/sources/overwriting.hpp"
#include "io/calibration/landmark_file.hpp"
#include "io/export/outputs.hpp"
#include "io/export/save_scene.hpp"
#include "scene/address.hpp"

namespace vs::commands {
namespace {

struct RefineArguments {
    Path output;
    std::optional<Path> landmarks;
    std::optional<double> duration_s, max_offset_s;
    RefineOptions options;
};

/// Of the cameras that have landmarks. The calibration's stands in where there is no picture to ask.
std::vector<glm::ivec2> picture_sizes(const Scene& scene, std::span<const Landmark> landmarks) {
    std::vector<glm::ivec2> sizes;
    for (const SceneCamera& camera : scene.cameras) {
        glm::ivec2& size = sizes.emplace_back(nominal_size(camera.calibration));
        if (std::ranges::count(landmarks, camera.name, &Landmark::camera) == 0) continue;
        const bool has_size = camera.calibration.resolution || camera.calibration.intrinsics;
        if (camera.source.empty() || is_live(camera)) {
            if (has_size) continue;
            throw Error("{}: give its resolution, to which the landmarks' pixels refer", scene.place(camera));
        }
        try {
            size = open_source(scene, with_any_clock(scene, camera), warn)->info().size;
        } catch (const Error& error) {
            if (!has_size) throw;
            warn(fmt::format("{}; taking its pictures to be {} x {}", error.what(), size.x, size.y));
        }
    }
    return sizes;
}

Refinement solve(const Scene& scene, const RefineArguments& given, const BackendRequest& backend) {
    if (given.landmarks) {
        const std::vector<Landmark> landmarks = read_landmarks(*given.landmarks, scene.site);
        if (landmarks.empty()) throw Error("{}: it has no landmarks", given.landmarks->string());
        for (const Landmark& landmark : landmarks)
            with_context(given.landmarks->string(), [&] { return scene.camera_named(landmark.camera); });
        return solve_landmarks(scene, landmarks, picture_sizes(scene, landmarks), given.options.focal);
    }
    return refine_scene(scene, given.options, backend, progress_bar(), warn);
}

std::string describe(const CameraChange& change, bool by_landmarks) {
    if (!change.used) return by_landmarks ? "no landmarks; unchanged" : "moving, or without a source; unchanged";
    std::string text = fmt::format("turned {:.3f} +- {:.3f} degrees", change.turned_deg, change.aim_doubt_deg);
    if (change.position_doubt_m > 0)
        text += fmt::format(", moved {:.3f} +- {:.3f} m", change.moved_m, change.position_doubt_m);
    if (change.clock_doubt_s > 0)
        text += fmt::format(", clock {:+.1f} +- {:.1f} ms", 1000 * change.delayed_s, 1000 * change.clock_doubt_s);
    if (change.zoom != 1) text += fmt::format(", focal length {:+.2f} %", 100 * (change.zoom - 1));
    if (change.found_fov_deg) text += fmt::format(", field of view {:.2f} degrees", *change.found_fov_deg);
    return text + fmt::format("; {} {} missed by {:.2f} px, now {:.2f}", change.sightings,
                              by_landmarks ? "landmarks" : "sightings", change.before_px, change.after_px);
}

void run(const Common& common, RefineArguments given) {
    if (given.landmarks && (given.options.from_s || given.duration_s || given.max_offset_s))
        throw UsageError("--from, --duration and --max-offset are for footage, not --landmarks");
    given.options.duration_s = given.duration_s.value_or(given.options.duration_s);
    given.options.max_offset_s = given.max_offset_s.value_or(given.options.max_offset_s);
    const Scene scene = load_scene(common.scene, common.overrides);
    std::error_code ignored;
    if (given.landmarks && equivalent(given.output, *given.landmarks, ignored))
        throw Error("cannot write {}: it holds the landmarks", given.output.string());
    if (!equivalent(given.output, scene.file, ignored)) check_output(scene, given.output, Output::scene);
    { const OutputFile trial(given.output); }  // fails now, not after the work

    const Refinement result = solve(scene, given, common.backend);
    throw_if_stopped();
    replace_output(
        given.output, Output::scene, [&] { save_scene(result.scene, given.output, PoseForm::matrix); }, say);
    for (std::size_t index = 0; index < scene.cameras.size(); ++index) {
        const std::string line = fmt::format("{}: {}", scene.cameras[index].name,
                                             describe(result.cameras[index], given.landmarks.has_value()));
        given.output == "-" ? say(line) : fmt::print("{}\n", line);
    }
    std::fflush(stdout);
    for (const std::string& note : result.notes) say(note);
}

}  // namespace

Action refine(Arguments& arguments, Common& common) {
    auto given = std::make_shared<RefineArguments>();
    add_scene(arguments, common, true);
    arguments.text("-o,--output", given->output, "SCENE", "The corrected scene to write", Arguments::Count::required);
    arguments.text("--landmarks", given->landmarks, "F.csv",
                   "Solve poses from known points (camera,u,v,x,y,z), not from flights");
    arguments.flag("--focal", given->options.focal, "Solve each focal length too");
    arguments.number("--from", given->options.from_s, -1e9, 1e9, "S", "The scene time at which to start watching");
    arguments.number("--duration", given->duration_s, 0.01, 3600, "S", "The most footage to watch; the default is 30");
    arguments.number("--max-offset", given->max_offset_s, 0, 60, "S",
                     "How far a clock may be off; the default is 1, and 0 keeps the clocks");
    return [=, &common] { run(common, *given); };
}

}  // namespace vs::commands
