#include "core/stages/peaks.hpp"

#include <algorithm>

#include <glm/geometric.hpp>

#include "tests/support/scenes/scenes.hpp"
#include "track/free_spots.hpp"
#include "track/glimpses.hpp"
#include "track/voxels.hpp"

namespace vs::test {
namespace {

/// In z, y, x order.
std::vector<Peak> peaks_on(Backend& backend, const Dense& volume, float floor = 0) {
    const PlacedVolume placed(backend, volume);
    backend.peaks().start(placed.volume(), floor, volume.values.size());
    const auto [found, count] = backend.peaks().finish();
    EXPECT_EQ(found.size(), count);
    std::vector<Peak> peaks(found.begin(), found.end());
    std::sort(peaks.begin(), peaks.end(), [&](const Peak& a, const Peak& b) {
        return bench::dense_index(volume.size, a.at) < bench::dense_index(volume.size, b.at);
    });
    return peaks;
}

using Peaks = OnEachBackend;

TEST_P(Peaks, MaximaAreTheVoxelsAboveTheFloorThatNoNeighbourBeats) {
    Random random(5);
    const Dense volume = random_volume({21, 17, 26}, 2, random);
    constexpr float floor = 300;
    std::vector<glm::ivec3> expected;
    for_each_voxel(volume.size, [&](glm::ivec3 voxel) {
        bool best = volume.at(voxel) > floor;
        for_each_voxel({3, 3, 3}, [&](glm::ivec3 step) {
            const glm::ivec3 other = voxel + step - 1;
            if (bench::within(volume.size, other) && volume.at(other) > volume.at(voxel)) best = false;
        });
        if (best) expected.push_back(voxel);
    });
    const std::vector<Peak> peaks = peaks_on(backend(), volume, floor);
    ASSERT_EQ(peaks.size(), expected.size());
    ASSERT_GT(peaks.size(), 100U);
    for (std::size_t index = 0; index < peaks.size(); ++index) {
        EXPECT_TRUE(glm::ivec3(peaks[index].at) == expected[index]);
        EXPECT_EQ(peaks[index].value, volume.at(expected[index]));
    }
}

TEST_P(Peaks, CornersCanBeMaxima) {
    Dense volume({9, 16, 3});
    volume.at({0, 0, 0}) = 2;
    volume.at({1, 0, 0}) = 1;
    volume.at({8, 15, 2}) = 5;
    const std::vector<Peak> peaks = peaks_on(backend(), volume);
    ASSERT_EQ(peaks.size(), 2U);
    EXPECT_TRUE(peaks[0].at == glm::vec3(0.5F));
    EXPECT_TRUE(peaks[1].at == glm::vec3(8.5F, 15.5F, 2.5F));
}

TEST_P(Peaks, APlateauAcrossBricksIsOneMaximum) {
    Dense volume({16, 16, 16});
    for_each_voxel({3, 4, 2}, [&](glm::ivec3 offset) { volume.at(offset + 7) = 6; });
    EXPECT_EQ(peaks_on(backend(), volume).size(), 1U);
}

TEST_P(Peaks, AMaximumStaysInsideItsOwnVoxel) {
    Dense volume({8, 8, 8});
    volume.at({3, 3, 3}) = volume.at({4, 3, 3}) = volume.at({3, 4, 3}) = 6;
    const std::vector<Peak> peaks = peaks_on(backend(), volume);
    ASSERT_EQ(peaks.size(), 1U);
    EXPECT_TRUE(glm::ivec3(peaks[0].at) == glm::ivec3(3));
}

TEST_P(Peaks, AMaximumLiesAtTheTopOfItsParaboloid) {
    const glm::vec3 top(7.8F, 8.15F, 4.6F);
    Dense volume({16, 13, 10});
    for_each_voxel(volume.size, [&](glm::ivec3 voxel) {
        const glm::vec3 offset = glm::vec3(voxel) + 0.5F - top;
        volume.at(voxel) = std::max(20 - inner(offset, offset), 0.0F);
    });
    const std::vector<Peak> peaks = peaks_on(backend(), volume);
    ASSERT_EQ(peaks.size(), 1U);
    EXPECT_LT(sum_abs(peaks[0].at - top), 1e-4);
}

TEST_P(Peaks, OfTooManyMaximaEachBricksStrongestAreKept) {
    Dense volume({80, 80, 40});
    int count = 0;
    for_each_voxel({40, 40, 20}, [&](glm::ivec3 voxel) { volume.at(2 * voxel) = static_cast<float>(++count); });
    const PlacedVolume placed(backend(), volume);
    PeakFinder finder;
    const std::span<const Peak> peaks = finder.find(backend(), placed.volume());
    ASSERT_EQ(peaks.size(), PeakFinder::max_peaks);
    EXPECT_TRUE(std::ranges::is_sorted(peaks, std::greater(), &Peak::value));
    for_each_voxel(placed.volume().bricks, [&](glm::ivec3 brick) {
        ASSERT_EQ(std::ranges::count(peaks, volume.at(brick * brick_side + 6), &Peak::value), 1);
    });
}

TEST_P(Peaks, WithMoreBricksThanRoomTheStrongestOfTheirBestAreKept) {
    Random random(8);
    Dense volume({160, 160, 120});
    std::vector<float> bests;
    for_each_voxel(bricks_for(volume.size), [&](glm::ivec3 brick) {
        const float first = volume.at(brick * brick_side + 1) = static_cast<float>(random.between(1, 100));
        const float second = volume.at(brick * brick_side + 5) = static_cast<float>(random.between(1, 100));
        bests.push_back(std::max(first, second));
    });
    std::sort(bests.begin(), bests.end(), std::greater());
    bests.resize(PeakFinder::max_peaks);
    const PlacedVolume placed(backend(), volume);
    PeakFinder finder;
    EXPECT_TRUE(std::ranges::equal(finder.find(backend(), placed.volume()), bests, {}, &Peak::value));
}

TEST_P(Peaks, ASmallThingIsKeptBesideALargeBrightOneWithAnyNumberOfMaxima) {
    Dense volume({128, 128, 64});
    for_each_voxel({64, 64, 28}, [&](glm::ivec3 voxel) { volume.at(2 * voxel) = 1000 + static_cast<float>(voxel.x); });
    volume.at({60, 60, 60}) = 1;
    const PlacedVolume placed(backend(), volume);
    PeakFinder finder;
    const std::span<const Peak> peaks = finder.find(backend(), placed.volume());
    ASSERT_EQ(peaks.size(), PeakFinder::max_peaks);
    EXPECT_EQ(peaks.back().value, 1);
    EXPECT_EQ(finder.left_out(), 64 * 64 * 28 + 1 - PeakFinder::max_peaks);
}

VS_ON_EACH_BACKEND(Peaks);

/// From `eye` towards `point`, but turned by `share` of the tolerance.
Glimpse glimpse_past(glm::dvec3 eye, glm::dvec3 point, double share, Random& random) {
    const double tolerance = random.between(1e-3, 3e-2);
    const glm::dvec3 straight = glm::normalize(point - eye);
    const glm::dvec3 aside = glm::normalize(glm::cross(straight, random.in_cube(1)));
    return {eye, glm::normalize(straight + share * tolerance * aside), static_cast<float>(tolerance)};
}

TEST(Screen, RaysThatPassOnePointMayMeetAndMostOthersMayNot) {
    Random random(3);
    int strangers_met = 0;
    constexpr int trials = 20'000;
    for (int trial = 0; trial < trials; ++trial) {
        const glm::dvec3 point = random.in_cube(300);
        const glm::dvec3 eye = random.in_cube(300);
        const glm::dvec3 other_eye = eye + random.in_cube(trial % 4 == 0 ? 1 : 300);
        const Glimpse first = glimpse_past(eye, point, 0.99, random);
        ASSERT_TRUE(may_meet(first, glimpse_past(other_eye, point, 0.99, random))) << trial;
        strangers_met += may_meet(first, glimpse_past(other_eye, point, 30, random)) ? 1 : 0;
    }
    EXPECT_LT(strangers_met, trials / 5);
}

TEST(Screen, KeepsWhatEnoughRaysAgreeOnAndFewOthers) {
    Random random(4);
    int ghosts_kept = 0;
    constexpr int trials = 5000;
    for (int trial = 0; trial < trials; ++trial) {
        const glm::dvec3 point = random.in_cube(300);
        const int agreeing = 3 + trial % 4;
        std::vector<Glimpse> glimpses(3 + static_cast<std::size_t>(agreeing));
        for (std::size_t ray = 0; ray < glimpses.size(); ++ray)
            glimpses[ray] = glimpse_past(random.in_cube(300), point, ray < 3 ? 30 : 0.99, random);
        ASSERT_TRUE(may_agree(glimpses, agreeing)) << trial;
        ghosts_kept += may_agree(std::span(glimpses).first(4), 3) ? 1 : 0;
    }
    EXPECT_LT(ghosts_kept, trials / 20);
}

TEST(Screen, NoFreeSpotIsMissedAndMostEmptyFootprintsAreTold) {
    Random random(6);
    for (const glm::ivec2 size : {glm::ivec2(37, 23), {640, 480}, {7680, 4320}, {300, 16384}}) {
        const View view{.motion = {size, {divide_up(size.x, tile_side), divide_up(size.y, tile_side)}}};
        const auto any_pixel = [&] {
            return glm::vec2(random.between(-0.5, size.x - 0.5), random.between(-0.5, size.y - 0.5));
        };
        Shot shot;
        for (int index = 0; index < 2 + size.x * size.y / 100'000; ++index) {
            const auto radius_px = static_cast<float>(random.between(0, 12));
            shot.spots.push_back({.seen = {.pixel = any_pixel(), .radius_px = radius_px, .contrast = 1},
                                  .owner = index % 3 == 2 ? 1U : 0U});
        }
        shot.grid.build(shot.spots.size(), [&](std::size_t index) { return shot.spots[index].seen.pixel; });
        FreeSpots spots;
        spots.mark(view.motion, &shot);
        int found = 0;
        int in_vain = 0;
        constexpr int trials = 20'000;
        for (int trial = 0; trial < trials; ++trial) {
            const Footprint footprint{any_pixel(), glm::vec2(std::exp2(random.between(-1, trial % 50 == 0 ? 11 : 5)))};
            const bool may_be = spots.may_be_under(view.motion.tiles_around(footprint.centre, footprint.reach));
            const bool is_there = spot_under(view, footprint, shot) != nullptr;
            ASSERT_TRUE(may_be || !is_there) << size.x << " " << trial;
            found += is_there ? 1 : 0;
            in_vain += may_be && !is_there ? 1 : 0;
        }
        EXPECT_GT(found, 100);
        EXPECT_LT(in_vain, trials / 5);
    }
}

TEST(Screen, ARunOfVoxelsHasTheFootprintsThatEachHasAlone) {
    Random random(7);
    constexpr glm::ivec2 size(640, 480);
    // Ground at a depth of 40 voxels.
    const float nearness = 1 / 40.0F;
    for (const Calibration& calibration :
         {Calibration{.fov_deg = 70}, Calibration{.fov_deg = 70, .distortion = {-0.2, 0.03, 0.001, 0.002}},
          Calibration{.fov_deg = 70, .distortion = {-0.1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0.05, -0.03}},
          Calibration{.fov_deg = 200, .kind = LensKind::fisheye}}) {
        View view{{3, -2, 1}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {size, size / tile_side}, make_lens(calibration, size)};
        int seen = 0;
        for (int trial = 0; trial < 100; ++trial) {
            view.ground = trial % 2 == 0 ? GroundMap{} : GroundMap{&nearness, nullptr, {1, 1}};
            std::vector<Peak> peaks(1 + static_cast<std::size_t>(trial) % Voxels::most);
            for (Peak& peak : peaks)
                peak.at = {random.between(-50, 50), random.between(-50, 50), random.between(-20, 90)};
            Voxels voxels(peaks);
            voxels.project(view);
            for (std::size_t at = 0; at < peaks.size(); ++at) {
                Footprint footprint;
                const bool is_seen = footprint_under(view, peaks[at].at, footprint);
                ASSERT_EQ(voxels.is_seen(view, at), is_seen) << trial;
                const TileRect right =
                    is_seen ? view.motion.tiles_around(footprint.centre, footprint.reach) : voxels.tiles(at);
                ASSERT_TRUE(voxels.tiles(at).low == right.low && voxels.tiles(at).high == right.high) << trial;
                ASSERT_TRUE(right.low == glm::max(right.low, 0) &&
                            right.high == glm::min(right.high, size / tile_side));
                seen += is_seen ? 1 : 0;
            }
        }
        EXPECT_GT(seen, 200);
    }
}

TEST(Screen, AViewWithoutSpotsCountsForNothingHoweverLargeAVoxelLooksInIt) {
    constexpr glm::ivec2 size(1920, 1080);
    const View view{
        {0.5, 0.5, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {size, size / tile_side}, make_lens({.fov_deg = 60}, size)};
    const std::array views{view, view, view};
    const std::array<const Shot*, views.size()> shots{};
    const std::array peaks{Peak{.at = {0.5, 0.5, 1.5}}};
    std::vector<Detection> detections;
    Detector().detect(peaks, {.views = views}, shots, plain_settings({4, 4, 4}), detections);
    EXPECT_TRUE(detections.empty());
}

using Screened = OnEachBackend;

TEST_P(Screened, WhatOnlyTheLastOfManyCamerasSeeIsKept) {
    const glm::ivec2 size(400, 300);
    const auto count_detections = [&](std::size_t turned_away) {
        std::vector<Camera> cameras(turned_away, camera_at({0, 50, 0}, {0, 100, 0}, size));
        std::ranges::copy(ring_of_cameras(4, 50, size), std::back_inserter(cameras));
        Random random(302);
        std::vector<Image> images(turned_away, Image(size));
        while (images.size() < cameras.size()) images.push_back(speckled_image(size, 150, random));
        Processor processor = make_processor(backend(), cameras, plain_settings({40, 40, 40}));
        load_images(processor, images);
        processor.compute(Pass::commit, 1);
        return processor.detections().size();
    };
    const std::size_t alone = count_detections(0);
    ASSERT_GT(alone, 3U);
    EXPECT_EQ(count_detections(max_cameras - 4), alone);
}

VS_ON_EACH_BACKEND(Screened);

}  // namespace
}  // namespace vs::test
