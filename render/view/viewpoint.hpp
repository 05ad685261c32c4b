// The two ways of looking at a scene. Each gives a Camera whose picture is the view.
#pragma once

#include <span>

#include <glm/vec4.hpp>

#include "core/geometry/camera.hpp"

namespace vs {

struct Orbit {
    glm::dvec3 target{0};
    double distance_m = 1;
    double heading_deg = 32;
    double tilt_deg = -20;
    bool is_orthographic = false;  ///< Turning ends that.
    glm::dmat3 level_from_world{1};

    /// Cameras that face one way, or each other, smear the volume along that line. This looks along it, from where
    /// the volume is sharpest.
    static Orbit suited_to(std::span<const Camera> cameras);

    [[nodiscard]] Camera camera(glm::ivec2 size) const;
    /// The camera's, from the world.
    [[nodiscard]] glm::dmat3 rotation() const { return rotation_of({heading_deg, tilt_deg, 0}) * level_from_world; }
    void turn(glm::dvec2 degrees);
    /// Moves so that what is at the target's depth follows a drag.
    void pan(glm::dvec2 drag_px, glm::ivec2 size);
    /// Goes `factor` times as near, keeping what is under `pixel` there.
    void zoom(double factor, glm::vec2 pixel, glm::ivec2 size);
    /// Keeps the direction, and moves so that the points fill the view.
    void frame(std::span<const glm::dvec3> points, glm::ivec2 size);
};

/// A scene camera's picture, fitted into the view and then magnified.
struct PictureZoom {
    float magnification = 1;
    glm::vec2 middle{0.5F};  ///< The share of the picture that is in the middle of the view.

    /// The picture's corner and size in the view.
    [[nodiscard]] glm::vec4 rect(glm::ivec2 picture, glm::ivec2 size) const;
    [[nodiscard]] Camera camera(const Camera& through, glm::ivec2 size) const;
    void pan(glm::vec2 drag_px, glm::ivec2 picture, glm::ivec2 size);
    void zoom(float factor, glm::vec2 pixel, glm::ivec2 picture, glm::ivec2 size, float most = 64);
};

}  // namespace vs
