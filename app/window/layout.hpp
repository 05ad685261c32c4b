#pragma once

#include "app/window/panels/panels.hpp"
#include "app/window/panels/view/viewport.hpp"

namespace vs {

/// Where the panels go. The side panels can be dragged wider or narrower.
class Layout {
public:
    Layout(Renderer& renderer, DensityImages& density_images, const panels::Devices& devices)
        : renderer_(renderer), devices_(devices), viewport_(renderer, density_images) {}

    /// `may_draft` is as Viewport takes it.
    void draw(Workspace& work, bool with_panels, bool may_draft);
    [[nodiscard]] const panels::Viewport& viewport() const { return viewport_; }

private:
    void draw_panels(Workspace& work, ImVec2 size, bool may_draft);
    void draw_inspector(Workspace& work);

    const Renderer& renderer_;
    const panels::Devices& devices_;
    panels::Viewport viewport_;
    float timing_height_ = 0;
};

}  // namespace vs
