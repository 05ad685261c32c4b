#pragma once

#include "core/base/worker.hpp"
#include "engine/engine.hpp"
#include "render/handover/handover.hpp"
#include "render/renderer.hpp"
#include "render/view/scene_view.hpp"

struct ImGuiContext;

namespace vs::bench {

/// What the window does with each moment, less its panels: the hand-over, and a view that another thread draws.
class OffscreenView {
public:
    /// All three must outlive it.
    OffscreenView(const Gpu& gpu, Backend& backend, Engine& engine, glm::ivec2 size);

    /// Paints the engine's moment, and returns, so that the next is computed while this one is drawn. None is skipped.
    void show();
    /// Draws the last moment again; returns the GPU's time for the march.
    double redraw_ms();
    /// The same from a copy of the volume in which no brick is known to be dark.
    double redraw_unskipped_ms();
    /// Until the view is complete.
    void wait();
    Picture read_back();

    [[nodiscard]] const Camera& viewpoint() const { return viewpoint_; }
    bool with_scenery = true;

private:
    void draw(SharedImages& images, const Moment& moment);
    double timed_draw(SharedImages* images);

    const Gpu& gpu_;
    Backend& backend_;
    Engine& engine_;
    Navigation navigation_;
    Camera viewpoint_;
    SceneView view_;
    std::unique_ptr<ImGuiContext, void (*)(ImGuiContext*)> context_;
    Handover handover_;
    std::unique_ptr<SharedImages> unskipped_;
    Renderer renderer_;
    Worker drawer_;
};

}  // namespace vs::bench
