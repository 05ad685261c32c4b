// The CUDA backend's way to sum rays, run on the host so that it is tested without a GPU too.
#include "cuda/outline.hpp"

#include "core/settings.hpp"
#include "cpu/backend.hpp"
#include "tests/support/scenes/scenes.hpp"

namespace vs::test {
namespace {

Dense gather_on_host(const View& view, const Image& image, glm::ivec3 size) {
    const int pitch = view.motion.pixel_pitch();
    std::vector<std::uint32_t> sums(Grid{.size = {pitch, view.motion.tile_count.y, tile_side}}.voxel_count());
    const cuda::RowSums rows{sums.data(), pitch};
    for (int y = 0; y < image.size.y; ++y) {
        for (int x = 0; x < image.size.x; ++x) {
            rows.at(x + 1, y) = rows.at(x, y) + static_cast<std::uint32_t>(image.at(x, y));
        }
    }
    Dense volume(size);
    for_each_voxel(size, [&](glm::ivec3 voxel) {
        if (!cuda::rays_may_reach(view, voxel / brick_side * brick_side, brick_side)) return;
        volume.at(voxel) = cuda::gather_rays(view, rows, voxel);
    });
    return volume;
}

double error_against_walking(const Camera& camera, const Image& image) {
    const auto backend = cpu::make_backend();
    Settings settings = plain_settings({30, 22, 26});
    settings.projection.mode = ProjectionMode::rays;
    Processor processor = make_processor(*backend, std::array{camera}, settings);
    load_images(processor, std::array{image});
    processor.find_motion(Pass::commit);
    processor.project();
    const Dense walked = read_volume(*backend, processor.volume());
    EXPECT_GT(count_lit(walked), 0U);
    return relative_l1(gather_on_host(processor.views()[0], image, walked.size).values, walked.values);
}

TEST(Outline, HoldsThePixelsWhoseRaysCrossTheVoxel) {
    Random random(1);
    const glm::ivec2 size(97, 62);
    for (int trial = 0; trial < 24; ++trial) {
        const glm::dvec3 position = random.in_cube(trial % 2 == 0 ? 10 : 50);
        Aim aim = aim_of(rotation_towards(random.in_cube(5) - position));
        aim.roll = trial % 3 == 0 ? 0 : random.between(-180, 180);
        const Camera camera{{position, rotation_of(aim)}, make_lens({.fov_deg = 20.0 + 5 * trial, .skew = 5}, size)};
        EXPECT_LT(error_against_walking(camera, noise_image(size, 0, 255, random)), 1e-4) << "trial " << trial;
        EXPECT_LT(error_against_walking(camera, speckled_image(size, 300, random)), 1e-3) << "trial " << trial;
    }
}

TEST(Outline, HoldsForACameraOnAFaceOfAVoxelThatLooksAlongAnAxis) {
    Random random(2);
    const glm::ivec2 size(96, 62);
    for (const glm::dvec3 position :
         {glm::dvec3(0, 0.37, 0.213), glm::dvec3(0.43, -3, 2.171), glm::dvec3(0.3, -40, 0)}) {
        const Camera camera{{position, rotation_of({})}, make_lens({}, size)};
        EXPECT_LT(error_against_walking(camera, noise_image(size, 0, 255, random)), 1e-4) << "at y = " << position.y;
    }
}

}  // namespace
}  // namespace vs::test
