#include "calibrate/plan/plan.hpp"

#include <random>

#include <glm/geometric.hpp>

#include "tests/support/property.hpp"
#include "track/triangulation.hpp"

namespace vs::test {
namespace {

/// With a focal length of 500 pixels.
Camera facing(glm::dvec3 target, glm::dvec3 position) {
    return {{position, rotation_towards(target - position)}, make_lens({.fov_deg = 90}, {1000, 1000})};
}

TEST(Plan, TwoCamerasAtRightAnglesGiveTheClosedForm) {
    const Plan plan({facing({0, 0, 0}, {100, 0, 0}), facing({0, 0, 0}, {0, 100, 0})}, {}, {2, 0.5});
    const Prospect prospect = plan.at({0, 0, 0});
    EXPECT_EQ(prospect.cameras, 2);
    // A pixel is 0.2 m. Each camera alone fixes one level axis, and both fix the height.
    EXPECT_NEAR(prospect.error_m, 0.5 * 0.2 * std::sqrt(1 + 1 + 0.5), 1e-6);
    EXPECT_NEAR(prospect.target_px, 10, 1e-4);
}

TEST(Plan, OneCameraOrTwoInLineFixNoPoint) {
    const Plan plan({facing({0, 0, 0}, {100, 0, 0}), facing({0, 0, 0}, {-100, 0, 0})}, {}, {});
    EXPECT_EQ(plan.at({0, 0, 0}).cameras, 2);
    EXPECT_EQ(plan.at({0, 0, 0}).error_m, INFINITY);
    EXPECT_EQ(plan.at({150, 0, 0}).seen_by, CameraSet(0b10));
    EXPECT_EQ(plan.at({150, 0, 0}).error_m, INFINITY);
    EXPECT_EQ(plan.at({0, 0, 900}).cameras, 0);
}

TEST(Plan, ATargetsWidthIsThatInTheLastCameraThatMustAgree) {
    const std::vector cameras{facing({0, 0, 0}, {400, 0, 0}), facing({0, 0, 0}, {0, 100, 0}),
                              facing({0, 0, 0}, {-50, 0, 0}), facing({0, 0, 0}, {0, -200, 0})};
    EXPECT_NEAR(Plan(cameras, {}, {1, 1, 2}).at({0, 0, 0}).target_px, 5, 1e-4);
    EXPECT_NEAR(Plan(cameras, {}, {1, 1, 3}).at({0, 0, 0}).target_px, 2.5, 1e-4);
    EXPECT_NEAR(Plan(cameras, {}, {1, 1, 9}).at({0, 0, 0}).target_px, 1.25, 1e-4);
}

TEST(Plan, AFisheyeGivesFewerPixelsAtItsRimThanAPinhole) {
    Camera camera = facing({0, 1, 0}, {0, 0, 0});
    const glm::dvec3 point = 100.0 * glm::dvec3(std::sin(0.7), std::cos(0.7), 0);
    EXPECT_NEAR(Plan({camera}, {}, {1}).at(point).target_px, 5 / std::pow(std::cos(0.7), 1.5), 1e-3);
    camera.lens =
        make_lens({.intrinsics = Intrinsics{{500, 500}, {499.5, 499.5}}, .kind = LensKind::fisheye}, {1000, 1000});
    EXPECT_NEAR(Plan({camera}, {}, {1}).at(point).target_px, 5 * std::sqrt(0.7 / std::sin(0.7)), 1e-2);
}

TEST(Plan, AMaskHidesWhatIsBehindIt) {
    const auto lower_half = std::make_shared<const MaskPicture>(MaskPicture{{1, 2}, {255, 0}});
    const Plan plan({facing({0, 0, 0}, {100, 0, 0}), facing({0, 0, 0}, {0, 100, 0})}, {nullptr, lower_half}, {});
    EXPECT_EQ(plan.at({0, 0, 1}).seen_by, CameraSet(0b11));
    EXPECT_EQ(plan.at({0, 0, -1}).seen_by, CameraSet(0b01));
    EXPECT_GT(plan.fit().value().corner().z, -5);
}

TEST(Plan, TheErrorIsWhatTriangulatingNoisyPixelsGives) {
    std::vector cameras{facing({0, 0, 30}, {90, 10, 2}), facing({0, 0, 30}, {60, 70, 2}),
                        facing({0, 0, 30}, {-150, 0, 2})};
    cameras[1].lens = make_lens({.fov_deg = 70, .distortion = {-0.2, 0.03, 0, 0}}, {1920, 1080});
    const glm::dvec3 point(8, -12, 41);
    std::mt19937 random(1);
    std::normal_distribution<float> noise(0, 0.5F);
    constexpr int trials = 4000;
    double sum = 0;
    for (int trial = 0; trial < trials; ++trial) {
        std::vector<Sighting> sightings;
        for (const Camera& camera : cameras) {
            const glm::vec2 pixel = *camera.project(point) + glm::vec2(noise(random), noise(random));
            sightings.push_back({camera.pose.position, *camera.ray(pixel), 1 / camera.lens.focal.x});
        }
        sum += square(glm::distance(triangulate(sightings, point).position, point));
    }
    EXPECT_NEAR(std::sqrt(sum / trials) / Plan(cameras, {}, {1, 0.5}).at(point).error_m, 1, 0.04);
}

TEST(Plan, ATargetBehindAFisheyeIsAsWideAsItsAnglesSay) {
    const Camera camera{{}, make_lens({.fov_deg = 220, .kind = LensKind::fisheye}, {1100, 1100})};
    const Plan plan({camera}, {}, {.target_m = 1});
    for (const double angle : {0.01, 1.0, 1.57, 1.9}) {
        // It is stretched around the axis by angle / sine, and not at all away from it.
        const Prospect prospect =
            plan.at(50.0 * glm::dvec3(0.6 * std::sin(angle), 0.8 * std::sin(angle), std::cos(angle)));
        EXPECT_NEAR(prospect.target_px, camera.lens.focal.x / 50 * std::sqrt(angle / std::sin(angle)), 0.01) << angle;
    }
    EXPECT_EQ(plan.at({std::sin(1.93), 0, std::cos(1.93)}).cameras, 0);
}

TEST(Plan, FitsNothingWithoutAnOverlap) {
    EXPECT_FALSE(Plan().fit());
    EXPECT_FALSE(Plan({facing({0, 0, 0}, {9, 0, 0})}, {}, {}).fit());
    EXPECT_FALSE(Plan({facing({99, 0, 0}, {9, 0, 0}), facing({-99, 0, 0}, {-9, 0, 0})}, {}, {}).fit());
}

TEST(PlanSurvey, CountsWhatTwoAndThreeCamerasShare) {
    Camera half = facing({1, 0, 0}, {0, 0, 0});
    half.lens = make_lens({.fov_deg = 179}, {400, 400});
    const Plan plan({facing({0, 0, 0}, {99, 0, 0}), facing({0, 0, 0}, {0, 99, 0}), half}, {}, {});
    const PlanSurvey survey(plan, {.size = {100, 100, 100}, .voxel = 0.1}, 1000);
    EXPECT_EQ(survey.samples.size(), 1000U);
    EXPECT_NEAR(survey.by_two, 1, 1e-9);
    EXPECT_NEAR(survey.by_three, 0.5, 1e-9);
    EXPECT_EQ(PlanSurvey(Plan(), {.size = {2048, 1, 1}}, 100).error_m, 0);
}

TEST(NextPose, MakesARingThatFixesTheVolumesCentreWhateverItsScale) {
    for_all([] {
        const double voxel = std::pow(10, any_between(-3, 2));
        const Grid grid{any_in_cube(1000 * voxel), {160, 160, 96}, voxel};
        std::vector<Pose> poses;
        std::vector<Camera> cameras;
        for (int count = 1; count <= 6; ++count) {
            poses.push_back(next_pose(poses, grid));
            cameras.push_back({poses.back(), make_lens({}, {1920, 1080})});
            const Prospect prospect = Plan(cameras, {}, {}).at(grid.center);
            RC_ASSERT(prospect.cameras == count);
            RC_ASSERT(count == 1 || prospect.error_m < 0.12 * voxel);
        }
    });
}

}  // namespace
}  // namespace vs::test
