#pragma once

#include "app/window/panels/view/handles.hpp"
#include "render/view/scene_view.hpp"

namespace vs::panels {

/// The 3D view as a panel: what the mouse does in it, and when it is rendered again.
class Viewport {
public:
    explicit Viewport(Renderer& renderer) : renderer_(renderer) {}

    /// With `may_draft`, a slow device draws the view coarsely while it changes.
    void draw(Workspace& work, bool may_draft);
    /// The corner and size of the view in the last frame, in pixels.
    [[nodiscard]] glm::ivec4 rect() const { return rect_; }
    [[nodiscard]] bool is_draft() const { return drawn_block_px_ > 1; }

private:
    void navigate(Workspace& work) const;
    void render_if_changed(const PlayerState& latest, bool may_draft);

    Renderer& renderer_;
    glm::ivec4 rect_{0};
    SceneView scene_view_;
    Handles handles_;

    // What the renderer's view texture shows.
    Sketch drawn_sketch_;
    MarchRequest drawn_march_;
    LayerRequest drawn_layers_;
    std::uint64_t drawn_serial_ = 0;
    int drawn_block_px_ = 1;

    int draft_block_px_ = 1;
    double changed_s_ = 0;
};

}  // namespace vs::panels
