#include "app/cli/support/studio.hpp"

#include <fmt/core.h>

#include "app/cli/support/terminal.hpp"
#include "app/window/viewing/named_views.hpp"
#include "io/video/screenshot.hpp"

namespace vs::commands {

void add_shot(Arguments& arguments, Common& common, Shot& shot) {
    add_scene(arguments, common, false);
    add_vulkan_device(arguments, common);
    arguments.option(
        "--size", "WxH", "In pixels (default 1600x900)", Arguments::Count::optional,
        [&shot](const std::string& text) { shot.size = parse_size(text, Shot::least_side, max_screenshot_side); });
    arguments.flag("--panels", shot.panels, "Draw the whole window, not just its middle");
    arguments.text("--view", shot.view, "NAME", "One of the scene's named views, a camera, or top, front or side");
    arguments.number("--track", shot.track, 1, 1e9, "N", "Select this track, as the picture numbers them");
}

Studio::Studio(const Common& common, const Scene& scene, const Shot& shot, std::optional<double> time_s)
    : view_(shot.view ? std::optional(view_named(scene, *shot.view)) : std::nullopt),
      choice_(choose_backend(common.backend)),
      gpu_(instance_, choice_.backend->uuid(), {common.vulkan_device}),
      viewer_(gpu_, choice_, {}) {
    for (const std::string& fault : gpu_.passed_over()) warn(fault);
    viewer_.hide_machine();
    for (const std::string& warning : viewer_.open_and_wait(scene, time_s)) warn(warning);
    if (view_) show_view(viewer_.workspace(), *view_);
    if (shot.track) viewer_.select_track(*shot.track);
}

void Studio::report(const Path& output, const std::string& made) const {
    say(choice_.explain());
    const std::string result = fmt::format("{}{}{}, drawn by {}; {}", output.string(), output.empty() ? "" : ": ", made,
                                           gpu_.info().name, viewer_.describe_handover());
    output == "-" || output == "/dev/stdout" ? say(result) : fmt::print("{}\n", result);
}

}  // namespace vs::commands
