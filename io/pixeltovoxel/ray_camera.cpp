#include "io/pixeltovoxel/ray_camera.hpp"

#include <cmath>
#include <numbers>

#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

#include "core/base/error.hpp"

namespace vs {

void RayCamera::check() const {
    if (!(glm::length(position) <= longest_ray_length)) throw Error("the camera's position is out of range");
    if (const double volume = std::abs(glm::determinant(world_from_camera)); !(volume > 1e-9 && volume < 1e9))
        throw Error("the camera's matrix is not a rotation");
    if (!(fov_rad >= 1e-9 && fov_rad < std::numbers::pi)) {
        throw Error("the field of view must be between 0 and 180 degrees, not {:g} ({:g} radians)",
                    fov_rad * 180 / std::numbers::pi, fov_rad);
    }
}

}  // namespace vs
