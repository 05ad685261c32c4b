#pragma once

#include "scene/scene.hpp"

namespace vs {

/// Paints cameras' masks. The pipeline may be reading a mask, so each change makes a new one.
class MaskEditor {
public:
    /// Along a path of one point or more. Places and the radius are in pixels of a picture of `size`.
    void stroke(SceneCamera& camera, glm::ivec2 size, std::span<const glm::vec2> path, float radius) const;
    static void clear(SceneCamera& camera);

    bool erases = false;
};

}  // namespace vs
