#include "store/density.hpp"

#include <algorithm>

#include <glm/common.hpp>
#include <glm/geometric.hpp>

namespace vs {
namespace {

/// The voxels on each side that the blur reaches into, and one that stays dark.
constexpr int margin = 2;

Grid grid_around(std::span<const TrackPath> paths, int side) {
    glm::dvec3 low(INFINITY);
    glm::dvec3 high(-INFINITY);
    for (const TrackPath& path : paths) {
        for (const glm::dvec3 point : path.points) {
            low = glm::min(low, point);
            high = glm::max(high, point);
        }
    }
    const glm::dvec3 extent = high - low;
    if (!std::isfinite(extent.x + extent.y + extent.z)) return {};
    const double voxel = std::max({extent.x, extent.y, extent.z, 1e-3}) / (side - 2 * margin - 1);
    return {(low + high) / 2.0, glm::ivec3(glm::round(extent / voxel)) + 2 * margin + 1, voxel};
}

/// By 1 2 1, between voxels that are `stride` apart. The margin keeps one row from spilling into the next.
void blur(std::vector<float>& values, std::size_t stride) {
    const std::vector<float> before = values;
    for (std::size_t at = stride; at + stride < values.size(); ++at)
        values[at] = (before[at - stride] + 2 * before[at] + before[at + stride]) / 4;
}

}  // namespace

std::vector<glm::dvec3> thinned(std::span<const glm::dvec3> points, std::size_t most_points) {
    if (points.size() <= most_points) return {points.begin(), points.end()};
    std::vector<glm::dvec3> some(most_points);
    for (std::size_t index = 0; index < most_points; ++index)
        some[index] = points[index * (points.size() - 1) / (most_points - 1)];
    return some;
}

Density density_of(std::span<const TrackPath> paths, int side) {
    constexpr double longest_step = 0.5;
    // The blur leaves a quarter of a line in its middle.
    constexpr double gain = 4;
    Density density{grid_around(paths, side)};
    const Grid& grid = density.grid;
    density.values.resize(grid.voxel_count());
    if (grid.voxel_count() == 1) return density;
    for (const TrackPath& path : paths) {
        for (std::size_t index = 1; index < path.points.size(); ++index) {
            const glm::dvec3 from = grid.to_grid(path.points[index - 1]);
            const glm::dvec3 way = grid.to_grid(path.points[index]) - from;
            const double length = glm::length(way);
            const int steps = std::isfinite(length) ? static_cast<int>(std::ceil(length / longest_step)) : 0;
            for (int step = 0; step < steps; ++step) {
                const glm::ivec3 voxel(from + way * ((step + 0.5) / steps));
                density.values[density.index_of(glm::clamp(voxel, glm::ivec3(0), grid.size - 1))] +=
                    static_cast<float>(gain * length / steps);
            }
        }
    }
    for (const glm::ivec3 axis : {glm::ivec3(1, 0, 0), glm::ivec3(0, 1, 0), glm::ivec3(0, 0, 1)})
        blur(density.values, density.index_of(axis));
    density.most = std::ranges::max(density.values);
    return density;
}

}  // namespace vs
