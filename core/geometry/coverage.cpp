#include "core/geometry/coverage.hpp"

#include <algorithm>

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

namespace vs {
namespace {

constexpr int lattice_side = 32;

template <class Visit>
void for_each_sample(glm::dvec3 corner, glm::dvec3 extent, Visit&& visit) {
    for (int index = 0; index < lattice_side * lattice_side * lattice_side; ++index) {
        const glm::ivec3 at(index % lattice_side, index / lattice_side % lattice_side, index / square(lattice_side));
        visit(corner + (glm::dvec3(at) + 0.5) * extent / static_cast<double>(lattice_side));
    }
}

int count_seeing(std::span<const Camera> cameras, glm::dvec3 point) {
    return static_cast<int>(
        std::count_if(cameras.begin(), cameras.end(), [&](const Camera& camera) { return camera.sees(point); }));
}

/// The point nearest to all optical axes, or one well ahead of the cameras where those do not converge.
glm::dvec3 focus_of(std::span<const Camera> cameras) {
    glm::dvec3 middle(0);
    glm::dvec3 ahead(0);
    for (const Camera& camera : cameras) {
        middle += camera.pose.position / static_cast<double>(cameras.size());
        ahead += camera.pose.axis(2) / static_cast<double>(cameras.size());
    }
    double spread = 0;
    for (const Camera& camera : cameras) spread = std::max(spread, glm::distance(camera.pose.position, middle));
    const glm::dvec3 fallback = middle + ahead * (spread > 0 ? 12 * spread : 10);

    glm::dmat3 normal(1e-4);
    glm::dvec3 pull(0);
    for (const Camera& camera : cameras) {
        const glm::dmat3 across = glm::dmat3(1) - glm::outerProduct(camera.pose.axis(2), camera.pose.axis(2));
        normal += across;
        pull += across * (camera.pose.position - fallback);
    }
    const glm::dvec3 nearest = fallback + glm::inverse(normal) * pull;
    return count_seeing(cameras, nearest) >= std::max(2, count_seeing(cameras, fallback)) ? nearest : fallback;
}

/// Half the side of the cube around the focus that is searched. What cameras share may have no end.
double reach_of(std::span<const Camera> cameras, glm::dvec3 focus) {
    double distance = 0;
    for (const Camera& camera : cameras) {
        distance += glm::distance(camera.pose.position, focus) / static_cast<double>(cameras.size());
    }
    return 0.75 * std::max(distance, 1e-3);
}

struct Bounds {
    glm::dvec3 low{INFINITY}, high{-INFINITY};
};

Bounds widened(Bounds bounds, glm::dvec3 focus, double reach, const std::function<bool(glm::dvec3)>& passes) {
    for_each_sample(focus - reach, glm::dvec3(2 * reach), [&](glm::dvec3 point) {
        if (passes(point)) bounds = {glm::min(bounds.low, point), glm::max(bounds.high, point)};
    });
    return bounds;
}

Grid grid_around(const Bounds& bounds, double reach) {
    const glm::dvec3 extent = bounds.high - bounds.low + 2 * reach / lattice_side;
    // Round figures, as they end up in panels and scene files.
    const double exact = std::max(std::cbrt(extent.x * extent.y * extent.z) / 160, 1e-6);
    const double digit = std::pow(10.0, 1 - std::floor(std::log10(exact)));
    const double voxel = std::round(exact * digit) / digit;
    return {glm::round(0.5 * (bounds.low + bounds.high) * digit) / digit + 0.0,
            glm::clamp(glm::ivec3(glm::ceil(extent / voxel / 8.0)) * 8, 8, 1024), voxel};
}

}  // namespace

Grid grid_for(std::span<const Camera> cameras) {
    if (cameras.empty()) return {{0, 0, 24}, {160, 160, 96}, 0.5};
    const glm::dvec3 focus = focus_of(cameras);
    const double reach = reach_of(cameras, focus);
    const int wanted = std::min(3, count_seeing(cameras, focus));
    const auto passes = [&](glm::dvec3 point) { return count_seeing(cameras, point) >= wanted; };
    return grid_around(widened({focus, focus}, focus, reach, passes), reach);
}

std::optional<Grid> grid_where(std::span<const Camera> cameras, const std::function<bool(glm::dvec3)>& passes) {
    const glm::dvec3 focus = focus_of(cameras);
    const double reach = reach_of(cameras, focus);
    const Bounds bounds = widened(passes(focus) ? Bounds{focus, focus} : Bounds{}, focus, reach, passes);
    return bounds.low.x <= bounds.high.x ? std::optional(grid_around(bounds, reach)) : std::nullopt;
}

Coverage measure_coverage(std::span<const Camera> cameras, const Grid& grid) {
    constexpr double share = 1.0 / (lattice_side * lattice_side * lattice_side);
    Coverage coverage{std::vector<double>(cameras.size())};
    for_each_sample(grid.corner(), grid.extent(), [&](glm::dvec3 point) {
        int seeing = 0;
        for (std::size_t index = 0; index < cameras.size(); ++index) {
            if (!cameras[index].sees(point)) continue;
            coverage.by_camera[index] += share;
            ++seeing;
        }
        coverage.by_two += seeing >= 2 ? share : 0;
        coverage.by_three += seeing >= 3 ? share : 0;
    });
    return coverage;
}

}  // namespace vs
