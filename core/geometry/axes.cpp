#include "core/geometry/axes.hpp"

#include <glm/matrix.hpp>

namespace vs {

std::optional<glm::dvec3> where_axes_meet(std::span<const Pose> poses) {
    const auto count = static_cast<double>(poses.size());
    glm::dmat3 normal(0);
    glm::dvec3 pull(0);
    for (const Pose& pose : poses) {
        const glm::dmat3 across = (glm::dmat3(1) - glm::outerProduct(pose.axis(2), pose.axis(2))) / count;
        normal += across;
        pull += across * pose.position;
    }
    // For two axes this is the square of the sine of half their angle: here, 2 degrees apart.
    if (!(glm::determinant(normal) > 3e-4)) return std::nullopt;
    return glm::inverse(normal) * pull;
}

}  // namespace vs
