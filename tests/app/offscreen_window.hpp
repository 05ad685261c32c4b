// The window's own frame loop and state, without a screen.
#pragma once

#include "app/window/viewer.hpp"
#include "app/window/workspace.hpp"
#include "engine/keeping/stored_scene.hpp"
#include "render/vulkan/gpu.hpp"
#include "tests/support/process.hpp"

namespace vs::test {

struct OffscreenWindow {
    /// A scene or a store. It is paused.
    explicit OffscreenWindow(const Path& file) {
        viewer.keep_results(std::nullopt);
        viewer.compute_on({"cpu"});
        viewer.open_and_wait(load_scene_or_store(file), std::nullopt);
        picture();
    }

    /// Once the player has nothing left to do. It throws an error that the window shows.
    Picture picture(bool with_panels = true) { return viewer.still({800, 600}, with_panels, std::nullopt); }

    [[nodiscard]] bool comes_to(const std::function<bool()>& holds) {
        return eventually([&] {
            viewer.frame(1, nullptr);
            return holds();
        });
    }

    BackendChoice choice = choose_backend({"cpu"});
    Instance instance;
    Gpu gpu{instance, choice.backend->uuid(), {}};
    Viewer viewer{gpu, choice, {}};
    Workspace& work = viewer.workspace();
};

}  // namespace vs::test
