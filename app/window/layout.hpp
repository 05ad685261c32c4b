#pragma once

#include "app/window/panels/panels.hpp"
#include "app/window/panels/view/viewport.hpp"

namespace vs {

/// Where the panels go. They can be hidden, and the lines between them dragged.
class Layout {
public:
    Layout(Renderer& renderer, DensityImages& density_images, const panels::Devices& devices)
        : renderer_(renderer), devices_(devices), viewport_(renderer, density_images) {}

    /// `may_draft` is as Viewport takes it.
    void draw(Workspace& work, bool with_panels, bool may_draft);
    /// The corner and size of what filled the middle in the last frame, in pixels.
    [[nodiscard]] glm::ivec4 captured_rect() const { return captured_; }
    [[nodiscard]] bool is_draft() const { return shows_view_ && viewport_.is_draft(); }

private:
    void draw_panels(Workspace& work, ImVec2 size, bool may_draft);
    void draw_inspector(Workspace& work);
    /// Without `controls`, it has no buttons, and no room for them.
    void draw_middle(Workspace& work, ImVec2 low, ImVec2 high, bool with_controls, bool may_draft);

    const Renderer& renderer_;
    const panels::Devices& devices_;
    panels::Viewport viewport_;
    glm::ivec4 captured_{0};
    bool shows_view_ = true;
};

}  // namespace vs
