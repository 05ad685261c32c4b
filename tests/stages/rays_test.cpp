#include "core/stages/rays.hpp"

#include <algorithm>

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "core/settings.hpp"
#include "cpu/backend.hpp"
#include "cuda/rays_patch.hpp"
#include "tests/stages/projection.hpp"
#include "tests/support/property.hpp"

namespace vs::test {
namespace {

using namespace projection;

struct Step {
    glm::ivec3 voxel;
    float distance;
};

std::vector<Step> walk(glm::vec3 origin, glm::vec3 direction, glm::ivec3 size) {
    std::vector<Step> steps;
    walk_ray(origin, direction, size, [&](glm::ivec3 voxel, float distance) { steps.push_back({voxel, distance}); });
    return steps;
}

/// Where a ray enters (x) and leaves (y) a box. It misses unless x < y.
glm::dvec2 span_in_box(glm::dvec3 origin, glm::dvec3 direction, glm::dvec3 low, glm::dvec3 high) {
    glm::dvec2 span(0, 1e30);
    for (int axis = 0; axis < 3; ++axis) {
        const double first = (low[axis] - origin[axis]) / direction[axis];
        const double second = (high[axis] - origin[axis]) / direction[axis];
        span = {std::max(span.x, std::min(first, second)), std::min(span.y, std::max(first, second))};
    }
    return span;
}

/// The steps go from neighbour to neighbour, each at the distance where the ray enters its voxel, and leave out
/// no part of the ray within the grid.
void check_walk(glm::vec3 origin, glm::vec3 target, glm::ivec3 size) {
    constexpr double slack = 2e-3;
    const glm::vec3 direction = glm::normalize(target - origin);
    const glm::dvec2 whole = span_in_box(origin, direction, {0, 0, 0}, size);
    const std::vector<Step> steps = walk(origin, direction, size);
    double reached = whole.x;
    for (std::size_t index = 0; index < steps.size(); ++index) {
        const glm::ivec3 voxel = steps[index].voxel;
        RC_ASSERT(Volume{size}.contains(voxel));
        if (index > 0) RC_ASSERT(sum_abs(voxel - steps[index - 1].voxel) == 1);
        const glm::dvec2 span = span_in_box(origin, direction, voxel, voxel + 1);
        RC_ASSERT(std::abs(span.x - reached) < slack && std::abs(span.x - steps[index].distance) < slack);
        reached = span.y;
    }
    RC_ASSERT(std::abs(reached - whole.y) < slack);
}

glm::ivec3 any_size() {
    return {any_int(1, 30), any_int(1, 30), any_int(1, 30)};
}

glm::vec3 any_inside(glm::ivec3 size) {
    return (any_in_cube(0.49) + 0.5) * glm::dvec3(size);
}

TEST(WalkRay, EntersByEachOfTheSixFaces) {
    for (int face = 0; face < 6; ++face) {
        for_all([face] {
            const glm::ivec3 size = any_size();
            const int axis = face / 2;
            glm::vec3 origin = any_inside(size);
            const double away = any_between(0.1, 50);
            origin[axis] = static_cast<float>(face % 2 == 0 ? -away : size[axis] + away);
            check_walk(origin, any_inside(size), size);
        });
    }
}

TEST(WalkRay, StartsInside) {
    for_all([] {
        const glm::ivec3 size = any_size();
        const glm::vec3 origin = any_inside(size);
        check_walk(origin, origin + glm::vec3(any_in_cube(9)), size);
    });
}

TEST(WalkRay, RunsAlongAnAxisEitherWay) {
    const glm::ivec3 size(5, 7, 9);
    for (int face = 0; face < 6; ++face) {
        const int axis = face / 2;
        const bool rising = face % 2 == 0;
        glm::vec3 origin(2, 2.5F, 3);  // on the faces between voxels, in two axes
        glm::vec3 direction(0);
        origin[axis] = static_cast<float>(rising ? -4 : size[axis] + 4);
        direction[axis] = rising ? 1 : -1;
        const std::vector<Step> steps = walk(origin, direction, size);
        ASSERT_EQ(std::ssize(steps), size[axis]);
        for (int index = 0; const Step& step : steps) {
            glm::ivec3 expected(2, 2, 3);
            expected[axis] = rising ? index : size[axis] - 1 - index;
            EXPECT_TRUE(step.voxel == expected);
            EXPECT_EQ(step.distance, static_cast<float>(4 + index++));
        }
    }
}

TEST(WalkRay, VisitsNothingWhenItMissesOrHasNoDirection) {
    const glm::ivec3 size(4);
    EXPECT_TRUE(walk({-1, 2, 2}, {-1, 0, 0}, size).empty());
    EXPECT_TRUE(walk({-1, 4, 2}, {1, 0, 0}, size).empty());
    EXPECT_TRUE(walk({-9, 2, 2}, {0.6F, 0.8F, 0}, size).empty());
    EXPECT_TRUE(walk({2, 2, 2}, {0, 0, 0}, size).empty());
    EXPECT_TRUE(walk({2, 2, 2}, glm::vec3(NAN), size).empty());
}

TEST(WalkRay, NeitherStopsNorDriftsOverThousandsOfVoxels) {
    const glm::ivec3 size(max_grid_side);
    EXPECT_EQ(walk({0.2F, 0.5F, 0.7F}, glm::normalize(glm::vec3(1)), size).size(), 3U * 2047U + 1U);
    for_all([&] { check_walk(glm::vec3(any_in_cube(50)), any_inside(size), size); });
}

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

TEST_P(Rays, ReachBehindAFisheye) {
    Random random(6);
    const std::vector<Camera> cameras = random_wide_cameras(9, random);
    const Settings settings = ray_settings({27, 18, 25}, 0);
    Processor processor = make_processor(backend(), cameras, settings);
    const std::vector<Image> images = speckled_images(9, 150, random);
    const Dense expected = rays_by_intersection(cameras, images, settings);
    ASSERT_GT(count_lit(expected), 1000U);
    EXPECT_LT(relative_l1(project_images(backend(), processor, images).values, expected.values), 1e-3);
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

/// One camera's rays, and how many of its pixels went which way.
struct Cast {
    Dense volume;
    int swept = 0, walked = 0;

    void walk(const View& view, glm::ivec2 corner, glm::ivec2 size, float attenuation) {
        const glm::ivec2 end = glm::min(corner + size, view.motion.size);
        for (int y = corner.y; y < end.y; ++y) {
            for (int x = corner.x; x < end.x; ++x, ++walked) {
                cast_pixel(view, x, y, volume.size, attenuation,
                           [&](glm::ivec3 voxel, float amount) { volume.at(voxel) += amount; });
            }
        }
    }

    /// As a block of the CUDA backend does.
    template <class Sums>
    void add_patch(const View& view, glm::ivec2 corner, float attenuation) {
        Sums sums;
        for (int row = 0; row < patch_rows; ++row) sums.fill_row(view.motion, corner, row);
        for (int part = 0; part < cuda::part_count<Sums>; ++part) {
            const glm::ivec2 pixel = corner + cuda::corner_of_part<Sums>(part);
            Beam beam;
            const BeamPlan plan = cuda::plan_part<Sums>(view, pixel, volume.size, attenuation, beam);
            if (plan == BeamPlan::walk) walk(view, pixel, glm::ivec2(cuda::part_px), attenuation);
            if (plan != BeamPlan::sweep) continue;
            swept += beam.size.x * beam.size.y;
            const Sweep sweep(beam, view.eye, {{0, 0, 0}, volume.size});
            for (int slab = 0; slab < sweep.slab_count(); ++slab) {
                const VoxelBox box = sweep.slab(slab);
                for (int index = 0; index < box.count(); ++index) {
                    const glm::ivec3 voxel = cuda::voxel_of_slab(box, index);
                    volume.at(voxel) += cuda::gather_rays(sums, beam, view.eye, voxel, attenuation);
                }
            }
        }
    }

    template <class Sums>
    void add_patches(const View& view, float attenuation) {
        for (int y = 0; y < view.motion.size.y; y += patch_rows) {
            for (int x = 0; x < view.motion.size.x; x += Sums::width) add_patch<Sums>(view, {x, y}, attenuation);
        }
    }
};

/// Holds `backend`, and the CUDA backend's steps run on the host, to walking every ray. Returns the share of the
/// moving parts that the latter swept as beams.
double expect_as_walked(Backend& backend, const Camera& camera, const Image& image, glm::ivec3 size, float attenuation,
                        double most_error) {
    const Settings settings = ray_settings(size, attenuation);
    const auto host = cpu::make_backend();
    Processor on_host = make_processor(*host, std::array{camera}, settings);
    project_images(*host, on_host, std::array{image});
    const View view = on_host.views()[0];
    Cast expected{Dense(size)};
    expected.walk(view, {0, 0}, image.size, attenuation);
    EXPECT_GT(count_lit(expected.volume), 0U);

    Cast found{Dense(size)};
    if (attenuation == 0) found.add_patches<cuda::PlainSums>(view, 0);
    if (attenuation != 0) found.add_patches<cuda::AttenuatedSums>(view, attenuation);
    EXPECT_LT(relative_l1(found.volume.values, expected.volume.values), most_error);

    Processor processor = make_processor(backend, std::array{camera}, settings);
    EXPECT_LT(relative_l1(project_images(backend, processor, std::array{image}).values, expected.volume.values),
              most_error);
    return static_cast<double>(found.swept) / (found.swept + found.walked);
}

using Beams = OnEachBackend;

TEST_P(Beams, HoldThePixelsWhoseRaysCrossAVoxel) {
    Random random(1);
    const glm::ivec2 size(97, 62);
    const glm::ivec3 grid(30, 22, 26);
    double swept = 0;
    for (int trial = 0; trial < 24; ++trial) {
        SCOPED_TRACE(trial);
        const glm::dvec3 position = random.in_cube(trial % 2 == 0 ? 10 : 50);
        Aim aim = aim_of(rotation_towards(random.in_cube(5) - position));
        aim.roll = trial % 3 == 0 ? 0 : random.between(-180, 180);
        const Camera camera{{position, rotation_of(aim)}, make_lens({.fov_deg = 20.0 + 5 * trial, .skew = 5}, size)};
        swept += expect_as_walked(backend(), camera, noise_image(size, 0, 255, random), grid, 0, 1e-4);
        expect_as_walked(backend(), camera, speckled_image(size, 300, random), grid, 0, 1e-3);
    }
    EXPECT_GT(swept / 24, 0.5);
}

TEST_P(Beams, HoldForACameraOnAFaceOfAVoxelThatLooksAlongAnAxis) {
    Random random(2);
    const glm::ivec2 size(96, 62);
    for (const glm::dvec3 position :
         {glm::dvec3(0, 0.37, 0.213), glm::dvec3(0.43, -3, 2.171), glm::dvec3(0.3, -40, 0)}) {
        SCOPED_TRACE(position.y);
        const Image image = noise_image(size, 0, 255, random);
        const Camera wide{{position, rotation_of({})}, make_lens({}, size)};
        EXPECT_GT(expect_as_walked(backend(), wide, image, {30, 22, 26}, 0, 1e-4), 0.5);
        const Camera narrow{wide.pose, make_lens({.fov_deg = 5}, size)};
        EXPECT_GT(expect_as_walked(backend(), narrow, image, {30, 22, 26}, 0.5F, 1e-4), 0.5);
    }
}

TEST_P(Beams, FollowDistortedLensesAndWeakenWithDistance) {
    Random random(500);
    const glm::ivec2 size(1282, 722);
    const std::array<Calibration, 3> lenses{{{.fov_deg = 57, .distortion = {-0.1, 0, 0, 0}},
                                             {.fov_deg = 40, .distortion = {0.1, -0.05, 0.002, -0.001}},
                                             {.fov_deg = 50, .kind = LensKind::fisheye}}};
    for (int trial = 0; trial < 12; ++trial) {
        SCOPED_TRACE(trial);
        const glm::dvec3 position = random.in_cube(trial % 2 == 0 ? 15 : 40);
        Aim aim = aim_of(rotation_towards(random.in_cube(5) - position));
        aim.roll = random.between(-180, 180);
        Image image(size);
        const Image blot = noise_image({45, 38}, 0, 255, random);
        for (int count = 0; count < 12; ++count) {
            const glm::dvec2 share = count == 0 ? glm::dvec2(1) : glm::dvec2(random.in_cube(0.5) + 0.5);
            const glm::ivec2 corner = share * glm::dvec2(size - blot.size);
            for (int y = 0; y < blot.size.y; ++y) {
                for (int x = 0; x < blot.size.x; ++x) image.at(corner.x + x, corner.y + y) = blot.at(x, y);
            }
        }
        const Camera camera{{position, rotation_of(aim)}, make_lens(lenses[trial % 3], size)};
        const float attenuation = std::array{0.0F, 0.02F, 0.6F, 1e6F}[trial / 3];
        EXPECT_GT(expect_as_walked(backend(), camera, image, {41, 36, 45}, attenuation, 3e-4), 0.5);
    }
}

TEST_P(Beams, WidenToDozensOfVoxels) {
    Random random(501);
    const glm::ivec2 size(32, 32);
    const Camera camera = camera_at({1.3, -60.1, 0.7}, {0, 0, 0}, size, {.fov_deg = 11});
    EXPECT_EQ(expect_as_walked(backend(), camera, noise_image(size, 1, 255, random), {30, 125, 30}, 0, 1e-4), 1);
}

VS_ON_EACH_BACKEND(Beams);

}  // namespace
}  // namespace vs::test
