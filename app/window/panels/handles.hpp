#pragma once

#include "app/window/theme.hpp"
#include "app/window/workspace.hpp"

namespace vs::panels {

/// The knobs that move and turn the selected camera in the 3D view.
class Handles {
public:
    /// For the view, which is the last item and has this corner. Returns whether the pointer is theirs.
    bool drag(Workspace& work, const Camera& viewpoint, ImVec2 corner);
    void draw(const Workspace& work, const Camera& viewpoint, ImVec2 corner) const;

    enum class Knob : std::uint8_t { none, move, lift, heading, tilt };

private:
    Knob lit_ = Knob::none;
    bool is_held_ = false;
    bool has_moved_ = false;
    glm::vec2 grip_{0};  ///< From the pointer to the knob, in pixels of the view.
    double arm_m_ = 0;   ///< As the drag began.
    Aim aim_;            ///< Kept through the drag, as a rotation loses its heading at the zenith.
};

}  // namespace vs::panels
