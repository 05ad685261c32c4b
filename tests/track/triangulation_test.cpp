#include "track/triangulation.hpp"

#include <vector>

#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

#include "tests/support/gaussian.hpp"
#include "tests/support/property.hpp"

namespace vs::test {
namespace {

Sighting sighting_of(glm::dvec3 point, glm::dvec3 eye, double sigma) {
    return {eye, glm::normalize(point - eye), sigma};
}

/// From two to five eyes around the origin, no two in line with it.
std::vector<Sighting> any_sightings(glm::dvec3 point) {
    std::vector<Sighting> sightings;
    for (int count = any_int(2, 5); count > 0; --count) {
        const glm::dvec3 eye = 100.0 * glm::dvec3(std::cos(1.1 * count), std::sin(1.1 * count), -0.5) + any_in_cube(10);
        sightings.push_back(sighting_of(point, eye, any_between(3e-4, 1e-3)));
    }
    return sightings;
}

TEST(Triangulation, ExactRaysMeetAtTheTarget) {
    for_all([] {
        const glm::dvec3 point = any_in_cube(20);
        const std::vector<Sighting> sightings = any_sightings(point);
        const Fix fix = triangulate(sightings, point + any_in_cube(2));
        RC_ASSERT(glm::distance(fix.position, point) < 1e-5);
        for (const Sighting& sighting : sightings) RC_ASSERT(miss_of(sighting, point) < 1e-12);
    });
}

TEST(Triangulation, TheCovarianceIsThatOfNoisyTrials) {
    constexpr int trials = 20'000;
    const glm::dvec3 point(3, -2, 40);
    const std::array exact{sighting_of(point, {-30, 0, 0}, 1e-3), sighting_of(point, {25, 10, 0}, 3e-4),
                           sighting_of(point, {0, -90, 5}, 2e-3)};
    Gaussian gaussian(1);
    glm::dmat3 scatter(0);
    for (int trial = 0; trial < trials; ++trial) {
        std::array noisy = exact;
        for (Sighting& one : noisy) one.direction = glm::normalize(one.direction + gaussian.vector(one.sigma));
        const glm::dvec3 error = triangulate(noisy, point).position - point;
        scatter += glm::outerProduct(error, error) / static_cast<double>(trials);
    }
    const glm::dmat3 stated = triangulate(exact, point).covariance;
    for (int i = 0; i < 3; ++i) {
        for (int j = 0; j < 3; ++j) {
            EXPECT_NEAR(stated[i][j], scatter[i][j], 0.04 * std::sqrt(scatter[i][i] * scatter[j][j]));
        }
    }
}

TEST(Triangulation, ParallelRaysKeepTheGuessedDepthAndAdmitToNotKnowingIt) {
    const std::array sightings{Sighting{{0, 0, 0}, {0, 1, 0}, 1e-3}, Sighting{{1, 0, 0}, {0, 1, 0}, 1e-3}};
    const Fix fix = triangulate(sightings, {0.5, 70, 2});
    EXPECT_LT(glm::distance(fix.position, {0.5, 70, 0}), 1e-6);
    EXPECT_GT(fix.covariance[1][1], square(100.0));
    EXPECT_NEAR(fix.covariance[0][0], square(0.07) / 2, 1e-5);
}

TEST(Triangulation, AMissIsAnAngleAndInfiniteBehindTheCamera) {
    const Sighting sighting{{1, 0, 0}, {0, 1, 0}};
    EXPECT_NEAR(miss_of(sighting, {1.3, 100, 0.4}), 0.005, 1e-7);
    EXPECT_TRUE(std::isinf(miss_of(sighting, {1, -100, 0})));
}

TEST(Triangulation, TwoRaysCrossHalfWayAlongTheShortestWayBetweenThemUnlessThatIsBehindOne) {
    for_all([] {
        const glm::dvec3 point = any_in_cube(20);
        const std::vector<Sighting> sightings = any_sightings(point);
        Sighting first = sightings[0];
        Sighting second = sightings[1];
        const glm::dvec3 apart = any_between(-3, 3) * glm::normalize(glm::cross(first.direction, second.direction));
        first.eye += apart;
        second.eye -= apart;
        RC_ASSERT(glm::distance(crossing_of(first, second).value(), point) < 1e-9);
        RC_ASSERT(glm::distance(crossing_of(second, first).value(), point) < 1e-9);
        first.direction = -first.direction;
        RC_ASSERT(!crossing_of(first, second) && !crossing_of(second, first));
    });
}

TEST(Triangulation, RaysDoNotCrossIfTheyAreParallelOrMeetAtAnEye) {
    const Sighting north{{0, 0, 0}, {0, 1, 0}};
    EXPECT_FALSE(crossing_of(north, {{5, 0, 0}, {0, 1, 0}}));
    EXPECT_FALSE(crossing_of(north, north));
    EXPECT_FALSE(crossing_of(north, sighting_of({0, 0.1, 0}, {50, 0, 0}, 1)));
    EXPECT_TRUE(crossing_of(north, sighting_of({0, 1, 0}, {50, 0, 0}, 1)));
}

}  // namespace
}  // namespace vs::test
