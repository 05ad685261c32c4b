// The 3D view as a picture, without a window or panels.
#pragma once

#include "render/handover/handover.hpp"
#include "render/renderer.hpp"
#include "render/text/fonts.hpp"
#include "render/view/scene_view.hpp"

namespace vs {

/// Large pictures get large text and lines, in steps of a quarter.
float still_scale(glm::ivec2 size);

/// Dear ImGui's context is the process's, so only one may live at a time.
class StillRenderer {
public:
    StillRenderer(const Gpu& gpu, glm::ivec2 size);

    /// As SceneView's.
    void compose(const Moment& now, const ShownScene& scene, const ViewOptions& options, Navigation& navigation);
    /// Composes the moment in `slot`, and draws it.
    Picture draw(const Handover::Slot& slot, const ShownScene& scene, const ViewOptions& options,
                 Navigation& navigation);

private:
    glm::ivec2 size_;
    theme::Context context_ = theme::make_context();
    Renderer renderer_;
    SceneView view_;
};

}  // namespace vs
