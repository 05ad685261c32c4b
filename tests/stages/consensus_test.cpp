#include <algorithm>
#include <deque>

#include "core/settings.hpp"
#include "core/stages/consensus.hpp"
#include "tests/stages/projection.hpp"

namespace vs::test {
namespace {

using namespace projection;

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

using Consensus = OnEachBackend;

TEST_P(Consensus, CullingLosesNoVoxelAndLeavesNoneBehind) {
    constexpr std::array<glm::ivec3, 4> grids{{{40, 40, 40}, {61, 35, 19}, {3, 70, 45}, {33, 9, 1}}};
    Random random(1);
    std::size_t lit = 0;
    std::size_t unequal = 0;
    for (std::size_t trial = 0; trial < 32; ++trial) {
        const int count = trial == 1 ? few_cameras : 2 + random.below(5);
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

TEST_P(Consensus, CullingLosesNoVoxelOfManyCameras) {
    Random random(300);
    for (const int count : {few_cameras + 1, 70, max_cameras}) {
        Settings settings = plain_settings({33, 20, 17});
        if (count > few_cameras + 1) settings.projection.min_cameras = count / 10;
        Processor processor = make_processor(backend(), random_cameras(count, random), settings);
        for (const int speckles : {200, 60}) {
            const Dense found = project_images(backend(), processor, speckled_images(count, speckles, random));
            const Dense expected = consensus_without_culling(backend(), processor);
            ASSERT_GT(count_lit(expected), 300U) << count;
            EXPECT_LE(count_unequal(found, expected), 1 + count_lit(expected) / 200) << count;
        }
    }
}

TEST_P(Consensus, TheStrongestMotionInEveryCameraDoesNotOverflow) {
    const auto middle_with = [&](int count) {
        Processor processor = make_processor(backend(), ring_of_cameras(count, 60, picture), plain_settings({8, 8, 8}));
        const std::vector<Image> white(static_cast<std::size_t>(count), Image(picture, 255));
        return project_images(backend(), processor, white).at({4, 4, 4});
    };
    ASSERT_GT(middle_with(2), 100);
    EXPECT_NEAR(middle_with(max_cameras) / middle_with(2), 64 * 64 * 64, 64 * 64);
}

TEST_P(Consensus, CullingLosesNoVoxelBehindAFisheye) {
    Random random(6);
    std::size_t lit = 0;
    std::size_t unequal = 0;
    for (const int count : {2, 2, 3, 3, 4, 4, 5, 6, 16}) {
        Processor processor =
            make_processor(backend(), random_wide_cameras(count, random), plain_settings({61, 43, 35}));
        for (const int speckles : {200, 20}) {
            const Dense found = project_images(backend(), processor, speckled_images(count, speckles, random));
            const Dense expected = consensus_without_culling(backend(), processor);
            lit += count_lit(expected);
            unequal += count_unequal(found, expected);
        }
    }
    ASSERT_GT(lit, 50'000U);
    EXPECT_LE(unequal, lit / 2000);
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
    for (const Vote vote : {Vote{1, 1, 3, false}, Vote{2, 1, 3, false}, Vote{2, 2, 3, true}, Vote{3, 2, 3, false},
                            Vote{3, 2, 2, true}, Vote{5, 2, 3, false}, Vote{5, 3, 3, true}, Vote{3, 3, 5, true},
                            Vote{5, 4, 5, false}, Vote{11, 3, -1, true}, Vote{12, 3, -1, false}, Vote{13, 4, -1, true},
                            Vote{13, 3, 3, true}, Vote{40, 12, -1, false}, Vote{40, 13, -1, true}}) {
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

TEST_P(Consensus, OverGroundEqualsAskingEachVoxelAndWithoutGroundThePlainOne) {
    constexpr glm::ivec2 size(96, 64);
    Random random(3);
    const std::vector<Camera> cameras = ring_of_cameras(5, 60, size);
    Processor processor = make_processor(backend(), cameras, plain_settings({37, 30, 21}));
    Evidence evidence{.pictures = std::vector<Evidence::Picture>(cameras.size())};
    const auto project = [&] {
        std::vector<Image> images;
        images.reserve(cameras.size());
        for (std::size_t camera = 0; camera < cameras.size(); ++camera)
            images.push_back(speckled_image(size, 30, random));
        load_images(processor, images, evidence);
        processor.compute(Pass::commit, 1);
        return read_volume(backend(), processor.volume());
    };
    const Dense plain = project();
    const VolumeStore other(backend(), plain.size);
    backend().consensus().project_over_ground(processor.views(), 3, other.volume());
    EXPECT_LT(relative_l1(read_volume(backend(), other.volume()).values, plain.values), 1e-3);

    // A wall 55 m away fills the lower half of three pictures.
    std::vector<float> nearness(std::size_t{96} * 64, NAN);
    std::fill(nearness.begin() + std::ssize(nearness) / 2, nearness.end(), 1 / 55.0F);
    Buffer store;
    const float* sent = send_to<float>(backend(), nearness, store);
    for (const std::size_t camera : {0, 2, 3}) evidence.pictures[camera].ground = {nearness.data(), sent, size};
    const Dense found = project();
    std::deque<HostMotion> motions;
    std::vector<View> views(processor.views().begin(), processor.views().end());
    for (View& view : views) view.motion = motions.emplace_back(backend(), view.motion).map();
    Dense expected(found.size);
    for_each_voxel(found.size,
                   [&](glm::ivec3 voxel) { expected.at(voxel) = value_over_ground(views.data(), 5, 3, voxel); });
    EXPECT_GT(count_lit(expected), 100U);
    EXPECT_LT(relative_l1(found.values, expected.values), 1e-3);
}

VS_ON_EACH_BACKEND(Consensus);

}  // namespace
}  // namespace vs::test
