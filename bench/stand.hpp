#pragma once

#include "bench/worker.hpp"
#include "bench/workload.hpp"
#include "core/processor.hpp"
#include "pipeline/handover.hpp"
#include "render/renderer.hpp"

struct ImGuiContext;

namespace vs::bench {

/// What the window does with each moment, less its panels: computing, the hand-over, and a view on another thread.
class Stand {
public:
    /// `gpu` and `backend` must outlive it.
    Stand(const Gpu& gpu, Backend& backend, const std::vector<Camera>& cameras, const Settings& settings,
          glm::ivec2 view_size);

    /// Returns after the hand-over, so that the next moment is computed while this one is drawn. None is skipped.
    void show(std::span<const FramePtr> frames, double time_s);
    /// Draws the last moment again; returns the GPU's time for the march.
    double redraw_ms();
    /// The same from a copy of the volume in which no brick is known to be dark.
    double redraw_unskipped_ms();
    /// Until the view is complete.
    void wait();
    Picture read_back();

    [[nodiscard]] Processor& processor() { return processor_; }
    [[nodiscard]] const Camera& viewpoint() const { return viewpoint_; }
    /// Each camera's changed pixels, in all moments so far.
    [[nodiscard]] const std::array<std::uint64_t, max_cameras>& changed_in_all() const { return changed_; }
    bool with_scenery = true;

private:
    void draw(SharedImages& images, const Snapshot& snapshot);
    double timed_draw(SharedImages* images);

    const Gpu& gpu_;
    Backend& backend_;
    std::vector<Camera> cameras_;
    Camera viewpoint_;
    ImageLayout layout_;
    Processor processor_;
    TrackHistory history_;
    Sketch sketch_;
    double last_s_ = -INFINITY;
    std::array<std::uint64_t, max_cameras> changed_{};
    std::unique_ptr<ImGuiContext, void (*)(ImGuiContext*)> context_;
    Handover handover_;
    std::unique_ptr<SharedImages> unskipped_;
    Renderer renderer_;
    Worker drawer_;
};

}  // namespace vs::bench
