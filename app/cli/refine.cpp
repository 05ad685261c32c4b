#include "engine/refine/refine.hpp"

#include <algorithm>

#include "app/cli/commands.hpp"
#include "app/cli/support/progress_bar.hpp"
#include "app/cli/support/refinement_report.hpp"
#include "app/cli/support/terminal.hpp"
#include "calibrate/landmarks.hpp"
#include "core/base/text.hpp"
#include "engine/load_scene.hpp"
#include "engine/sources/open_source.hpp"
#include "engine/sources/overwriting.hpp"
#include "io/calibration/landmark_file.hpp"
#include "io/export/save_scene.hpp"
#include "scene/address.hpp"

namespace vs::commands {
namespace {

struct RefineArguments {
    Path output;
    std::optional<Path> landmarks;
    std::optional<double> max_offset_s;
    std::optional<std::string> distance;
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

/// From "A,B,METRES".
KnownDistance distance_of(const std::string& text) {
    const std::size_t first = text.find(',');
    const std::size_t last = text.rfind(',');
    const std::optional<double> length_m = first != last ? number_in(text.substr(last + 1)) : std::nullopt;
    if (!length_m || !(*length_m > 0 && *length_m < 1e7))
        throw UsageError("--distance takes two cameras' names and the metres between them, such as north,east,42.5");
    return {{text.substr(0, first), text.substr(first + 1, last - first - 1)}, *length_m};
}

void run(const Common& common, RefineArguments given) {
    if (given.landmarks && (given.options.from_s || given.options.duration_s || given.max_offset_s || given.distance))
        throw UsageError("--from, --duration, --max-offset and --distance are for footage, not --landmarks");
    if (given.distance) given.options.distance = distance_of(*given.distance);
    given.options.max_offset_s = given.max_offset_s.value_or(given.options.max_offset_s);
    const Scene scene = load_scene(common.scene, common.overrides);
    std::error_code ignored;
    if (given.landmarks && equivalent(given.output, *given.landmarks, ignored))
        throw Error("cannot write {}: it holds the landmarks", given.output.string());
    check_scene_output(scene, given.output);

    const Refinement result = solve(scene, given, common.backend);
    throw_if_stopped();
    replace_scene(result.scene, given.output, say, PoseForm::matrix);
    for (const std::string& line : describe_changes(result, given.landmarks.has_value()))
        given.output == "-" ? say(line) : fmt::print("{}\n", line);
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
    arguments.flag("--focal", given->options.focal, "Move focal lengths freely, however well they seem to be known");
    arguments.number("--from", given->options.from_s, -1e9, 1e9, "S", "The scene time at which to start watching");
    arguments.number("--duration", given->options.duration_s, 0.01, 86400, "S",
                     "The most footage to watch; by default, as much as it needs");
    arguments.number("--max-offset", given->max_offset_s, 0, RefineOptions::most_offset_s, "S",
                     "How far a clock may be off; 0 keeps the clocks");
    arguments.text("--distance", given->distance, "A,B,METRES",
                   "How far apart two cameras stand, for a rig without a scale");
    return [=, &common] { run(common, *given); };
}

}  // namespace vs::commands
