#include "track/claims.hpp"

#include "core/geometry/projection.hpp"

namespace vs {

void Claim::share(glm::dvec2 middle) {
    miss += expected - middle;
    weight = glm::inverse(glm::inverse(weight) + glm::dmat2(0.3) +
                          0.3 * glm::outerProduct(expected - middle, expected - middle));
    is_shared = true;
}

bool Claim::aim(const Camera& from, glm::dvec3 position) {
    constexpr float margin = 0.1F;
    const std::optional<Projection> seen = projection_of(from, position, margin);
    if (!seen) return false;
    expected = seen->pixel;
    du = seen->du;
    dv = seen->dv;
    is_inside = in_image(from.lens, seen->pixel);
    return true;
}

}  // namespace vs
