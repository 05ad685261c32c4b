#include "core/stages/show.hpp"

#include <algorithm>
#include <functional>

#include <glm/geometric.hpp>

#include "cpu/backend.hpp"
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
    settings.motion.threshold = 60;  // above the pictures' grey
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
    Settings settings = plain_settings({40, 40, 24});
    settings.motion.threshold = 60;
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
    shown.start_histogram(processor.volume(), settings.grid, {});
    EXPECT_EQ(shown.finish_histogram().at_targets, 0);
    const std::vector<TrackState> tracks{{.point = {.id = 1, .position = target}},
                                         {.point = {.id = 0, .position = points.back()}},
                                         {.point = {.id = 2, .position = {1e12, 0, 0}}}};
    shown.start_histogram(processor.volume(), settings.grid, tracks);
    const float found = shown.finish_histogram().at_targets;
    EXPECT_GE(found, volume.at(glm::ivec3(settings.grid.to_grid(target))));
    EXPECT_GT(found, 0);
    EXPECT_LT(found, *std::ranges::max_element(volume.values) / 2);
}

VS_ON_EACH_BACKEND(Show);

struct Shown {
    Dense filled, tinted;
    std::vector<float> measured;
};

/// Two balls' rims through three kinds of lens. It starts from one volume on every backend, and writes over stale
/// light.
Shown show_rims(Backend& backend, int count) {
    const Settings settings = plain_settings({77, 70, 45});
    std::vector<Camera> cameras = ring_of_cameras(count, 110, {322, 241});
    cameras[0] = camera_at({3, 8, 2}, {-20, -15, 0}, {322, 241}, {.fov_deg = 170, .kind = LensKind::fisheye});
    cameras[1] = camera_at(cameras[1].pose.position, {}, {322, 241}, {.fov_deg = 50, .distortion = {-0.1, 0.02}});
    std::vector<Image> images;
    for (const Camera& camera : cameras) {
        const Image other = rim_of(camera, {33, 30, 18}, 9);
        Image& image = images.emplace_back(rim_of(camera, {-18, -12, -3}, 8));
        std::ranges::transform(image.values, other.values, image.values.begin(), std::plus());
    }
    Processor processor = make_processor(backend, cameras, settings);
    load_images(processor, images);
    processor.compute(Pass::commit, 0.1);

    Random random(203);
    const PlacedVolume from(backend, random_volume(settings.grid.size, 4000, random));
    const PlacedVolume dense(backend, random_volume(settings.grid.size, 3, random));
    const PlacedVolume to(backend, random_volume(settings.grid.size, 30, random));
    Buffer sent;
    const View* views = send_to(backend, processor.views(), sent);
    TintPass tint{dense.volume(), views, count};
    for (int camera = 0; camera < count; ++camera)
        tint.tints[camera] = static_cast<std::uint8_t>(tint_of_camera(camera));
    std::vector<glm::ivec3> places{{0, 0, 0}, settings.grid.size};
    while (places.size() < 45) places.emplace_back(random.below(77), random.below(70), random.below(45));

    Shown shown{Dense({1, 1, 1}), Dense({1, 1, 1}), std::vector<float>(places.size())};
    backend.show().fill({from.volume(), views, count, count < FillPass::spare_from ? 18.0F : 26.0F}, to.volume());
    shown.filled = read_volume(backend, to.volume());
    backend.show().tint(tint, to.volume());
    shown.tinted = read_volume(backend, to.volume());
    backend.show().start_measuring(dense.volume(), places);
    std::ranges::copy(backend.show().finish_measuring(), shown.measured.begin());
    return shown;
}

/// The share of the first one's lit voxels by which two volumes differ.
double share_unlike(const Dense& a, const Dense& b, float tolerance) {
    std::size_t unlike = 0;
    for (std::size_t index = 0; index < a.values.size(); ++index)
        unlike += std::abs(a.values[index] - b.values[index]) <= tolerance * a.values[index] ? 0 : 1;
    return static_cast<double>(unlike) / static_cast<double>(count_lit(a));
}

TEST(CudaAgainstCpu, FillsTintsAndMeasuresAlike) {
    const auto cpu = cpu::make_backend();
    // A footprint's edge may round into another tile, so a few voxels differ. That the CPU's are worth comparing is
    // checked without a GPU too.
    std::vector<Shown> expected;
    for (const int count : {3, 6}) {
        expected.push_back(show_rims(*cpu, count));
        ASSERT_GT(count_lit(expected.back().filled), 2000U);
        ASSERT_GT(std::ranges::min(expected.back().measured), 0);
    }
    const auto cuda = backend_named("cuda");
    if (!cuda) return;
    for (const int count : {3, 6}) {
        const Shown& on_cpu = expected[count / 6];
        const Shown on_cuda = show_rims(*cuda, count);
        EXPECT_LT(share_unlike(on_cpu.filled, on_cuda.filled, 1e-4F), 0.005) << count;
        EXPECT_LT(share_unlike(on_cpu.tinted, on_cuda.tinted, 0), 0.001) << count;
        EXPECT_EQ(on_cuda.measured, on_cpu.measured) << count;
    }
}

}  // namespace
}  // namespace vs::test
