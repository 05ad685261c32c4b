// Ray projection: a changed pixel adds its motion to every voxel that its ray crosses.
#pragma once

#include <span>

#include "core/stages/view.hpp"

namespace vs {

/// One axis of a walk through the grid.
struct WalkAxis {
    int at = 0;
    int step = 0;
    float origin = 0;
    float inverse = 0;  ///< 1 / direction; 0 for a ray parallel to this axis's faces.
    float next = 0;     ///< The distance at which the ray leaves voxel `at`.

    /// Narrows `enter` and `leave` to where the ray is within 0..size on this axis.
    VS_HD void clip(float start, float direction, int size, float& enter, float& leave) {
        origin = start;
        if (fabsf(direction) < 1e-12F) {
            if (start < 0 || start >= static_cast<float>(size)) leave = -1;
            return;
        }
        step = direction > 0 ? 1 : -1;
        inverse = 1 / direction;
        const float first = -start * inverse;
        const float last = (static_cast<float>(size) - start) * inverse;
        enter = greater(enter, lesser(first, last));
        leave = lesser(leave, greater(first, last));
    }
    VS_HD void start(float position, int size) {
        at = clamped(static_cast<int>(floorf(position)), 0, size - 1);
        aim();
    }
    /// From the index each time, as adding up steps drifts over a long ray.
    VS_HD void aim() { next = step == 0 ? INFINITY : (static_cast<float>(at + (step > 0 ? 1 : 0)) - origin) * inverse; }
    VS_HD bool advance(int size, float& distance) {
        distance = greater(distance, next);
        at += step;
        aim();
        return at >= 0 && at < size;
    }
};

/// A ray on its way through the grid.
struct RayWalk {
    WalkAxis x, y, z;
    float distance = 0;  ///< At which it entered the voxel that it is in.

    /// `direction` has length 1. False if the ray misses the grid.
    VS_HD bool start(glm::vec3 origin, glm::vec3 direction, glm::ivec3 size) {
        float leave = INFINITY;
        x.clip(origin.x, direction.x, size.x, distance, leave);
        y.clip(origin.y, direction.y, size.y, distance, leave);
        z.clip(origin.z, direction.z, size.z, distance, leave);
        if (!(distance < leave) || leave == INFINITY) return false;
        x.start(origin.x + distance * direction.x, size.x);
        y.start(origin.y + distance * direction.y, size.y);
        z.start(origin.z + distance * direction.z, size.z);
        return true;
    }
    /// False once it has left the grid.
    VS_HD bool advance(glm::ivec3 size) {
        if (x.next < y.next && x.next < z.next) return x.advance(size.x, distance);
        return y.next < z.next ? y.advance(size.y, distance) : z.advance(size.z, distance);
    }
};

/// Calls `visit(voxel, distance)` for each voxel that a ray crosses, in order, with the distance at which it enters.
/// `direction` has length 1.
template <class Visit>
VS_HD void walk_ray(glm::vec3 origin, glm::vec3 direction, glm::ivec3 size, Visit&& visit) {
    RayWalk walk;
    for (bool inside = walk.start(origin, direction, size); inside; inside = walk.advance(size))
        visit(glm::ivec3(walk.x.at, walk.y.at, walk.z.at), walk.distance);
}

/// What a ray adds to a voxel that it enters at `distance`.
VS_HD float attenuated(float amount, float attenuation, float distance) {
    return attenuation == 0 ? amount : amount * reciprocal(1 + attenuation * distance);
}

/// A pixel's motion, and the unit `direction` of its ray in the grid. 0 if it has no motion or no ray.
VS_HD float ray_of_motion(const View& view, int x, int y, glm::vec3& direction) {
    const auto motion = static_cast<float>(view.motion.pixel(x, y));
    glm::vec2 n;
    if (motion == 0 || !unproject(view.lens, glm::vec2(x, y), n)) return 0;
    const glm::vec3 ray = ray_of(view.lens, n);
    const float length2 = is_fisheye(view.lens) ? inner(ray, ray) : 1 + n.x * n.x + n.y * n.y;
    direction = view.to_grid(ray) / sqrtf(length2);
    return motion;
}

/// Calls `add(voxel, amount)` along the ray of one pixel. `attenuation` is per voxel.
template <class Add>
VS_HD void cast_pixel(const View& view, int x, int y, glm::ivec3 size, float attenuation, Add&& add) {
    glm::vec3 direction;
    const float motion = ray_of_motion(view, x, y, direction);
    if (motion == 0) return;
    walk_ray(view.eye, direction, size,
             [&](glm::ivec3 voxel, float distance) { add(voxel, attenuated(motion, attenuation, distance)); });
}

class RayKernels {
public:
    virtual ~RayKernels() = default;

    /// `attenuation` is per voxel.
    virtual void project(std::span<const View> views, float attenuation, const Volume& volume) = 0;
};

}  // namespace vs
