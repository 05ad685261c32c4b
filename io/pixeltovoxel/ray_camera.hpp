// A camera as Pixeltovoxelprojector has it. docs/pixeltovoxel.md has the conventions.
#pragma once

#include <glm/mat3x3.hpp>
#include <glm/vec3.hpp>

namespace vs {

/// The most that a position or a size may measure where rays are cast.
inline constexpr double longest_ray_length = 1e12;

/// A pinhole that looks along its -z, with y up. Its axis is at pixel (W/2, H/2).
struct RayCamera {
    glm::dvec3 position{0};
    glm::dmat3 world_from_camera{1};  ///< As GLM has it: [column][row].
    double fov_rad = 1;               ///< Horizontal.

    /// Throws an Error unless all is finite, the matrix has an inverse, and the angle is between 0 and pi.
    void check() const;
    bool operator==(const RayCamera&) const = default;
};

}  // namespace vs
