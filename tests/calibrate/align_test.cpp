// Matching and fitting, on made-up trails whose cameras are known.
#include <gtest/gtest.h>
#include <glm/geometric.hpp>

#include "tests/calibrate/sky.hpp"
#include "tests/support/scratch.hpp"

namespace vs::test {
namespace {

using refine::Alignment;

void expect_solved(const SkyPlan& plan, unsigned seeds, double aim_deg, double clock_ms,
                   const RefineOptions& options = {}) {
    for (unsigned seed = 1; seed <= seeds; ++seed) {
        const Sky sky(plan, seed);
        const Alignment alignment = sky.align(options);
        const Sky::Errors errors = sky.errors_of(alignment.rig);
        EXPECT_LT(errors.aim_deg, aim_deg) << "seed " << seed;
        EXPECT_LT(errors.clock_ms, clock_ms) << "seed " << seed;
        EXPECT_LT(errors.focal, 0.001) << "seed " << seed;
        EXPECT_FALSE(alignment.is_needless || alignment.in_line);
        for (const Alignment::Fit& fit : alignment.fits) EXPECT_FALSE(fit.break_s) << "seed " << seed;
    }
}

void expect_refused(const SkyPlan& plan, unsigned seeds, const std::string& reason) {
    for (unsigned seed = 1; seed <= seeds; ++seed) {
        const std::string message = error_of([&] { std::ignore = Sky(plan, seed).align(); });
        EXPECT_NE(message, "no error") << "seed " << seed;
        EXPECT_TRUE(has_text(message, reason)) << "seed " << seed;
    }
}

TEST(Align, FindsAimsAndClocks) {
    expect_solved({}, 5, 0.025, 2);
    expect_solved({.cameras = 3}, 3, 0.04, 2);
    expect_solved({.cameras = 9}, 1, 0.025, 2);
}

TEST(Align, JudgesEachOfManyCamerasByEnoughSightings) {
    const Alignment alignment = Sky({.cameras = 28, .targets = 4}, 1).align();
    for (const Alignment::Fit& fit : alignment.fits) EXPECT_GT(fit.sightings, 150U);
}

TEST(Align, FindsThemFromFarOff) {
    expect_solved({.aim_error_deg = 12, .clock_error_s = 0.9}, 3, 0.025, 2);
    expect_solved({.seconds = 10, .clock_error_s = 3}, 1, 0.025, 2, {.max_offset_s = 3});
}

TEST(Align, IsNotMisledByWhatOneCameraSees) {
    expect_solved({.insects = 20}, 2, 0.025, 2);
}

TEST(Align, NeedsOnlyOneFlightIfItIsLongAndCurved) {
    expect_solved({.targets = 1, .seconds = 30}, 3, 0.05, 2);
}

TEST(Align, FindsFocalLengthsWhenAsked) {
    expect_solved({.focal_error = 0.05}, 3, 0.03, 2, {.focal = true});
}

TEST(Align, FindsUnknownLensesUnasked) {
    expect_solved({.cameras = 4, .zooms = {2.2}}, 1, 0.04, 2);
    expect_solved({.cameras = 4, .zooms = {0.55, 0.55, 0.55, 0.55}}, 1, 0.04, 2);
    expect_solved({.cameras = 4, .zooms = {0.6, 1, 1.4, 2.4}}, 1, 0.04, 2);
}

TEST(Align, InventsNoLensForACameraThatSeesOtherTargets) {
    expect_refused({.cameras = 4, .stranger = 0, .zooms = {1.5}}, 2, "camera \"cam0\"");
}

TEST(Align, KeepsPositionsAndLensesThatAreRightAndTheFirstClock) {
    const Sky sky({}, 1);
    const Alignment alignment = sky.align();
    EXPECT_EQ(alignment.rig[0].delay_s, 0);
    for (std::size_t index = 0; index < sky.given.size(); ++index) {
        EXPECT_EQ(alignment.rig[index].camera.pose.position, sky.given[index].camera.pose.position);
        EXPECT_EQ(alignment.rig[index].zoom, 1);
    }
    const Sky synchronised({.clock_error_s = 0}, 1);
    for (const refine::Station& station : synchronised.align({.max_offset_s = 0}).rig) EXPECT_EQ(station.delay_s, 0);
}

TEST(Align, MakesTwoCamerasAgreeWithoutTurningBothAboutTheirLine) {
    const Sky sky({.cameras = 2, .targets = 12}, 1);
    Alignment alignment = sky.align();
    EXPECT_TRUE(alignment.in_line);
    const glm::dvec3 line = glm::normalize(sky.given[1].camera.pose.position - sky.given[0].camera.pose.position);
    EXPECT_NEAR(glm::dot(alignment.rig[0].turn_from(sky.given[0]) + alignment.rig[1].turn_from(sky.given[1]), line), 0,
                1e-4);
    const glm::dvec3 back = -glm::dot(alignment.rig[0].turn_from(sky.truth[0]), line) * line;
    for (refine::Station& station : alignment.rig) station.correct({back.x, back.y, back.z});
    EXPECT_LT(sky.errors_of(alignment.rig).aim_deg, 0.08);
}

TEST(Align, LeavesACorrectRigAloneButNotOneThatIsAPixelOff) {
    for (unsigned seed = 1; seed <= 3; ++seed) {
        EXPECT_TRUE(Sky({.aim_error_deg = 0, .clock_error_s = 0}, seed).align().is_needless);
        EXPECT_FALSE(Sky({.aim_error_deg = 0.07, .clock_error_s = 0}, seed).align().is_needless);
    }
}

TEST(Align, TellsWhenACameraWasBumped) {
    const Alignment alignment = Sky({.clock_error_s = 0, .bumped = 2}, 1).align();
    for (std::size_t index = 0; index < alignment.fits.size(); ++index)
        EXPECT_NEAR(alignment.fits[index].break_s.value_or(-1), index == 2 ? 2 : -1, 0.3);
}

TEST(Align, RefusesASkyWithoutFlights) {
    expect_refused({.targets = 0}, 1, "no camera saw anything fly by");
    expect_refused({.targets = 1, .speed = 0}, 3, "no camera saw anything fly by");
    expect_refused({.targets = 0, .insects = 20}, 2, "too little of what one camera saw matches");
}

TEST(Align, RefusesOneShortOrStraightFlight) {
    expect_refused({.targets = 1}, 10, "leave the aim of camera");
    expect_refused({.targets = 1, .bend = 0}, 10, "");
    expect_refused({.cameras = 8, .targets = 1, .seconds = 12, .bend = 0}, 5, "");
}

TEST(Align, RefusesACameraThatSharesNothing) {
    expect_refused({.stranger = 2}, 5, "what camera \"cam2\" saw matches");
    expect_refused({.cameras = 4, .targets = 30, .stranger = 2}, 2, "what camera \"cam2\" saw matches");
}

TEST(Trails, GoWithoutSpotsWhereTwoCrossAndKeepTheirCourses) {
    TrailFinder finder({640, 360});
    for (int frame = 0; frame < 60; ++frame) {
        const double time_s = frame / 30.0;
        std::vector<Observation> spots{{time_s, {40 + 2 * frame, 100}}, {time_s, {100, 40 + 2 * frame}}};
        if (std::abs(frame - 30) <= 1) spots = {{time_s, (spots[0].pixel + spots[1].pixel) / 2.0F}};
        spots.push_back({time_s, {300 + frame % 3, 300}});  // a leaf
        for (Observation& spot : spots) spot = {spot.time_s, spot.pixel, {0.1, 0, 0.1}, 1};
        finder.add(time_s, spots);
    }
    const std::vector<Trail> trails = finder.finish();
    ASSERT_EQ(trails.size(), 2);
    for (const Trail& trail : trails) {
        EXPECT_GE(trail.size(), 54);
        const int along = trail[0].pixel.x < 50 ? 0 : 1;
        for (const TrailPoint& spot : trail) {
            EXPECT_NEAR(spot.pixel[along], 40 + 60 * spot.time_s, 1e-6);
            EXPECT_NEAR(spot.pixel[1 - along], 100, 1e-6);
            EXPECT_NEAR(spot.velocity[along], 60, 1e-6);
        }
    }
}

}  // namespace
}  // namespace vs::test
