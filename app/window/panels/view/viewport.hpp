#pragma once

#include "app/window/panels/view/posing.hpp"
#include "app/window/panels/view/zone_handles.hpp"
#include "render/view/scene_view.hpp"

namespace vs {
class DensityImages;
}

namespace vs::panels {

/// The 3D view as a panel: what the mouse does in it, and when it is rendered again.
class Viewport {
public:
    Viewport(Renderer& renderer, DensityImages& density_images)
        : renderer_(renderer), density_images_(density_images) {}

    /// With `may_draft`, a slow device draws the view coarsely while it changes. Among the panels, it shows the time
    /// as they do.
    void draw(Workspace& work, bool is_among_panels, bool may_draft);
    /// The corner and size of the view in the last frame, in pixels.
    [[nodiscard]] glm::ivec4 rect() const { return rect_; }
    [[nodiscard]] bool is_draft() const { return drawn_block_px_ > 1; }

private:
    void navigate(Workspace& work) const;
    void probe(ImVec2 corner, ImVec2 extent) const;
    void render_if_changed(const PlayerState& latest, const std::shared_ptr<const Density>& density, bool may_draft);

    Renderer& renderer_;
    DensityImages& density_images_;
    glm::ivec4 rect_{0};
    SceneView scene_view_;
    Posing posing_;
    ZoneHandles zone_handles_;

    // What the renderer's view texture shows.
    Sketch drawn_sketch_;
    MarchRequest drawn_march_;
    LayerRequest drawn_layers_;
    std::shared_ptr<const Density> drawn_density_;
    std::uint64_t drawn_serial_ = 0;
    int drawn_block_px_ = 1;

    int draft_block_px_ = 1;
    double changed_s_ = 0;
};

}  // namespace vs::panels
