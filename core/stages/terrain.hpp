// Rasterises a lattice of projected points, keeping the highest value at each pixel. Pixel centres are at whole
// numbers.
#pragma once

#include "core/geometry/lens.hpp"

namespace vs {

/// Each vertex is a pixel's x and y and a value, row by row. One that is not finite is no-data.
struct Mesh {
    const glm::vec3* vertices = nullptr;
    glm::ivec2 size{0};

    [[nodiscard]] VS_HD glm::vec3 at(int x, int y) const { return row_of(vertices, size.x, y)[x]; }
};

/// Packed floats. A pixel that nothing covers is NaN.
struct Raster {
    float* values = nullptr;
    glm::ivec2 size{0};

    [[nodiscard]] VS_HD std::size_t count() const {
        return static_cast<std::size_t>(size.x) * static_cast<std::size_t>(size.y);
    }
};

/// The NaN that a raster is cleared to. As a signed integer it is below every positive float, and as an unsigned one
/// above every negative float, so integer atomics keep the highest value with no pass to decode them.
inline constexpr std::uint32_t uncovered_bits = 0xFFFFFFFFU;

/// Twice the signed area between the origin, `a` and `b`. Swapping them changes exactly the sign, so the two triangles
/// of an edge never both refuse a pixel. A fused multiply-add on floats would break that.
VS_HD float edge_area(glm::vec2 a, glm::vec2 b) {
#ifdef __CUDA_ARCH__
    return __fmul_rn(a.x, b.y) - __fmul_rn(a.y, b.x);
#else
    return static_cast<float>(static_cast<double>(a.x) * b.y - static_cast<double>(a.y) * b.x);
#endif
}

struct Triangle {
    glm::vec3 a, b, c;
    glm::ivec2 low{0}, high{-1};  ///< The pixels that it may cover, both included.

    /// `half` is 0 or 1. The diagonal runs from the cell's first vertex to its last.
    VS_HD Triangle(const Mesh& mesh, glm::ivec2 cell, int half, glm::ivec2 image)
        : a(mesh.at(cell.x, cell.y)), b(mesh.at(cell.x + 1 - half, cell.y + half)), c(mesh.at(cell.x + 1, cell.y + 1)) {
        if (!(sum_abs(a) + sum_abs(b) + sum_abs(c) < 1e18F)) return;
        for (int axis = 0; axis < 2; ++axis) {
            const auto end = static_cast<float>(image[axis]);
            low[axis] = static_cast<int>(ceilf(clamped(lesser(a[axis], lesser(b[axis], c[axis])), 0.0F, end)));
            high[axis] = static_cast<int>(floorf(clamped(greater(a[axis], greater(b[axis], c[axis])), -1.0F, end - 1)));
        }
    }

    [[nodiscard]] VS_HD int area() const { return greater(high.x - low.x + 1, 0) * greater(high.y - low.y + 1, 0); }

    /// Edges and corners are covered, whichever way it faces.
    VS_HD bool covers(int x, int y, float& value) const {
        const glm::vec2 pixel(x, y);
        const glm::vec2 p = glm::vec2(a) - pixel;
        const glm::vec2 q = glm::vec2(b) - pixel;
        const glm::vec2 r = glm::vec2(c) - pixel;
        const glm::vec3 weights(edge_area(q, r), edge_area(r, p), edge_area(p, q));
        const float least = lesser(weights.x, lesser(weights.y, weights.z));
        const float most = greater(weights.x, greater(weights.y, weights.z));
        const float total = weights.x + weights.y + weights.z;
        if ((least < 0 && most > 0) || total == 0) return false;
        value = a.z + (weights.y * (b.z - a.z) + weights.z * (c.z - a.z)) / total;
        return true;
    }
};

/// Calls `keep(index, value)` for each pixel that the triangle covers.
template <class Keep>
VS_HD void draw_triangle(const Triangle& triangle, int image_width, Keep&& keep) {
    for (int y = triangle.low.y; y <= triangle.high.y; ++y) {
        for (int x = triangle.low.x; x <= triangle.high.x; ++x) {
            if (float value = 0; triangle.covers(x, y, value)) keep(y * image_width + x, value);
        }
    }
}

/// The most pixels in a raster, which lets an int index them.
inline constexpr std::size_t max_raster_pixels = std::size_t{1} << 30U;

class TerrainKernels {
public:
    virtual ~TerrainKernels() = default;

    virtual void rasterise(const Mesh& mesh, const Raster& raster) = 0;
};

}  // namespace vs
