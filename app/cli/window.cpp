#include "app/window/window.hpp"

#include "app/cli/commands.hpp"
#include "app/cli/support/terminal.hpp"
#include "app/window/viewer.hpp"
#include "engine/load_scene.hpp"

namespace vs::commands {
namespace {

void run(const Common& common) {
    const Scene scene = load_scene(common.scene, common.overrides, IfEmpty::allow);
    const BackendChoice choice = choose_backend(common.backend);
    PreferenceFile preferences(preferences_path());
    Window window(preferences.stored());
    const Gpu gpu(window.instance(), choice.backend->uuid(), window.surface());
    Swapchain swapchain(gpu, window.surface());
    Viewer viewer(gpu, choice, Window::wake, preferences.stored());
    say(choice.explain());

    for (const std::string& warning : viewer.open_and_wait(scene, std::nullopt)) warn(warning);
    viewer.correct_on(common.backend);
    viewer.play();
    window.run(viewer, swapchain, preferences);
}

}  // namespace

Action window(Arguments& arguments, Common& common) {
    add_scene(arguments, common, false);
    return [&common] { run(common); };
}

}  // namespace vs::commands
