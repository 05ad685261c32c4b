#include "app/commands/commands.hpp"
#include "app/inputs.hpp"
#include "app/terminal.hpp"
#include "app/viewer.hpp"
#include "core/error.hpp"
#include "io/exports.hpp"

void vs::commands::screenshot(const Common& common, const ScreenshotOptions& options) {
    const Scene scene = load_scene(common.scene, common.overrides);
    const auto through = options.view ? std::optional(scene.camera_named(*options.view)) : std::nullopt;
    refuse_to_overwrite(scene, options.output);
    OutputFile file(options.output);
    const BackendChoice choice = choose_backend(common.backend);
    const Instance instance;
    const Gpu gpu(instance, choice.backend->uuid());
    Viewer viewer(gpu, choice, {});

    for (const std::string& warning : viewer.open_and_wait(scene, options.time_s)) warn(warning);
    if (options.track) viewer.select_track(*options.track);
    write_png(file, viewer.still(options.size, options.panels, through));
    throw_if_stopped();
    file.commit();

    const double time_s = viewer.time_s();
    if (std::abs(time_s - options.time_s) > 0.5)
        warn(fmt::format("the nearest frame to {:g} s is at {:.3f} s", options.time_s, time_s));
    say(choice.explain());
    const std::string result =
        fmt::format("{}: {} x {} at {:.3f} s, drawn by {}; {}", options.output.string(), options.size.x, options.size.y,
                    time_s, gpu.info().name, viewer.describe_handover());
    options.output == "-" || options.output == "/dev/stdout" ? say(result) : fmt::print("{}\n", result);
}
