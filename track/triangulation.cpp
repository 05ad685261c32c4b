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

Fix triangulate(std::span<const Sighting> sightings, glm::dvec3 near, glm::dvec3 velocity) {
    Across information;
    Across lag;
    glm::dvec3 pull(0);
    for (const Sighting& sighting : sightings) {
        const double weight = weight_of(sighting, near);
        const glm::dvec3 offset = sighting.eye - velocity * sighting.lag_s - near;
        information.add(sighting.direction, weight);
        if (sighting.lag_s != 0) lag.add(sighting.direction, weight * sighting.lag_s);
        pull += weight * (offset - sighting.direction * glm::dot(offset, sighting.direction));
    }
    const glm::dmat3 normal = information.matrix();
    const glm::dmat3 covariance = glm::inverse(normal + glm::dmat3(1e-9 * trace(normal)));
    return {near + covariance * pull, covariance, covariance * lag.matrix()};
}

double miss_of(const Sighting& sighting, glm::dvec3 position, glm::dvec3 velocity) {
    const glm::dvec3 offset = position + velocity * sighting.lag_s - sighting.eye;
    const double ahead = glm::dot(offset, sighting.direction);
    return ahead > 0 ? glm::length(glm::cross(offset, sighting.direction)) / ahead : INFINITY;
}

double redundancy_of(const Sighting& sighting, const Fix& fix) {
    const double along = glm::dot(sighting.direction, fix.covariance * sighting.direction);
    return 2 - weight_of(sighting, fix.position) * (trace(fix.covariance) - along);
}

}  // namespace vs
