// A point's pixel together with its slopes, for whatever fits positions or cameras to spots.
#pragma once

#include <glm/geometric.hpp>

#include "core/geometry/camera.hpp"

namespace vs {

struct Projection {
    glm::vec2 pixel{0};
    glm::vec2 direction{0};   ///< In the lens's normalised coordinates.
    glm::dvec3 du{0}, dv{0};  ///< How the pixel moves with the point.
};

/// Nothing for a point that is behind a pinhole, past the fold, or outside the picture by more than `margin` times its
/// sides.
inline std::optional<Projection> projection_of(const Camera& camera, glm::dvec3 position, float margin) {
    const Lens& lens = camera.lens;
    const glm::vec3 local = camera.pose.to_camera(position);
    const float depth = depth_of(lens, local);
    const glm::vec2 n = glm::vec2(local) / depth;
    if (!(depth > 0 && glm::dot(n, n) <= lens.fold2)) return std::nullopt;
    const glm::vec2 pixel = pixel_of(lens, n);
    const glm::vec2 size = lens.size;
    if (!(std::abs(pixel.x / size.x - 0.5F) < 0.5F + margin && std::abs(pixel.y / size.y - 0.5F) < 0.5F + margin))
        return std::nullopt;

    glm::vec2 by_x(lens.focal.x, 0);
    glm::vec2 by_y(lens.skew, lens.focal.y);
    if (lens.distorted) {
        // The slopes are taken towards the axis, which is away from the fold.
        const glm::vec2 step(std::copysign(1e-3F, -n.x), std::copysign(1e-3F, -n.y));
        by_x = (pixel_of(lens, {n.x + step.x, n.y}) - pixel) / step.x;
        by_y = (pixel_of(lens, {n.x, n.y + step.y}) - pixel) / step.y;
    }
    const glm::dvec3 deeper = is_fisheye(lens) ? fisheye_depth_gradient(local, depth, n) : glm::vec3(0, 0, 1);
    const auto in_world = [&](double x, double y) {
        return (glm::dvec3(x, y, 0) - (x * n.x + y * n.y) * deeper) * camera.pose.camera_from_world * (1.0 / depth);
    };
    return Projection{pixel, n, in_world(by_x.x, by_y.x), in_world(by_x.y, by_y.y)};
}

/// Adds to the first three coefficients of radial distortion. Only the fold is derived again, so the lens is then good
/// for projecting and unprojecting, but not for the volume.
void bend(Lens& lens, glm::vec3 radial);

}  // namespace vs
