#include "app/window/window.hpp"

#include <algorithm>

#include "app/cli/commands.hpp"
#include "app/cli/support/terminal.hpp"
#include "app/window/desktop_entry.hpp"
#include "app/window/editing/rig.hpp"
#include "app/window/viewer.hpp"
#include "core/base/error.hpp"
#include "engine/keeping/stored_scene.hpp"
#include "io/video/sources.hpp"
#include "scene/address.hpp"
#include "store/store_writer.hpp"

namespace vs::commands {
namespace {

/// `files` are those after the first.
Scene scene_to_open(const Common& common, std::vector<std::string> files) {
    if (files.empty() && !is_video(common.scene)) return load_scene_or_store(common.scene, common.overrides);
    files.insert(files.begin(), common.scene.string());
    const auto odd = std::ranges::find_if_not(files, [](const std::string& file) { return is_video(file); });
    if (odd == files.end()) return scene_of_videos(files, common.overrides);
    if (std::error_code ignored; odd == files.begin() && !exists(common.scene, ignored))
        throw UsageError(
            fmt::format("\"{}\" is neither a command nor a scene. --help lists the commands.", hide_passwords(*odd)));
    throw UsageError(fmt::format("\"{}\" is not a video. The window opens one scene, or a video for each camera.",
                                 hide_passwords(*odd)));
}

void run(const Common& common, const std::vector<std::string>& videos) {
    const Scene scene = scene_to_open(common, videos);
    if (common.store && is_from_store(scene)) throw UsageError("--store is for a scene, but this is a store already");
    if (common.store && !StoreWriter::open(*common.store))
        throw Error("cannot write {}: another run is writing to it; name another store", common.store->string());
    const BackendChoice choice = choose_backend(common.backend);
    PreferenceFile preferences(preferences_path());
    const DesktopEntry entry;
    GpuRequest request{common.vulkan_device};
    // A device may claim that it can present, and fail at its first picture. The next then gets a new window.
    for (;;) {
        Window window(preferences.stored());
        request.surface = window.surface();
        const Gpu gpu(window.instance(), choice.backend->uuid(), request);
        Swapchain swapchain(gpu, window.surface(), window.pacing());
        Viewer viewer(
            gpu, choice, [&] { window.wake(); }, preferences.stored());
        for (const std::string& fault : gpu.passed_over()) {
            const std::string warning = fmt::format("{}; device {} draws instead", fault, gpu.info().number);
            warn(warning);
            viewer.warn(warning);
        }
        say(choice.explain());

        viewer.keep_results(common.store);
        for (const std::string& warning : viewer.open_and_wait(scene, std::nullopt)) warn(warning);
        viewer.compute_on(common.backend);
        viewer.play();
        try {
            return window.run(viewer, swapchain, preferences);
        } catch (const CannotPresent& error) {
            request.failed[gpu.info().number] = error.what();
        }
    }
}

}  // namespace

Action window(Arguments& arguments, Common& common) {
    add_scene(arguments, common, false);
    auto videos = std::make_shared<std::vector<std::string>>();
    arguments.option("videos", "FILE", "With a video for the scene, those of the other cameras of a new rig",
                     Arguments::Count::any, [videos](const std::string& path) { videos->push_back(path); });
    add_vulkan_device(arguments, common);
    add_store(arguments, common);
    return [&common, videos] { run(common, *videos); };
}

}  // namespace vs::commands
