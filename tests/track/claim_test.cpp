#include <glm/geometric.hpp>

#include "tests/support/property.hpp"
#include "track/target.hpp"

namespace vs::test {
namespace {

constexpr glm::ivec2 picture(1280, 720);

std::optional<Claim> claim_at(const Camera& camera, glm::dvec3 position) {
    Claim claim;
    return claim.aim(camera, position) ? std::optional(claim) : std::nullopt;
}

TEST(Claim, HasThePixelOfAPointAndHowThatMovesWithIt) {
    const std::array lenses{make_lens({.fov_deg = 70}, picture),
                            make_lens({.fov_deg = 60, .distortion = {-0.2, 0.05, 0.002, -0.001}}, picture),
                            make_lens({.fov_deg = 200, .kind = LensKind::fisheye}, picture)};
    for_all([&] {
        const Camera camera{
            {any_in_cube(50), rotation_of({any_between(0, 360), any_between(-90, 90), any_between(-40, 40)})},
            lenses[static_cast<std::size_t>(any_int(0, 2))]};
        const glm::vec2 pixel(any_between(10, picture.x - 10), any_between(10, picture.y - 10));
        const double range = any_between(1, 2000);
        const glm::dvec3 ray = glm::normalize(camera.ray(pixel).value());
        const glm::dvec3 point = camera.pose.position + range * ray;
        const Claim claim = claim_at(camera, point).value();
        RC_ASSERT(claim.is_inside);
        RC_ASSERT(glm::distance(claim.expected, glm::dvec2(pixel)) < 0.02);
        RC_ASSERT(glm::length(claim.moved_by(range * ray)) < 1e-3);

        const glm::dvec3 step = range * any_in_cube(0.005);
        const glm::dvec2 moved = 0.5F * (camera.project(point + step).value() - camera.project(point - step).value());
        RC_ASSERT(glm::distance(claim.moved_by(step), moved) < 0.005 * glm::length(moved) + 1e-3);
    });
}

TEST(Claim, ReachesATenthOfThePictureBeyondItsEdgeAndNotBehindTheCamera) {
    const Camera camera{{{0, 0, 0}, rotation_of({0, 0, 0})}, make_lens({.fov_deg = 90}, picture)};
    EXPECT_TRUE(claim_at(camera, {9.9, 10, 0}).value().is_inside);
    EXPECT_FALSE(claim_at(camera, {11.9, 10, 0}).value().is_inside);
    EXPECT_FALSE(claim_at(camera, {12.1, 10, 0}));
    EXPECT_FALSE(claim_at(camera, {0, -10, 0}));
    EXPECT_FALSE(claim_at(camera, {0, 0, 0}));
}

}  // namespace
}  // namespace vs::test
