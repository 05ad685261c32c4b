#include <algorithm>

#include "core/settings.hpp"
#include "core/stages/consensus.hpp"
#include "cpu/backend.hpp"
#include "tests/support/scenes/scenes.hpp"

namespace vs::test {
namespace {

constexpr glm::ivec2 picture(161, 119);

Dense project_images(Backend& backend, Processor& processor, std::span<const Image> images) {
    load_images(processor, images);
    processor.find_motion(Pass::commit);
    processor.project();
    return read_volume(backend, processor.volume());
}

/// Asks every camera about every voxel.
Dense consensus_without_culling(Backend& backend, const Processor& processor) {
    std::vector<View> views(processor.views().begin(), processor.views().end());
    std::vector<HostMotion> maps;
    maps.reserve(views.size());
    for (View& view : views) view.motion = maps.emplace_back(backend, view.motion).map();
    Dense volume(processor.volume().size);
    for_each_voxel(volume.size, [&](glm::ivec3 voxel) {
        Tally tally;
        for (const View& view : views) tally.ask(view, view.to_camera(glm::vec3(voxel) + 0.5F));
        volume.at(voxel) = tally.value(processor.settings().projection.min_cameras);
    });
    return volume;
}

std::size_t count_unequal(const Dense& a, const Dense& b) {
    std::size_t count = 0;
    for (std::size_t index = 0; index < a.values.size(); ++index) {
        if (!(std::abs(a.values[index] - b.values[index]) <= 1e-4F * b.values[index])) ++count;
    }
    return count;
}

std::vector<Calibration> assorted_lenses() {
    return {{.fov_deg = 50},
            {.fov_deg = 110, .skew = 3},
            {.fov_deg = 70, .distortion = {-0.3, 0.02, 0.004, -0.003}},  // folds inside the picture's corners
            {.fov_deg = 60, .distortion = {0.25, 0.1, 0, 0, 0.01, 0.05, 0.01, 0, 0.004, 0, -0.003, 0, 0.03, -0.02}},
            {.fov_deg = 170, .kind = LensKind::fisheye, .distortion = {0.02, -0.01, 0, 0}}};
}

/// Some stand inside the volume.
std::vector<Camera> random_cameras(int count, Random& random) {
    const std::vector<Calibration> lenses = assorted_lenses();
    std::vector<Camera> cameras;
    for (int index = 0; index < count; ++index) {
        const glm::dvec3 position = random.in_cube(index % 3 == 0 ? 12 : 60);
        const glm::dvec3 target = random.in_cube(15);
        cameras.push_back(camera_at(position, target, picture, lenses[static_cast<std::size_t>(random.below(5))]));
    }
    return cameras;
}

std::vector<Image> speckled_images(int cameras, int speckles, Random& random) {
    std::vector<Image> images;
    images.reserve(static_cast<std::size_t>(cameras));
    for (int camera = 0; camera < cameras; ++camera) images.push_back(speckled_image(picture, speckles, random));
    return images;
}

using Consensus = OnEachBackend;

TEST_P(Consensus, CullingLosesNoVoxelAndLeavesNoneBehind) {
    constexpr std::array<glm::ivec3, 4> grids{{{40, 40, 40}, {61, 35, 19}, {3, 70, 45}, {33, 9, 1}}};
    Random random(1);
    std::size_t lit = 0;
    std::size_t unequal = 0;
    for (std::size_t trial = 0; trial < 32; ++trial) {
        const int count = trial == 1 ? max_cameras : 2 + random.below(5);
        Settings settings = plain_settings(grids[trial % grids.size()]);
        settings.projection.min_cameras = 2 + random.below(3);
        Processor processor = make_processor(backend(), random_cameras(count, random), settings);
        for (const int speckles : {150, 12}) {
            const Dense found = project_images(backend(), processor, speckled_images(count, speckles, random));
            const Dense expected = consensus_without_culling(backend(), processor);
            lit += count_lit(expected);
            unequal += count_unequal(found, expected);
        }
    }
    ASSERT_GT(lit, 100'000U);
    // With other rounding than here, the edge of a footprint now and then falls into the next tile.
    EXPECT_LE(unequal, lit / 5000);
}

// Where a voxel is many tiles wide, rounding to tiles no longer hides a bound that is slightly too tight.
TEST_P(Consensus, CullingKeepsTheEdgesOfWideFootprints) {
    const glm::ivec2 size(1200, 900);
    Random random(5);
    std::size_t lit = 0;
    std::size_t unequal = 0;
    for (const Calibration& lens : {Calibration{.fov_deg = 8}, Calibration{.fov_deg = 8, .distortion = {9, 0, 0, 0}}}) {
        const std::array cameras{camera_at({3, -300, 2}, {0, 0, 0}, size, lens),
                                 camera_at({250, 90, 140}, {0, 0, 0}, size, lens)};
        Processor processor = make_processor(backend(), cameras, plain_settings({37, 30, 27}));
        for (std::size_t sparse = 0; sparse < 2; ++sparse) {
            std::vector<Image> images(2, Image(size, 50));
            images[sparse] = speckled_image(size, 60, random);
            const Dense found = project_images(backend(), processor, images);
            const Dense expected = consensus_without_culling(backend(), processor);
            lit += count_lit(expected);
            unequal += count_unequal(found, expected);
        }
    }
    ASSERT_GT(lit, 5000U);
    EXPECT_LE(unequal, lit / 500);
}

TEST_P(Consensus, NeedsAllOfTwoCamerasAndTheMinimumOfMore) {
    struct Vote {
        int seeing, agreeing, min_cameras;
        bool lights;
    };
    for (const Vote vote :
         {Vote{1, 1, 3, false}, Vote{2, 1, 3, false}, Vote{2, 2, 3, true}, Vote{3, 2, 3, false}, Vote{3, 2, 2, true},
          Vote{5, 2, 3, false}, Vote{5, 3, 3, true}, Vote{3, 3, 5, true}, Vote{5, 4, 5, false}}) {
        std::vector<Camera> cameras = ring_of_cameras(vote.seeing, 60, picture);
        std::vector<Image> images(cameras.size(), Image(picture));
        std::fill_n(images.begin(), vote.agreeing, Image(picture, 100));
        cameras.push_back(camera_at({0, 60, 0}, {0, 99, 0}, picture));  // looks away, so it has no say
        images.emplace_back(picture, 100);
        Settings settings = plain_settings({9, 9, 9});
        settings.projection.min_cameras = vote.min_cameras;
        Processor processor = make_processor(backend(), cameras, settings);

        // The geometric mean of one more than each camera's sum over a tile. Its logarithm is good to 6 %.
        const double per_pixel = (std::pow(1 + 16 * 100, static_cast<double>(vote.agreeing) / vote.seeing) - 1) / 16;
        const double expected = vote.lights ? per_pixel * std::pow(0.5 * vote.agreeing, 3) : 0;
        EXPECT_NEAR(project_images(backend(), processor, images).at({4, 4, 4}), expected,
                    (vote.agreeing == vote.seeing ? 1e-4 : 0.07) * expected)
            << vote.agreeing << " of " << vote.seeing << ", at least " << vote.min_cameras;
    }
}

TEST_P(Consensus, LightsOnlyTheVoxelsAroundAPoint) {
    const std::vector<Camera> cameras = ring_of_cameras(4, 50, {640, 480});
    Settings settings = plain_settings({30, 21, 17});
    settings.motion.threshold = 60;
    Processor processor = make_processor(backend(), cameras, settings);
    load_points(processor, cameras, std::array{settings.grid.to_world({20.5, 4.5, 11.5})});
    processor.compute(Pass::commit, 0);
    const Dense volume = read_volume(backend(), processor.volume());
    EXPECT_GT(volume.at({20, 4, 11}), 0);
    for_each_voxel(volume.size, [&](glm::ivec3 voxel) {
        ASSERT_TRUE(volume.at(voxel) == 0 || sum_abs(voxel - glm::ivec3(20, 4, 11)) <= 4);
    });
}

VS_ON_EACH_BACKEND(Consensus);

Settings ray_settings(glm::ivec3 size, double attenuation) {
    Settings settings = plain_settings(size);
    settings.projection = {.mode = ProjectionMode::rays, .attenuation = attenuation};
    return settings;
}

/// Intersects each changed pixel's ray with each voxel's box.
Dense rays_by_intersection(std::span<const Camera> cameras, std::span<const Image> images, const Settings& settings) {
    Dense volume(settings.grid.size);
    const auto cast = [&](glm::dvec3 eye, glm::dvec3 ray, int motion) {
        for_each_voxel(volume.size, [&](glm::ivec3 voxel) {
            double enter = 0;
            double leave = 1e30;
            for (int axis = 0; axis < 3 && enter < leave; ++axis) {
                const double first = (voxel[axis] - eye[axis]) / ray[axis];
                const double second = first + 1 / ray[axis];
                enter = std::max(enter, std::min(first, second));
                leave = std::min(leave, std::max(first, second));
            }
            if (enter >= leave) return;
            const double metres = enter * settings.grid.voxel;
            volume.at(voxel) += static_cast<float>(motion / (1 + settings.projection.attenuation * metres));
        });
    };
    for (std::size_t camera = 0; camera < cameras.size(); ++camera) {
        for (int y = 0; y < images[camera].size.y; ++y) {
            for (int x = 0; x < images[camera].size.x; ++x) {
                const int motion = images[camera].at(x, y);
                const auto ray = motion != 0 ? cameras[camera].ray(glm::vec2(x, y)) : std::nullopt;
                if (ray) cast(settings.grid.to_grid(cameras[camera].pose.position), *ray, motion);
            }
        }
    }
    return volume;
}

using Rays = OnEachBackend;

TEST_P(Rays, WeakenByTheDistanceAtWhichTheyEnterAVoxel) {
    Settings settings = ray_settings({5, 21, 3}, 0.25);
    settings.grid.voxel = 2;
    Processor processor = make_processor(backend(), std::array{camera_at({0, -31, 0}, {0, 0, 0}, picture)}, settings);
    Image image(picture);
    image.at(80, 59) = 120;
    const Dense volume = project_images(backend(), processor, std::array{image});
    EXPECT_EQ(count_lit(volume), 21U);
    for (int y = 0; y < 21; ++y) EXPECT_NEAR(volume.at({2, y, 1}), 120 / (1 + 0.25 * (10 + 2 * y)), 1e-4);
}

TEST_P(Rays, AddToEveryVoxelTheyCrossAndNoOther) {
    Random random(2);
    for (const double attenuation : {0.0, 0.1}) {
        const std::vector<Camera> cameras = random_cameras(6, random);
        const Settings settings = ray_settings({27, 18, 25}, attenuation);
        Processor processor = make_processor(backend(), cameras, settings);
        project_images(backend(), processor, speckled_images(6, 100, random));
        const std::vector<Image> images = speckled_images(6, 100, random);
        const Dense expected = rays_by_intersection(cameras, images, settings);
        ASSERT_GT(count_lit(expected), 1000U);
        EXPECT_LT(relative_l1(project_images(backend(), processor, images).values, expected.values), 1e-3);
    }
}

TEST_P(Rays, AddUpWhereEveryPixelChanges) {
    Random random(3);
    const glm::ivec2 size(150, 101);
    const std::array cameras{camera_at({3, -19, 4}, {0, 1, 0}, size), camera_at({0.3, 1.2, -0.9}, {5, 4, 3}, size),
                             camera_at({-0.2, 0.1, 14}, {0.3, 0.2, 0}, size, {.fov_deg = 90, .skew = 9})};
    const std::vector<Image> images{noise_image(size, 0, 255, random), noise_image(size, 0, 255, random),
                                    noise_image(size, 0, 255, random)};
    const Settings settings = ray_settings({11, 9, 6}, 0);
    Processor processor = make_processor(backend(), cameras, settings);
    const Dense expected = rays_by_intersection(cameras, images, settings);
    EXPECT_LT(relative_l1(project_images(backend(), processor, images).values, expected.values), 1e-4);
}

VS_ON_EACH_BACKEND(Rays);

TEST(CudaAgainstCpu, ProjectionsAgree) {
    const auto cuda = backend_named("cuda");
    if (!cuda) return;
    const auto cpu = cpu::make_backend();
    Random random(4);
    const glm::ivec3 size(75, 50, 43);
    for (const Settings& settings : {plain_settings(size), ray_settings(size, 0), ray_settings(size, 0.05)}) {
        const std::vector<Camera> cameras = random_cameras(9, random);
        Processor on_cuda = make_processor(*cuda, cameras, settings);
        Processor on_cpu = make_processor(*cpu, cameras, settings);
        for (const int speckles : {20'000, 300}) {
            const std::vector<Image> images = speckled_images(9, speckles, random);
            const Dense expected = project_images(*cpu, on_cpu, images);
            ASSERT_GT(count_lit(expected), 1000U);
            EXPECT_LT(relative_l1(project_images(*cuda, on_cuda, images).values, expected.values), 5e-4);
        }
    }
}

}  // namespace
}  // namespace vs::test
