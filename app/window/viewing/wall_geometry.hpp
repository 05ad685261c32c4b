// Where the wall puts the cameras' pictures, in the screen's pixels.
#pragma once

#include <vector>

#include "core/results/inspection.hpp"
#include "render/view/viewpoint.hpp"

namespace vs {

/// The clockwise quarter turns that bring the sky to the top of a picture. None for a camera that looks up or down.
int upright_turns(const Pose& pose);
glm::ivec2 turned_size(glm::ivec2 picture, int turns);

/// The columns and rows in which pictures of these sizes come out largest. Each cell loses `margin` to its captions.
glm::ivec2 best_grid(std::span<const glm::ivec2> pictures, glm::vec2 room, glm::vec2 margin);

/// A picture in the part of the screen that it has.
struct PicturePlace {
    glm::ivec2 corner{0}, room{1};
    glm::ivec2 picture{1};
    int turns = 0;
    PictureZoom zoom;

    /// From the screen.
    [[nodiscard]] PictureMap map() const;
    /// The part of the picture that shows. Its camera and its style are left to be set.
    [[nodiscard]] Pane pane() const;
};

/// Where the ray through a pixel of one camera lies in the picture of another: runs of pixels, from near to far. A lens
/// may bend it.
std::vector<std::vector<glm::vec2>> line_of_sight(const Camera& from, glm::vec2 pixel, const Camera& in);
/// Infinite if there is no line.
float distance_to(std::span<const std::vector<glm::vec2>> line, glm::vec2 pixel);

}  // namespace vs
