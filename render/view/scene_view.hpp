#pragma once

#include "render/passes/layer_request.hpp"
#include "render/passes/march_request.hpp"
#include "render/view/navigation.hpp"
#include "render/view/plan_overlay.hpp"

namespace vs {

class MaskTint;
class Renderer;

/// The 3D view of a moment. The window, its screenshots, Python and the benchmark all draw through this. A Dear ImGui
/// context must be current, whose text scale also sizes the lines.
class SceneView {
public:
    /// Lets the navigation frame and follow, and lays out what it then sees, for a view of `size` pixels.
    void compose(const Moment& now, const ShownScene& scene, const ViewOptions& options, Navigation& navigation,
                 glm::ivec2 size);

    // What was composed.
    [[nodiscard]] const Sketch& sketch() const { return sketch_; }
    [[nodiscard]] const MarchRequest& march() const { return march_; }
    [[nodiscard]] const LayerRequest& layers() const { return layers_; }
    /// How large a camera's picture is in the view, in pixels along its longer side; 0 if it is not there.
    [[nodiscard]] float picture_side_px(std::size_t camera) const { return picture_sides_px_[camera]; }

    /// Renders that into the renderer's view texture, with squares of `block_px` sharing a ray.
    void render(Renderer& renderer, int block_px = 1) const;

    // These draw into the current Dear ImGui window, where the view has this corner and extent.
    /// The view texture, and the mask of a camera that is looked through.
    void draw_image(const Renderer& renderer, const ShownScene& scene, MaskTint& masks, ImVec2 corner,
                    ImVec2 extent) const;
    /// The labels and the legend. Without words for the `time`, that is given in seconds.
    void draw_captions(const Moment& now, const ShownScene& scene, ImVec2 corner, ImVec2 extent,
                       const std::string& time = {}) const;

private:
    [[nodiscard]] bool has_backdrop() const { return march_.backdrop.z > 0; }

    ViewOptions options_;
    Sketch sketch_;
    MarchRequest march_;
    LayerRequest layers_;
    PlanOverlay plan_;
    std::array<float, max_cameras> picture_sides_px_{};
};

}  // namespace vs
