#include "core/geometry/coverage.hpp"

#include <array>

#include "tests/support/property.hpp"

namespace vs::test {
namespace {

Camera camera_at(glm::dvec3 position, glm::dvec3 direction, double fov_deg = 60) {
    return {{position, rotation_towards(direction)}, make_lens({.fov_deg = fov_deg}, {400, 400})};
}

bool holds(const Grid& grid, glm::dvec3 point) {
    const glm::dvec3 at = grid.to_grid(point);
    return std::min({at.x, at.y, at.z}) >= 0 && Volume{grid.size}.contains(at);
}

TEST(Grid, CountsVoxelsFromItsLowestCorner) {
    const Grid grid{{10, 20, 30}, {4, 6, 8}, 0.5};
    EXPECT_TRUE(grid.to_world({0, 0, 0}) == glm::dvec3(9, 18.5, 28));
    EXPECT_TRUE(grid.to_grid({11, 21.5, 32}) == glm::dvec3(4, 6, 8));
}

TEST(Coverage, ARightAngledCameraInTheMiddleOfACubeSeesASixth) {
    const std::array cameras{camera_at({0, 0, 0}, {1, 0, 0}, 90), camera_at({0, 0, 0}, {-1, 0, 0}, 90)};
    const Coverage coverage = measure_coverage(cameras, {.size = {10, 10, 10}});
    EXPECT_NEAR(coverage.by_camera[0], 1.0 / 6, 0.02);
    EXPECT_NEAR(coverage.by_camera[1], 1.0 / 6, 0.02);
    EXPECT_EQ(coverage.by_two, 0);
}

TEST(Coverage, CountsWhatTwoAndThreeCamerasShare) {
    // The third stands in the middle and is so wide that it sees one half.
    const std::array cameras{camera_at({99, 0, 0}, {-1, 0, 0}), camera_at({0, 99, 0}, {0, -1, 0}),
                             camera_at({0, 0, 0}, {1, 0, 0}, 179)};
    const Coverage coverage = measure_coverage(cameras, {.size = {10, 10, 10}});
    EXPECT_DOUBLE_EQ(coverage.by_two, 1);
    EXPECT_DOUBLE_EQ(coverage.by_three, 0.5);
}

TEST(GridFor, SurroundsWhatARingOfCamerasLooksAtWhateverItsScale) {
    for_all([] {
        const double radius = std::pow(10, any_between(-1, 4));
        const glm::dvec3 target = any_in_cube(100 * radius);
        std::vector<Camera> cameras;
        for (int index = 0, count = any_int(2, 4); index < count; ++index) {
            const glm::dvec3 offset = radius * glm::dvec3(std::cos(1.4 * index), std::sin(1.4 * index), -0.3);
            cameras.push_back(camera_at(target + offset, -offset));
        }
        const Grid grid = grid_for(cameras);
        RC_ASSERT(holds(grid, target + any_in_cube(0.2 * radius)));
        RC_ASSERT(grid.voxel < radius / 50);
        RC_ASSERT(std::abs(std::cbrt(static_cast<double>(grid.voxel_count())) - 160) < 20);
    });
}

TEST(GridFor, LiesAheadOfCamerasWhoseAxesNeverMeet) {
    for (const double splay : {0.0, 0.1}) {
        const std::array cameras{camera_at({-1, 0, 0}, {-splay, 1, 0}), camera_at({1, 0, 0}, {splay, 1, 0})};
        const Grid grid = grid_for(cameras);
        EXPECT_GT(grid.corner().y, 0);
        EXPECT_GT(measure_coverage(cameras, grid).by_two, 0.2);
    }
}

TEST(GridFor, LiesAheadOfALoneCamera) {
    const std::array cameras{camera_at({3, 4, 5}, {0, 1, 0})};
    EXPECT_TRUE(cameras[0].sees(grid_for(cameras).center));
}

}  // namespace
}  // namespace vs::test
