// What the textbook method does for one pixel or voxel. Both baselines loop over these.
#pragma once

#include "bench/workload/workload.hpp"
#include "core/stages/filter.hpp"
#include "core/stages/rays.hpp"

namespace vs::bench {

VS_HD float textbook_change(float now, float before) {
    const float change = fabsf(now - before);
    return change > change_threshold ? change : 0;
}

/// Calls `add(index, amount)` for each voxel on a pixel's ray.
template <class Add>
VS_HD void textbook_ray(const View& view, int x, int y, float change, float attenuation, glm::ivec3 size,
                        const Add& add) {
    glm::vec2 n;
    if (!unproject(view.lens, glm::vec2(x, y), n)) return;
    const glm::vec3 ray = n.x * view.right + n.y * view.down + view.forward;
    walk_ray(view.eye, ray / sqrtf(inner(ray, ray)), size, [&](glm::ivec3 voxel, float distance) {
        add(dense_index(size, voxel), attenuated(change, attenuation, distance));
    });
}

/// A direct three-dimensional Gaussian.
VS_HD float textbook_blur(const float* values, glm::ivec3 size, glm::ivec3 voxel, const BlurPass& kernel) {
    float sum = 0;
    float total = 0;
    for (int z = -kernel.radius; z <= kernel.radius; ++z) {
        for (int y = -kernel.radius; y <= kernel.radius; ++y) {
            for (int x = -kernel.radius; x <= kernel.radius; ++x) {
                const glm::ivec3 other = voxel + glm::ivec3(x, y, z);
                if (!within(size, other)) continue;
                const float weight = kernel.weight(x) * kernel.weight(y) * kernel.weight(z);
                sum += weight * values[dense_index(size, other)];
                total += weight;
            }
        }
    }
    return sum / total;
}

/// Of equal neighbours, the first in memory wins.
VS_HD bool textbook_is_peak(const float* values, glm::ivec3 size, glm::ivec3 voxel) {
    const float value = values[dense_index(size, voxel)];
    if (value <= 0) return false;
    for (int index = 0; index < 27; ++index) {
        const glm::ivec3 other = voxel + glm::ivec3(index % 3 - 1, index / 3 % 3 - 1, index / 9 - 1);
        if (!within(size, other)) continue;
        const float rival = values[dense_index(size, other)];
        if (rival > value || (rival == value && index < 13)) return false;
    }
    return true;
}

}  // namespace vs::bench
