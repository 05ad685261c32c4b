#include "calibrate/camera_misses.hpp"

#include <gtest/gtest.h>
#include <random>

#include "core/geometry/turns.hpp"

namespace vs::test {
namespace {

constexpr double focal_px = 2000;
const Grid grid{{0, 0, 10}, {40, 40, 20}, 0.5};

std::vector<Camera> ring(int count) {
    std::vector<Camera> cameras;
    for (int index = 0; index < count; ++index) {
        const glm::dvec3 at(60 * std::cos(1.9 * index), 60 * std::sin(1.9 * index), index % 3);
        const Calibration lens{.intrinsics = Intrinsics{glm::dvec2(focal_px), {960, 540}}};
        cameras.push_back({{at, rotation_towards(grid.center - at)}, make_lens(lens, {1920, 1080})});
    }
    return cameras;
}

std::vector<Observation> spots_in(const std::vector<Camera>& cameras, int targets, unsigned seed) {
    std::mt19937 random(seed);
    std::uniform_real_distribution<double> any(-1, 1);
    std::vector<Observation> spots;
    for (int target = 0; target < targets; ++target) {
        const glm::dvec3 at = grid.center + glm::dvec3(8 * any(random), 8 * any(random), 4 * any(random));
        for (std::size_t index = 0; index < cameras.size(); ++index) {
            spots.push_back({.pixel = *cameras[index].project(at),
                             .contrast = static_cast<float>(2 + any(random)),
                             .camera = static_cast<std::uint8_t>(index)});
        }
    }
    return spots;
}

TEST(CameraMisses, BlameTheCameraThatIsOffByAsMuchAsItIs) {
    for (unsigned seed = 201; seed < 213; ++seed) {
        std::vector<Camera> cameras = ring(std::array{3, 5, 16}[seed % 3]);
        const std::vector<Observation> spots = spots_in(cameras, 6, seed);
        const std::size_t off = seed / 3 % cameras.size();
        turn_by(cameras[off].pose, 8 / focal_px * cameras[off].pose.axis(0));
        const std::vector<CameraMiss> misses = find_misses(cameras, spots, grid);
        for (std::size_t index = 0; index < cameras.size(); ++index)
            EXPECT_NEAR(misses[index].median_px.value_or(-1), index == off ? 8 : 0, 0.3) << seed << ": " << index;
    }
}

TEST(CameraMisses, TwoCamerasShareTheMissAndOneWithoutSpotsHasNone) {
    std::vector<Camera> cameras = ring(2);
    const std::vector<Observation> spots = spots_in(cameras, 3, 201);
    cameras.push_back(ring(3)[2]);
    turn_by(cameras[0].pose, 4 / focal_px * cameras[0].pose.axis(0));
    const std::vector<CameraMiss> misses = find_misses(cameras, spots, grid);
    EXPECT_NEAR(misses[0].median_px.value_or(-1), 4, 0.5);
    EXPECT_NEAR(misses[1].median_px.value_or(-1), 4, 1);
    EXPECT_EQ(misses[0].rays.size(), 3U);
    EXPECT_FALSE(misses[2].median_px);
}

TEST(CameraMisses, GlintsThatOnlyOneCameraSeesDoNotCountWhileATargetIsTracked) {
    const std::vector<Camera> cameras = ring(2);
    std::vector<Observation> spots;
    for (const std::uint8_t camera : {0, 1}) {
        for (const double height : {1.0, 2.0, 3.0}) {
            const glm::dvec3 glint = grid.center + glm::dvec3(0, 0, height + 0.5 * camera);
            spots.push_back({.pixel = *cameras[camera].project(glint), .camera = camera});
        }
        spots.push_back({.pixel = *cameras[camera].project(grid.center) + glm::vec2(0, camera), .camera = camera});
    }
    EXPECT_GT(find_misses(cameras, spots, grid)[0].median_px.value_or(-1), 4);
    for (const CameraMiss& miss : find_misses(cameras, spots, grid, {&grid.center, 1}))
        EXPECT_NEAR(miss.median_px.value_or(-1), 1, 0.2);
}

}  // namespace
}  // namespace vs::test
