#include "track/claims.hpp"

#include "core/geometry/projection.hpp"

namespace vs {

void Claim::share(glm::dvec2 middle) {
    miss += expected - middle;
    weight = glm::inverse(glm::inverse(weight) + glm::dmat2(0.3) +
                          0.3 * glm::outerProduct(expected - middle, expected - middle));
    is_shared = true;
}

std::optional<Claim> claim_at(const Camera& camera, glm::dvec3 position) {
    constexpr float margin = 0.1F;
    const std::optional<Projection> seen = projection_of(camera, position, margin);
    if (!seen) return std::nullopt;
    return Claim{
        .expected = seen->pixel, .du = seen->du, .dv = seen->dv, .is_inside = in_image(camera.lens, seen->pixel)};
}

}  // namespace vs
