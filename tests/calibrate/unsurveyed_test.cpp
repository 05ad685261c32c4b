// Rigs of which little or nothing is known, on made-up trails.
#include <gtest/gtest.h>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "calibrate/fit/anchor.hpp"
#include "core/base/matrix.hpp"
#include "tests/calibrate/sky.hpp"
#include "tests/support/scratch.hpp"

namespace vs::test {
namespace {

using namespace refine;

SkyPlan phones() {
    return {.cameras = 4,
            .targets = 4,
            .seconds = 30,
            .aim_error_deg = 8,
            .clock_error_s = 8,
            .focal_error = 0.07,
            .position_error_m = 4,
            .readout_s = 0.03,
            .clock_drift = 5e-4,
            .knows_distortion = false};
}

/// Against the truth, wherever the rig stands as a whole.
Sky::Errors shape_errors(const Sky& sky, Rig rig) {
    Anchoring anchoring;
    for (std::size_t index = 0; index < rig.size(); ++index)
        anchoring.add_point(rig[index].camera.pose.position, sky.truth[index].camera.pose.position, 1);
    const Similarity move = anchoring.solve(1);
    for (Station& station : rig) station.camera.pose = move.of(station.camera.pose);
    return sky.errors_of(rig);
}

void expect_true_shape(const Sky& sky, const Rig& rig) {
    const Sky::Errors errors = shape_errors(sky, rig);
    EXPECT_LT(errors.position_m, 0.5);  // of 270
    EXPECT_LT(errors.aim_deg, 0.1);
    EXPECT_LT(errors.focal, 0.004);
    EXPECT_LT(errors.clock_ms, 4);
}

TEST(Unsurveyed, PhonesGetEverythingThatTheirOwnersGuessed) {
    for (unsigned seed = 1; seed <= 2; ++seed) {
        SCOPED_TRACE(seed);
        const Sky sky(phones(), seed);
        const Rig rig = sky.align().rig;
        expect_true_shape(sky, rig);
        const Sky::Errors errors = sky.errors_of(rig);
        EXPECT_LT(errors.readout_ms, 10);
        EXPECT_LT(errors.drift, 1e-4);
        EXPECT_LT(errors.distortion, 0.02);
    }
}

TEST(Unsurveyed, CamerasNeedNoPoseAndNoLensAndStandUpright) {
    SkyPlan plan = phones();
    plan.has_positions = plan.has_aims = false;
    plan.zooms = {0.7, 1, 1.3, 1.6};
    const Sky sky(plan, 3);
    const Alignment alignment = sky.align();
    expect_true_shape(sky, alignment.rig);
    EXPECT_FALSE(alignment.has_scale || alignment.has_north);
    for (std::size_t index = 0; index < sky.truth.size(); ++index) {
        EXPECT_NEAR(aim_of(alignment.rig[index].camera.pose.camera_from_world).tilt,
                    aim_of(sky.truth[index].camera.pose.camera_from_world).tilt, 2);
    }
}

TEST(Unsurveyed, PositionsAloneGiveTheScaleAndNorthAndAimsAloneOnlyNorth) {
    const Sky placed({.cameras = 3, .targets = 3, .seconds = 20, .has_aims = false}, 1);
    const Alignment alignment = placed.align();
    EXPECT_TRUE(alignment.has_scale && alignment.has_north);
    EXPECT_LT(placed.errors_of(alignment.rig).aim_deg, 0.03);

    const Sky aimed({.cameras = 3, .targets = 3, .seconds = 20, .aim_error_deg = 0.5, .has_positions = false}, 1);
    const Alignment turned = aimed.align();
    EXPECT_TRUE(turned.has_north && !turned.has_scale);
    EXPECT_LT(aimed.errors_of(turned.rig).aim_deg, 0.5);
}

TEST(Unsurveyed, ClocksMayBeMinutesApartUnlessTheUserBoundsThem) {
    const Sky sky({.cameras = 3, .targets = 1, .seconds = 240, .clock_error_s = 120}, 2);
    ASSERT_GT(std::abs(sky.truth[1].delay_s - sky.truth[2].delay_s), 60);
    EXPECT_LT(sky.errors_of(sky.align().rig).clock_ms, 2);
    EXPECT_TRUE(
        has_text(error_of([&] { std::ignore = sky.align({.max_offset_s = 2}); }), "clocks that are at most 2 s off"));
}

TEST(Unsurveyed, TwoPairsThatEachShareAClockAreTiedTogether) {
    Sky sky({.cameras = 4, .targets = 4, .seconds = 30, .clock_error_s = 0}, 1);
    for (const std::size_t index : {2, 3}) {
        sky.truth[index].delay_s = -1.6;
        for (Trail& trail : sky.films[index].trails) {
            for (TrailPoint& spot : trail) spot.time_s += 1.6;
        }
    }
    EXPECT_LT(sky.errors_of(sky.align().rig).clock_ms, 2);
}

TEST(Unsurveyed, OneMistypedPositionMovesOnlyThatCamera) {
    Sky sky({.seconds = 10}, 1);
    sky.given[2].camera.pose.position.x += 9;
    const Alignment alignment = sky.align();
    EXPECT_LT(sky.errors_of(alignment.rig).position_m, 0.3);
    for (const std::size_t index : {0, 1, 3, 4}) {
        EXPECT_EQ(alignment.rig[index].camera.pose.position, sky.given[index].camera.pose.position);
        EXPECT_LT(trace(alignment.fits[index].doubt.position), square(0.1));
    }
}

TEST(Unsurveyed, ThreeRoughPositionsThatAgreeByChanceAreNotTakenForASurvey) {
    Sky sky({.cameras = 4, .seconds = 10}, 1);
    for (Station& station : sky.given) station.camera.pose.position += glm::dvec3(1, 1, 1);
    sky.given[1].camera.pose.position += glm::dvec3(4, -1, 2);
    const Alignment alignment = sky.align();
    // A survey with one mistake looks the same and is likelier, so the doubt is less than the error.
    for (const std::size_t index : {0, 2, 3}) EXPECT_GT(trace(alignment.fits[index].doubt.position), square(0.3));
}

TEST(Unsurveyed, AStatedErrorDecidesWhichCamerasGiveWay) {
    Sky sky({.cameras = 4, .seconds = 10, .position_error_m = 3}, 1);
    for (std::size_t index = 0; index < 4; ++index) {
        sky.given[index].position_error_m = index < 2 ? 0.01 : (index == 2 ? 0 : 3);
        if (index < 3) sky.given[index].camera.pose.position = sky.truth[index].camera.pose.position;
    }
    const Alignment alignment = sky.align();
    EXPECT_LT(sky.errors_of(alignment.rig).position_m, 0.3);
    EXPECT_EQ(alignment.rig[2].camera.pose.position, sky.given[2].camera.pose.position);
    EXPECT_LT(trace(alignment.fits[0].doubt.position), 3 * square(0.011));
}

TEST(Unsurveyed, TheDoubtOfPositionsIsAsLargeAsTheirErrors) {
    unsigned seed = 0;
    for (const double error_m : {0.5, 4.0}) {
        double actual2 = 0;
        double stated2 = 0;
        for (int count = 0; count < 5; ++count) {
            const Sky sky({.seconds = 8, .position_error_m = error_m}, ++seed);
            const Alignment alignment = sky.align();
            for (std::size_t index = 0; index < sky.truth.size(); ++index) {
                actual2 += square(
                    glm::distance(alignment.rig[index].camera.pose.position, sky.truth[index].camera.pose.position));
                stated2 += trace(alignment.fits[index].doubt.position);
            }
        }
        EXPECT_NEAR(std::log(actual2 / stated2) / 2, 0, std::log(1.6)) << error_m;
    }
}

TEST(Unsurveyed, AMirroredCameraIsNamedAndNotFitted) {
    const Sky sky({.cameras = 4, .targets = 4, .seconds = 20, .mirrored = 2}, 1);
    EXPECT_THROW(std::ignore = sky.align(), Discord);
    EXPECT_TRUE(has_text(error_of([&] { std::ignore = sky.align(); }),
                         "camera \"cam2\" sees the same flights as the others, but mirrored"));
}

TEST(Unsurveyed, CamerasThatFilmedDifferentFlightsAreNeverPlaced) {
    for (unsigned seed = 1; seed <= 3; ++seed) {
        const Sky sky(
            {.cameras = 3, .targets = 3, .seconds = 20, .stranger = 1, .has_positions = false, .has_aims = false},
            seed);
        EXPECT_TRUE(
            has_text(error_of([&] { std::ignore = sky.align(); }), "too little of what camera \"cam1\" saw matches"))
            << seed;
    }
}

}  // namespace
}  // namespace vs::test
