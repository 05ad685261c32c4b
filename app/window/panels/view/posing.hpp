#pragma once

#include "app/window/panels/view/handles.hpp"
#include "calibrate/camera_misses.hpp"

namespace vs::panels {

/// Moves and resizes the volume by knobs on its box. The scene changes on release, as each size takes new memory.
class BoxHandles {
public:
    /// As Handles' are.
    bool drag(SceneEditor& editor, ViewState& view, const Camera& viewpoint, ImVec2 corner);
    void draw(const SceneEditor& editor, const Camera& viewpoint, ImVec2 corner) const;
    [[nodiscard]] bool is_held() const { return dragged_.has_value(); }

private:
    std::optional<int> lit_;  ///< Twice the axis of a face, and 1 more for the upper one; 6 for the middle.
    std::optional<Grid> dragged_;
    glm::dvec2 way_px_{0};
};

/// Posing by hand: the cameras' and the box's handles, dragging the picture that is looked through, and the misses.
class Posing {
public:
    /// As Handles' are. Unless `in_full`, as in the plan, there are only the cameras' handles.
    bool drag(Workspace& work, const Camera& viewpoint, ImVec2 corner, bool in_full);
    void draw(Workspace& work, const Camera& viewpoint, ImVec2 corner, bool in_full);

private:
    bool drag_picture(Workspace& work, const Camera& viewpoint, ImVec2 corner);
    void update_misses(const Workspace& work);

    Handles handles_;
    BoxHandles box_;
    std::optional<glm::vec2> grip_;  ///< Where in the view the part of the picture is that has been grabbed.

    std::vector<CameraMiss> misses_;
    // What those were found from.
    std::vector<Camera> cameras_;
    std::uint64_t serial_ = 0;
};

}  // namespace vs::panels
