#include "render/view/viewpoint.hpp"

#include <random>

#include <gtest/gtest.h>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

namespace vs {
namespace {

constexpr glm::ivec2 size{800, 500};

TEST(Orbit, FrameHoldsEveryPointAndFillsTheView) {
    std::mt19937 random(1);
    std::uniform_real_distribution<double> any(-1, 1);
    for (int round = 0; round < 200; ++round) {
        const double scale = std::pow(10.0, 3 * any(random));
        std::vector<glm::dvec3> points(8);
        for (glm::dvec3& point : points) point = 1e5 + scale * glm::dvec3{any(random), 3 * any(random), any(random)};
        const glm::ivec2 view = round % 2 == 0 ? size : glm::ivec2(200, 900);
        Orbit orbit{.heading_deg = 180 * any(random), .tilt_deg = 90 * any(random)};
        orbit.frame(points, view);
        float reach = 0;
        for (const glm::dvec3 point : points) {
            ASSERT_TRUE(orbit.camera(view).sees(point)) << round;
            const glm::vec2 share = glm::abs(*orbit.camera(view).project(point) / glm::vec2(view) - 0.5F);
            reach = std::max({reach, share.x, share.y});
        }
        ASSERT_GT(reach, 0.4) << round;
    }
}

TEST(Orbit, APointFollowsAPanAndStaysUnderAZoom) {
    Orbit orbit{{3, 4, 5}, 20};
    const glm::dvec3 point = orbit.target;
    orbit.pan({120, -70}, size);
    const glm::vec2 pixel(399.5 + 120, 249.5 - 70);
    EXPECT_LT(glm::distance(*orbit.camera(size).project(point), pixel), 0.01);
    orbit.zoom(4, pixel, size);
    EXPECT_LT(glm::distance(*orbit.camera(size).project(point), pixel), 0.01);
    EXPECT_DOUBLE_EQ(orbit.distance_m, 5);
}

TEST(Orbit, StartsAlongTheLineThatTheCamerasShare) {
    const auto heading_for = [](std::initializer_list<double> headings) {
        std::vector<Camera> cameras;
        for (const double heading : headings) cameras.push_back({{glm::dvec3(0), rotation_of({heading, 20, 0})}});
        return Orbit::suited_to(cameras).heading_deg;
    };
    EXPECT_NEAR(heading_for({-130, -110}), -120, 1e-6);
    EXPECT_NEAR(heading_for({70, 90, 260}), 80, 1e-6);
    EXPECT_EQ(heading_for({0, 120, 240}), Orbit{}.heading_deg);
}

TEST(PictureZoom, FitsThePictureAndNeverLetsItLeaveTheView) {
    const glm::ivec2 picture(1600, 400);
    PictureZoom shown;
    shown.pan({300, 300}, picture, size);
    EXPECT_EQ(shown.rect(picture, size), glm::vec4(0, 150, 800, 200));
    shown.zoom(4, {399.5, 249.5}, picture, size);
    shown.pan({1e5, 1e5}, picture, size);
    EXPECT_EQ(shown.rect(picture, size), glm::vec4(0, 0, 3200, 800));
}

TEST(PictureZoom, TheWorldStaysOnThePictureAndUnderAZoom) {
    const glm::ivec2 picture(1600, 1000);
    const Camera camera{{}, make_lens({.skew = 3, .distortion = {-0.1, 0.02, 0.001, 0}}, picture)};
    const glm::dvec3 point(2, -1, 9);
    PictureZoom shown;
    const glm::vec2 pixel = *shown.camera(camera, size).project(point);
    EXPECT_LT(glm::distance(pixel + 0.5F, (*camera.project(point) + 0.5F) / 2.0F), 0.01);
    shown.zoom(5, pixel, picture, size);
    EXPECT_LT(glm::distance(*shown.camera(camera, size).project(point), pixel), 0.01);
    EXPECT_FLOAT_EQ(shown.rect(picture, size).z, 4000);
}

}  // namespace
}  // namespace vs
