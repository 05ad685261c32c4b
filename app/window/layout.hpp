#pragma once

#include "app/window/panels/panels.hpp"

namespace vs {

/// Where the panels go. The side panels can be dragged wider or narrower.
class Layout {
public:
    void draw(Workspace& work, bool with_panels);
    [[nodiscard]] glm::ivec4 view_rect() const { return viewport_.rect(); }

private:
    void draw_panels(Workspace& work, ImVec2 size);
    void draw_inspector(Workspace& work);

    panels::Viewport viewport_;
    float timing_height_ = 0;
};

}  // namespace vs
