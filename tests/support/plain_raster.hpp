#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/base/hd.hpp"

namespace vs::test {

/// The slow, obvious rasteriser: barycentric coordinates in doubles for every pixel near every triangle.
inline std::vector<double> plain_raster(const std::vector<glm::vec3>& vertices, glm::ivec2 mesh, glm::ivec2 image) {
    std::vector<double> heights(static_cast<std::size_t>(image.x) * static_cast<std::size_t>(image.y), NAN);
    const auto draw = [&](glm::dvec3 a, glm::dvec3 b, glm::dvec3 c) {
        if (std::isnan(a.x + b.x + c.x + a.z + b.z + c.z)) return;
        const double area = (b.x - a.x) * (c.y - a.y) - (c.x - a.x) * (b.y - a.y);
        const auto first = [&](int axis) {
            return static_cast<int>(std::max(std::min({a[axis], b[axis], c[axis]}), 0.0));
        };
        const auto last = [&](int axis) { return std::min(std::max({a[axis], b[axis], c[axis]}), image[axis] - 1.0); };
        for (int y = first(1); y <= last(1); ++y) {
            for (int x = first(0); x <= last(0); ++x) {
                const double v = ((x - a.x) * (c.y - a.y) - (c.x - a.x) * (y - a.y)) / area;
                const double w = ((b.x - a.x) * (y - a.y) - (x - a.x) * (b.y - a.y)) / area;
                double& height = row_of(heights.data(), image.x, y)[x];
                if (v >= 0 && w >= 0 && v + w <= 1) height = std::fmax(height, a.z + v * (b.z - a.z) + w * (c.z - a.z));
            }
        }
    };
    for (int y = 0; y + 1 < mesh.y; ++y) {
        for (int x = 0; x + 1 < mesh.x; ++x) {
            const glm::vec3* corner = row_of(vertices.data(), mesh.x, y) + x;
            draw(corner[0], corner[1], corner[mesh.x + 1]);
            draw(corner[0], corner[mesh.x], corner[mesh.x + 1]);
        }
    }
    return heights;
}

}  // namespace vs::test
