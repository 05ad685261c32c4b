#include "app/cli/commands.hpp"
#include "app/cli/support/terminal.hpp"
#include "app/window/viewer.hpp"
#include "core/base/error.hpp"
#include "engine/load_scene.hpp"
#include "engine/sources/overwriting.hpp"
#include "io/export/outputs.hpp"
#include "io/export/png.hpp"
#include "render/vulkan/gpu.hpp"
#include "scene/calibrated.hpp"

namespace vs::commands {
namespace {

struct ScreenshotOptions {
    Path output;
    double time_s = 1;
    glm::ivec2 size{1600, 900};
    bool panels = false;
    std::optional<std::string> view;
    std::optional<int> track;
};

void run(const Common& common, const ScreenshotOptions& options) {
    const Scene scene = load_scene(common.scene, common.overrides);
    require_calibrated(scene);
    const auto through = options.view ? std::optional(scene.camera_named(*options.view)) : std::nullopt;
    check_output(scene, options.output, Output::screenshot);
    OutputFile file(options.output);
    const BackendChoice choice = choose_backend(common.backend);
    const Instance instance;
    const Gpu gpu(instance, choice.backend->uuid(), {common.vulkan_device});
    for (const std::string& fault : gpu.passed_over()) warn(fault);
    Viewer viewer(gpu, choice, {});

    for (const std::string& warning : viewer.open_and_wait(scene, options.time_s)) warn(warning);
    if (options.track) viewer.select_track(*options.track);
    write_png(file, viewer.still(options.size, options.panels, through));
    throw_if_stopped();
    commit_output(file, options.output, Output::screenshot, say);

    const double time_s = viewer.time_s();
    if (std::abs(time_s - options.time_s) > 0.5 && !scene.is_only_volume())
        warn(fmt::format("the nearest frame to {:g} s is at {:.3f} s", options.time_s, time_s));
    say(choice.explain());
    const std::string result =
        fmt::format("{}: {} x {} at {:.3f} s, drawn by {}; {}", options.output.string(), options.size.x, options.size.y,
                    time_s, gpu.info().name, viewer.describe_handover());
    options.output == "-" || options.output == "/dev/stdout" ? say(result) : fmt::print("{}\n", result);
}

}  // namespace

Action screenshot(Arguments& arguments, Common& common) {
    using Count = Arguments::Count;
    auto options = std::make_shared<ScreenshotOptions>();
    add_scene(arguments, common, false);
    add_vulkan_device(arguments, common);
    arguments.text("-o,--output", options->output, "F.png", "The picture to write", Count::required);
    arguments.number("--time", options->time_s, -1e9, 1e9, "S", "The scene time in seconds (default 1)");
    arguments.option("--size", "WxH", "In pixels (default 1600x900)", Count::optional,
                     [=](const std::string& text) { options->size = parse_size(text, 16, 8192); });
    arguments.flag("--panels", options->panels, "Draw the whole window, not just the 3D view");
    arguments.text("--view", options->view, "CAMERA", "Look through this camera");
    arguments.number("--track", options->track, 1, 1e9, "N", "Select this track, as the picture numbers them");
    return [=, &common] { run(common, *options); };
}

}  // namespace vs::commands
