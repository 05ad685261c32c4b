#include "track/triangulation.hpp"

#include <vector>

#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

#include "tests/support/gaussian.hpp"
#include "tests/support/property.hpp"

namespace vs::test {
namespace {

constexpr glm::dvec3 still(0);

Sighting sighting_of(glm::dvec3 point, glm::dvec3 eye, double sigma, double lag_s = 0) {
    return {eye, glm::normalize(point - eye), sigma, lag_s};
}

/// From two to five eyes around the origin, no two in line with it.
std::vector<Sighting> any_sightings(glm::dvec3 point, glm::dvec3 velocity) {
    std::vector<Sighting> sightings;
    for (int count = any_int(2, 5); count > 0; --count) {
        const glm::dvec3 eye = 100.0 * glm::dvec3(std::cos(1.1 * count), std::sin(1.1 * count), -0.5) + any_in_cube(10);
        const double lag_s = any_between(-0.02, 0.02);
        sightings.push_back(sighting_of(point + velocity * lag_s, eye, any_between(3e-4, 1e-3), lag_s));
    }
    return sightings;
}

TEST(Triangulation, ExactRaysMeetAtTheTargetWhateverTheirLags) {
    for_all([] {
        const glm::dvec3 point = any_in_cube(20);
        const glm::dvec3 velocity = any_in_cube(25);
        const std::vector<Sighting> sightings = any_sightings(point, velocity);
        const Fix fix = triangulate(sightings, point + any_in_cube(2), velocity);
        RC_ASSERT(glm::distance(fix.position, point) < 1e-5);
        double redundancy = 0;
        for (const Sighting& sighting : sightings) {
            RC_ASSERT(miss_of(sighting, point, velocity) < 1e-12);
            redundancy += redundancy_of(sighting, triangulate(sightings, point, velocity));
        }
        RC_ASSERT(std::abs(redundancy - (2.0 * static_cast<double>(sightings.size()) - 3)) < 1e-4);
    });
}

TEST(Triangulation, TheLagMatrixGivesTheErrorOfAWrongVelocity) {
    for_all([] {
        const glm::dvec3 point = any_in_cube(20);
        const glm::dvec3 velocity = any_in_cube(25);
        const glm::dvec3 assumed = any_in_cube(25);
        const Fix fix = triangulate(any_sightings(point, velocity), point, assumed);
        RC_ASSERT(glm::distance(fix.position - point, fix.lag * (velocity - assumed)) < 1e-6);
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
        const glm::dvec3 error = triangulate(noisy, point, still).position - point;
        scatter += glm::outerProduct(error, error) / static_cast<double>(trials);
    }
    const glm::dmat3 stated = triangulate(exact, point, still).covariance;
    for (int i = 0; i < 3; ++i) {
        for (int j = 0; j < 3; ++j) {
            EXPECT_NEAR(stated[i][j], scatter[i][j], 0.04 * std::sqrt(scatter[i][i] * scatter[j][j]));
        }
    }
}

TEST(Triangulation, ParallelRaysKeepTheGuessedDepthAndAdmitToNotKnowingIt) {
    const std::array sightings{Sighting{{0, 0, 0}, {0, 1, 0}, 1e-3}, Sighting{{1, 0, 0}, {0, 1, 0}, 1e-3}};
    const Fix fix = triangulate(sightings, {0.5, 70, 2}, still);
    EXPECT_LT(glm::distance(fix.position, {0.5, 70, 0}), 1e-6);
    EXPECT_GT(fix.covariance[1][1], square(100.0));
    EXPECT_NEAR(fix.covariance[0][0], square(0.07) / 2, 1e-5);
}

TEST(Triangulation, AMissIsAnAngleAndInfiniteBehindTheCamera) {
    const Sighting sighting{{1, 0, 0}, {0, 1, 0}};
    EXPECT_NEAR(miss_of(sighting, {1.3, 100, 0.4}, still), 0.005, 1e-7);
    EXPECT_TRUE(std::isinf(miss_of(sighting, {1, -100, 0}, still)));
}

}  // namespace
}  // namespace vs::test
