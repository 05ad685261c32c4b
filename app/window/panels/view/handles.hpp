#pragma once

#include "app/window/workspace.hpp"
#include "render/view/camera_knobs.hpp"

namespace vs::panels {

/// Moves and turns the selected camera by its knobs in the 3D view.
class Handles {
public:
    /// For the view, which is the last item and has this corner. Returns whether the pointer is theirs.
    bool drag(SceneEditor& editor, ViewState& view, const Camera& viewpoint, ImVec2 corner);
    void draw(const SceneEditor& editor, const Camera& viewpoint, ImVec2 corner) const;

private:
    Knob lit_ = Knob::none;
    bool is_held_ = false;
    bool has_moved_ = false;
    glm::vec2 grip_{0};  ///< From the pointer to the knob, in pixels of the view.
    double arm_m_ = 0;   ///< As the drag began.
    Aim aim_;            ///< Kept through the drag, as a rotation loses its heading at the zenith.
};

}  // namespace vs::panels
