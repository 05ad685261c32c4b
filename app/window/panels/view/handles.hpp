#pragma once

#include <string_view>

#include "app/window/workspace.hpp"
#include "render/view/camera_knobs.hpp"

namespace vs::panels {

/// Whether handles move only a little: Alt is held, or Fine is on.
bool drags_finely(ViewState& view);
/// Beside the pointer, while a handle is dragged.
void draw_drag_reading(std::string_view words);

/// Moves and turns the selected camera by its knobs in the 3D view.
class Handles {
public:
    /// For the view, which is the last item and has this corner. Returns whether the pointer is theirs.
    bool drag(SceneEditor& editor, ViewState& view, const Camera& viewpoint, ImVec2 corner);
    void draw(const SceneEditor& editor, const ViewState& view, const Camera& viewpoint, ImVec2 corner) const;

private:
    /// What a drag counts from. It is set again when the fine mode comes or goes.
    struct Anchor {
        glm::vec2 mouse{0};
        glm::dvec3 position{0};
        Aim aim;
        bool is_fine = false;
    };

    /// Lights the knob under the pointer. Returns its camera.
    std::size_t point_at(const SceneEditor& editor, const ViewState& view, const Camera& viewpoint, glm::vec2 mouse);
    void move(Pose& pose, const Camera& viewpoint, glm::vec2 mouse);

    Knob lit_ = Knob::none;
    bool is_held_ = false;
    bool has_moved_ = false;
    Anchor anchor_;
    double arm_m_ = 0;  ///< As the drag began.
    Aim aim_;           ///< Kept through the drag, as a rotation loses its heading at the zenith.
};

}  // namespace vs::panels
