#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

#include "core/base/error.hpp"
#include "core/geometry/camera.hpp"
#include "tests/support/property.hpp"

namespace vs::test {
namespace {

constexpr glm::dvec3 east(1, 0, 0);
constexpr glm::dvec3 north(0, 1, 0);
constexpr glm::dvec3 up(0, 0, 1);

double gap(const glm::dmat3& a, const glm::dmat3& b) {
    return glm::distance(a[0], b[0]) + glm::distance(a[1], b[1]) + glm::distance(a[2], b[2]);
}

bool has_axes(const glm::dmat3& camera_from_world, glm::dvec3 right, glm::dvec3 down, glm::dvec3 forward) {
    return gap(glm::transpose(camera_from_world), {right, down, forward}) < 1e-12;
}

Aim any_aim() {
    return {any_between(0.01, 359.99), any_between(-89.9, 89.9), any_between(-179.9, 179.9)};
}

TEST(Aim, HeadingTurnsClockwiseFromNorth) {
    EXPECT_TRUE(has_axes(rotation_of({}), east, -up, north));
    EXPECT_TRUE(has_axes(rotation_of({.heading = 90}), -north, -up, east));
}

TEST(Aim, TiltRisesFromTheHorizon) {
    EXPECT_TRUE(has_axes(rotation_of({.tilt = 90}), east, north, up));
}

TEST(Aim, RollTurnsClockwiseSeenFromBehind) {
    EXPECT_TRUE(has_axes(rotation_of({.roll = 90}), -up, -east, north));
}

TEST(Aim, ComesBackFromItsRotation) {
    for_all([] {
        const Aim aim = any_aim();
        const Aim back = aim_of(rotation_of(aim));
        RC_ASSERT(std::hypot(back.heading - aim.heading, back.tilt - aim.tilt, back.roll - aim.roll) < 1e-8);
    });
}

TEST(Aim, StraightUpOrDownKeepsItsRotation) {
    for (const double tilt : {-90.0, 90.0}) {
        const glm::dmat3 rotation = rotation_of({40, tilt, 25});
        EXPECT_LT(gap(rotation_of(aim_of(rotation)), rotation), 1e-12);
    }
}

TEST(Aim, TowardsAPointKeepsTheHorizonLevel) {
    for_all([] {
        const glm::dvec3 forward = glm::normalize(any_in_cube(1));
        const glm::dvec3 right = glm::normalize(glm::cross(forward, up));
        RC_ASSERT(has_axes(rotation_towards(7.0 * forward), right, glm::cross(forward, right), forward));
    });
}

TEST(CheckedRotation, MendsRounding) {
    for_all([] {
        const glm::dmat3 exact = rotation_of(any_aim());
        const glm::dmat3 mended =
            checked_rotation(exact + glm::dmat3{any_in_cube(1e-3), any_in_cube(1e-3), any_in_cube(1e-3)});
        RC_ASSERT(gap(mended * glm::transpose(mended), glm::dmat3(1)) < 1e-12);
        RC_ASSERT(gap(mended, exact) < 5e-3);
    });
}

TEST(CheckedRotation, RefusesScaleShearAndMirrors) {
    EXPECT_THROW(checked_rotation(glm::dmat3(1.01)), Error);
    EXPECT_THROW(checked_rotation(glm::dmat3(0)), Error);
    EXPECT_THROW(checked_rotation({east, north + 0.01 * east, up}), Error);
    EXPECT_THROW(checked_rotation({east, north, -up}), Error);
}

TEST(CheckedRotation, RefusesNaNInAnyEntry) {
    for (int entry = 0; entry < 9; ++entry) {
        glm::dmat3 matrix(1);
        matrix[entry / 3][entry % 3] = NAN;
        EXPECT_THROW(checked_rotation(matrix), Error) << "entry " << entry;
    }
}

TEST(Camera, ShowsEastToTheRightAndUpAtTheTopWhenFacingNorth) {
    const Camera camera{{{5, 5, 5}, rotation_of({})}, make_lens({.fov_deg = 90}, {200, 100})};
    EXPECT_LT(glm::distance(camera.project({7, 15, 6}).value_or(glm::vec2(0)), {119.5F, 39.5F}), 1e-4);
    EXPECT_FALSE(camera.project({5, -5, 5}));
    EXPECT_TRUE(camera.sees({14.9, 15, 5}));
    EXPECT_FALSE(camera.sees({15.1, 15, 5}));
}

TEST(Camera, APixelsRayLeadsBackToItFarFromTheOrigin) {
    for_all([] {
        const Camera camera{{any_in_cube(1e7), rotation_of(any_aim())}, make_lens({}, {640, 480})};
        const glm::vec2 pixel = glm::dvec2{any_between(0, 639), any_between(0, 479)};
        const glm::dvec3 point = camera.pose.position + any_between(1, 1e4) * camera.ray(pixel).value_or(glm::dvec3(0));
        RC_ASSERT(glm::distance(camera.project(point).value_or(glm::vec2(-9)), pixel) < 1e-3F);
    });
}

}  // namespace
}  // namespace vs::test
