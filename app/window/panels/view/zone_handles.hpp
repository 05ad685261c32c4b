#pragma once

#include <span>

#include "core/geometry/camera.hpp"
#include "core/geometry/zone.hpp"

struct ImVec2;

namespace vs {
class ZoneEditor;
}

namespace vs::panels {

/// Draws the outline of a new zone in the 3D view, and changes the selected zone by its knobs there.
class ZoneHandles {
public:
    struct Knob {
        enum class Kind : std::uint8_t { side, corner, lift, radius, bottom, top, move };

        Kind kind = Kind::move;
        std::size_t zone = 0, corner = 0;  ///< A side begins at that corner.
        glm::dvec3 point{0};
    };

    /// For the view, which is the last item and has this corner. Returns whether the pointer is theirs.
    bool drag(ZoneEditor& editor, std::span<const Zone> zones, const Camera& viewpoint, ImVec2 corner);
    void draw(ZoneEditor& editor, std::span<const Zone> zones, const Camera& viewpoint, ImVec2 corner) const;

private:
    bool grab(ZoneEditor& editor, std::span<const Zone> zones, const Camera& viewpoint, glm::vec2 mouse);

    std::optional<Knob> lit_;
    bool is_held_ = false, has_moved_ = false;
    glm::vec2 grip_{0};  ///< From the pointer to the knob, in pixels of the view.
    Zone grabbed_;       ///< As the drag began.
};

}  // namespace vs::panels
