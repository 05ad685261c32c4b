#include "track/triangulation.hpp"

#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

#include "core/base/matrix.hpp"

namespace vs {
namespace {

/// What a sighting says about a point near `near`, as the inverse of a covariance, is this times the projection across
/// its direction.
double weight_of(const Sighting& sighting, glm::dvec3 near) {
    return 1 / (square(sighting.sigma) * greater(glm::dot(near - sighting.eye, near - sighting.eye), 1e-12));
}

/// A weighted sum of such projections, by the six numbers that differ.
class Across {
public:
    void add(glm::dvec3 direction, double weight) {
        const glm::dvec3 scaled = direction * weight;
        diagonal_ += weight - scaled * direction;
        beside_ -= scaled * glm::dvec3(direction.y, direction.z, direction.x);
    }
    [[nodiscard]] glm::dmat3 matrix() const {
        return {{diagonal_.x, beside_.x, beside_.z},
                {beside_.x, diagonal_.y, beside_.y},
                {beside_.z, beside_.y, diagonal_.z}};
    }

private:
    glm::dvec3 diagonal_{0};
    glm::dvec3 beside_{0};  ///< xy, yz and zx.
};

}  // namespace

Fix triangulate(std::span<const Sighting> sightings, glm::dvec3 near) {
    Across information;
    glm::dvec3 pull(0);
    for (const Sighting& sighting : sightings) {
        const double weight = weight_of(sighting, near);
        const glm::dvec3 offset = sighting.eye - near;
        information.add(sighting.direction, weight);
        pull += weight * (offset - sighting.direction * glm::dot(offset, sighting.direction));
    }
    const glm::dmat3 normal = information.matrix();
    const glm::dmat3 covariance = glm::inverse(normal + glm::dmat3(1e-9 * trace(normal)));
    return {near + covariance * pull, covariance};
}

std::optional<glm::dvec3> crossing_of(const Sighting& first, const Sighting& second) {
    // A ray that passes by the other camera meets every ray of that one.
    constexpr double least_share = 0.01;
    const glm::dvec3 base = second.eye - first.eye;
    const glm::dvec3 normal = glm::cross(first.direction, second.direction);
    const double along_first = glm::dot(glm::cross(base, second.direction), normal) / glm::dot(normal, normal);
    const double along_second = glm::dot(glm::cross(base, first.direction), normal) / glm::dot(normal, normal);
    if (!(lesser(along_first, along_second) > least_share * glm::length(base))) return std::nullopt;
    return 0.5 * (first.eye + along_first * first.direction + second.eye + along_second * second.direction);
}

double miss_of(const Sighting& sighting, glm::dvec3 position) {
    const glm::dvec3 offset = position - sighting.eye;
    const double ahead = glm::dot(offset, sighting.direction);
    return ahead > 0 ? glm::length(glm::cross(offset, sighting.direction)) / ahead : INFINITY;
}

}  // namespace vs
