#include "core/triangulation.hpp"

#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

namespace vs {
namespace {

/// What a sighting says about a point near `near`, as the inverse of a covariance.
VS_HD glm::dmat3 information_of(const Sighting& sighting, glm::dvec3 near) {
    const double range2 = greater(glm::dot(near - sighting.eye, near - sighting.eye), 1e-12);
    const double weight = 1 / (square(sighting.sigma) * range2);
    return glm::dmat3(weight) - glm::outerProduct(sighting.direction, sighting.direction * weight);
}

}  // namespace

Fix triangulate(std::span<const Sighting> sightings, glm::dvec3 near, glm::dvec3 velocity) {
    glm::dmat3 normal(0);
    glm::dmat3 lag(0);
    glm::dvec3 pull(0);
    for (const Sighting& sighting : sightings) {
        const glm::dmat3 information = information_of(sighting, near);
        normal += information;
        lag += information * sighting.lag_s;
        pull += information * (sighting.eye - velocity * sighting.lag_s - near);
    }
    const glm::dmat3 covariance =
        glm::inverse(normal + glm::dmat3(1e-9 * (normal[0][0] + normal[1][1] + normal[2][2])));
    return {near + covariance * pull, covariance, covariance * lag};
}

double miss_of(const Sighting& sighting, glm::dvec3 position, glm::dvec3 velocity) {
    const glm::dvec3 offset = position + velocity * sighting.lag_s - sighting.eye;
    const double ahead = glm::dot(offset, sighting.direction);
    return ahead > 0 ? glm::length(glm::cross(offset, sighting.direction)) / ahead : INFINITY;
}

double redundancy_of(const Sighting& sighting, const Fix& fix) {
    const glm::dmat3 leverage = fix.covariance * information_of(sighting, fix.position);
    return 2 - leverage[0][0] - leverage[1][1] - leverage[2][2];
}

}  // namespace vs
