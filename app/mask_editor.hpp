#pragma once

#include <deque>

#include <glm/vec4.hpp>

#include "io/scene.hpp"

namespace vs {

/// Paints cameras' masks. The pipeline may be reading a mask, so each change makes a new one.
class MaskEditor {
public:
    /// Before each stroke: the state that undo() goes back to.
    void remember(const Scene& scene, std::size_t camera);
    /// Places and the radius are in pixels of a picture of `size`.
    void stroke(SceneCamera& camera, glm::ivec2 size, glm::vec2 from, glm::vec2 to, float radius) const;
    void clear(Scene& scene, std::size_t camera);
    [[nodiscard]] bool can_undo() const { return !steps_.empty(); }
    void undo(Scene& scene, const Scene& saved);

    /// Rectangles that cover what a camera ignores, as two corners in shares of its picture.
    std::span<const glm::vec4> ignored(const Scene& scene, std::size_t camera);

    bool is_open = false;
    bool erases = false;
    float width = 48;  ///< Of the brush on the screen, before scaling.

private:
    using MaskPtr = std::shared_ptr<const MaskPicture>;
    struct Cover {
        MaskPtr mask;
        std::vector<glm::vec4> rectangles;
    };

    std::deque<std::pair<std::size_t, MaskPtr>> steps_;
    std::array<Cover, max_cameras> covers_;
};

}  // namespace vs
