#include "core/stages/show.hpp"

#include <algorithm>

#include <glm/geometric.hpp>

#include "engine/stages/shown_volume.hpp"
#include "tests/support/scenes/scenes.hpp"

namespace vs::test {
namespace {

using Show = OnEachBackend;

/// What moves of a ball without texture: its rim.
Image rim_of(const Camera& camera, glm::dvec3 centre, double radius) {
    Image image(camera.lens.size);
    const glm::dvec3 way = centre - camera.pose.position;
    for_each_pixel(image.size, [&](int x, int y) {
        const double miss = glm::length(glm::cross(way, *camera.ray(glm::vec2(x, y))));
        image.at(x, y) = miss < radius && miss > radius - 0.5 ? 100 : 0;
    });
    return image;
}

TEST_P(Show, TheRimsOfABallGiveASolidBallAndNothingFarFromIt) {
    const Settings settings = plain_settings({43, 40, 37});
    const std::vector<Camera> cameras = ring_of_cameras(5, 70, {320, 240});
    Processor processor = make_processor(backend(), cameras, settings);
    const glm::dvec3 centre(2, -3, 1);
    std::vector<Image> images;
    images.reserve(cameras.size());
    for (const Camera& camera : cameras) images.push_back(rim_of(camera, centre, 7));
    images[1] = Image(images[1].size);  // something is in its way
    load_images(processor, images);
    processor.compute(Pass::commit, 0.1);
    Random random(201);
    const PlacedVolume to(backend(), random_volume(settings.grid.size, 30, random));  // stale light that has to go
    Buffer sent;
    backend().show().fill({processor.volume(), send_to(backend(), processor.views(), sent), 5, 16}, to.volume());
    const Dense plain = read_volume(backend(), processor.volume());
    const Dense filled = read_volume(backend(), to.volume());
    int hollow = 0;
    for_each_voxel(plain.size, [&](glm::ivec3 voxel) {
        const double distance = glm::distance(settings.grid.to_world(glm::dvec3(voxel) + 0.5), centre);
        ASSERT_GE(filled.at(voxel), plain.at(voxel));
        ASSERT_TRUE(distance > 6.5 || filled.at(voxel) > 0) << distance;
        ASSERT_TRUE(distance < 15 || filled.at(voxel) == plain.at(voxel)) << distance;
        hollow += distance < 6.5 && plain.at(voxel) == 0 ? 1 : 0;
    });
    EXPECT_GT(hollow, 100);
}

TEST_P(Show, RaysCarryTheirCamerasTintAndKeepTheirValues) {
    Settings settings = plain_settings({40, 40, 24});
    settings.projection.mode = ProjectionMode::rays;
    settings.view.colour_by = ColourBy::camera;
    const std::vector<Camera> cameras = ring_of_cameras(3, 50, {640, 480});
    Processor processor = make_processor(backend(), cameras, settings);
    const glm::dvec3 target(2.5, -3.5, 1.5);
    load_points(processor, cameras, {&target, 1});
    processor.compute(Pass::commit, 0.1);
    ShownVolume shown(backend());
    const Dense tinted = read_volume(backend(), shown.prepare(processor));
    const auto tint_at = [&](glm::dvec3 world) {
        return static_cast<int>(bits_of(tinted.at(glm::ivec3(settings.grid.to_grid(world)))) >> 13U & 15U);
    };
    EXPECT_EQ(tint_at(target), tint_of_several);
    for (int camera = 0; camera < 3; ++camera)
        EXPECT_EQ(tint_at(target + 0.25 * (cameras[camera].pose.position - target)), tint_of_camera(camera));
    const Dense plain = read_volume(backend(), processor.volume());
    EXPECT_EQ(count_lit(tinted), count_lit(plain));
    EXPECT_LT(relative_l1(tinted.values, plain.values), 0.016);
}

TEST_P(Show, TheHistogramHasTheValueAtTheTracksAndNotThatOfWhatIsBrighter) {
    const Settings settings = plain_settings({40, 40, 24});
    const std::vector<Camera> cameras = ring_of_cameras(3, 50, {640, 480});
    Processor processor = make_processor(backend(), cameras, settings);
    const glm::dvec3 target(2.5, -3.5, 1.5);
    std::vector<glm::dvec3> points{target};
    for (int index = 0; index < 125; ++index)
        points.push_back(glm::dvec3(-12, 9, -6) + 0.4 * glm::dvec3(index % 5, index / 5 % 5, index / 25));
    load_points(processor, cameras, points);
    processor.compute(Pass::commit, 0.1);
    const Dense volume = read_volume(backend(), processor.volume());
    ShownVolume shown(backend());
    EXPECT_EQ(shown.histogram(processor.volume(), settings.grid, {}).at_targets, 0);
    const std::vector<TrackState> tracks{{.point = {.id = 1, .position = target}},
                                         {.point = {.id = 0, .position = points.back()}},
                                         {.point = {.id = 2, .position = {1e12, 0, 0}}}};
    const float found = shown.histogram(processor.volume(), settings.grid, tracks).at_targets;
    EXPECT_GE(found, volume.at(glm::ivec3(settings.grid.to_grid(target))));
    EXPECT_GT(found, 0);
    EXPECT_LT(found, *std::ranges::max_element(volume.values) / 2);
}

VS_ON_EACH_BACKEND(Show);

}  // namespace
}  // namespace vs::test
