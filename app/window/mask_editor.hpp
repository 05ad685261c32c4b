#pragma once

#include <array>

#include <glm/vec4.hpp>

#include "scene/scene.hpp"

namespace vs {

/// Paints cameras' masks. The pipeline may be reading a mask, so each change makes a new one.
class MaskEditor {
public:
    /// Along a path of one point or more. Places and the radius are in pixels of a picture of `size`.
    void stroke(SceneCamera& camera, glm::ivec2 size, std::span<const glm::vec2> path, float radius) const;
    static void clear(SceneCamera& camera);

    /// Rectangles that cover what a camera ignores, as two corners in shares of its picture.
    std::span<const glm::vec4> ignored(const Scene& scene, std::size_t camera);

    bool is_open = false;
    bool erases = false;

private:
    using MaskPtr = std::shared_ptr<const MaskPicture>;
    struct Cover {
        MaskPtr mask;
        std::vector<glm::vec4> rectangles;
    };

    std::array<Cover, max_cameras> covers_;
};

}  // namespace vs
