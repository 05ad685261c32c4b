#include "app/window.hpp"

#include "app/commands/commands.hpp"
#include "app/terminal.hpp"
#include "app/viewer.hpp"

namespace vs::commands {
namespace {

void run(const Common& common) {
    const Scene scene = load_scene(common.scene, common.overrides);
    const BackendChoice choice = choose_backend(common.backend);
    Window window;
    const Gpu gpu(window.instance(), choice.backend->uuid(), window.surface());
    Swapchain swapchain(gpu, window.surface());
    Viewer viewer(gpu, choice, Window::wake);
    say(choice.explain());

    for (const std::string& warning : viewer.open_and_wait(scene, std::nullopt)) warn(warning);
    viewer.play();
    window.run(viewer, swapchain);
}

}  // namespace

Action window(Arguments& arguments, Common& common) {
    add_scene(arguments, common, false);
    return [&common] { run(common); };
}

}  // namespace vs::commands
