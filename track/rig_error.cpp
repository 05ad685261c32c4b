#include "track/rig_error.hpp"

#include <algorithm>

#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

#include "core/base/matrix.hpp"

namespace vs {

double rig_error_m(const RigState& rig, glm::dvec3 position, CameraSet cameras) {
    const SharedDoubt& shared = rig.shared_doubt;
    const glm::dvec3 arm = position - shared.centre;
    const double shared2 = 3 * shared.shift + (2 * shared.turn + shared.scale) * glm::dot(arm, arm);
    const auto has_doubt = [](const CameraDoubt& doubt) { return trace(doubt.turn) + trace(doubt.position) > 0; };
    if (std::ranges::none_of(rig.doubts, has_doubt)) return std::sqrt(shared2);

    // Each ray is weighted as the tracker weights it, and is off to the side by its own camera's doubts.
    glm::dmat3 geometry(0);
    glm::dmat3 spread(0);
    double aside2 = 0;
    for (const std::size_t camera : cameras) {
        const glm::dvec3 ray = position - rig.cameras[camera].pose.position;
        const double range2 = glm::dot(ray, ray) + 1e-12;
        const glm::dmat3 across = glm::dmat3(1) - glm::outerProduct(ray, ray) / range2;
        const CameraDoubt& doubt = rig.doubts[camera];
        aside2 = (range2 * trace(across * doubt.turn) + trace(across * doubt.position)) / 2;
        const double weight = square<double>(rig.cameras[camera].lens.focal.x) / range2;
        geometry += weight * across;
        spread += square(weight) * aside2 * across;
    }
    if (cameras.count() < 2) return std::sqrt(shared2 + 3 * aside2);
    const glm::dmat3 inverse = glm::inverse(geometry + glm::dmat3(1e-12 * trace(geometry)));
    return std::sqrt(shared2 + std::max(trace(inverse * spread * inverse), 0.0));
}

}  // namespace vs
