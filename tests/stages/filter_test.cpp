#include <algorithm>

#include "tests/support/scenes/scenes.hpp"

namespace vs::test {
namespace {

Dense blur_by_loop(const Dense& from, double sigma, int axis) {
    const int radius = static_cast<int>(3 * sigma);
    Dense to(from.size);
    for_each_voxel(from.size, [&](glm::ivec3 voxel) {
        double sum = 0;
        double total = 0;
        for (int tap = -radius; tap <= radius; ++tap) {
            glm::ivec3 other = voxel;
            other[axis] += tap;
            if (!bench::within(from.size, other)) continue;
            const double weight = std::exp(-tap * tap / (2 * sigma * sigma));
            sum += weight * from.at(other);
            total += weight;
        }
        to.at(voxel) = static_cast<float>(sum / total);
    });
    return to;
}

Dense blur_on(Backend& backend, const Dense& from, double sigma, int axis) {
    Random random(9);
    const PlacedVolume to(backend, random_volume(from.size, 30, random));  // stale light that has to go
    const PlacedVolume placed(backend, from);
    backend.blur(placed.volume(), BlurPass(sigma, axis), to.volume());
    return read_volume(backend, to.volume());
}

/// In z, y, x order.
std::vector<Peak> peaks_on(Backend& backend, const Dense& volume, float floor = 0) {
    const PlacedVolume placed(backend, volume);
    std::vector<Peak> peaks(volume.values.size());
    peaks.resize(backend.find_peaks(placed.volume(), floor, peaks));
    std::sort(peaks.begin(), peaks.end(), [&](const Peak& a, const Peak& b) {
        return bench::dense_index(volume.size, a.at) < bench::dense_index(volume.size, b.at);
    });
    return peaks;
}

using Filter = OnEachBackend;

TEST_P(Filter, BlurIsAGaussianAlongEachAxis) {
    Random random(1);
    for (const glm::ivec3 size : {glm::ivec3(43, 18, 27), glm::ivec3(2, 67, 1)}) {
        for (const double sigma : {0.4, 1.0, 1.5, 1.7, 2.9, 3.0, 8.0}) {
            for (int axis = 0; axis < 3; ++axis) {
                const Dense from = random_volume(size, random.below(2) == 0 ? 1 : 1500, random);
                const Dense expected = blur_by_loop(from, sigma, axis);
                const Dense found = blur_on(backend(), from, sigma, axis);
                EXPECT_LT(relative_l1(found.values, expected.values), 1e-6) << "sigma " << sigma << ", axis " << axis;
                EXPECT_EQ(count_lit(found), count_lit(expected));
            }
        }
    }
}

TEST_P(Filter, BlurReachesThreeSigmaRoundedDown) {
    Dense spot({40, 3, 3});
    spot.at({15, 1, 1}) = 1;
    EXPECT_EQ(count_lit(blur_on(backend(), spot, 1.3, 0)), 7U);
    EXPECT_EQ(count_lit(blur_on(backend(), spot, 1.4, 0)), 9U);
}

TEST_P(Filter, BlurDoesNotDarkenTheEdges) {
    Dense even({11, 5, 9});
    std::fill(even.values.begin(), even.values.end(), 3.0F);
    for (int axis = 0; axis < 3; ++axis) {
        for (const float value : blur_on(backend(), even, 2, axis).values) ASSERT_NEAR(value, 3, 1e-5);
    }
}

TEST_P(Filter, FadeShowsTheBrighterOfPresentAndPastAndRemembersOnlyIfAsked) {
    Random random(2);
    const Dense present = random_volume({30, 17, 21}, 900, random);
    const Dense past = random_volume(present.size, 900, random);
    Dense expected(present.size);
    for_each_voxel(present.size,
                   [&](glm::ivec3 voxel) { expected.at(voxel) = std::max(present.at(voxel), past.at(voxel) / 4); });
    for (const bool remember : {false, true}) {
        const PlacedVolume now(backend(), present);
        const PlacedVolume before(backend(), past);
        backend().fade(now.volume(), before.volume(), 0.25F, remember);
        EXPECT_TRUE(read_volume(backend(), now.volume()).values == expected.values);
        EXPECT_TRUE(read_volume(backend(), before.volume()).values == (remember ? expected : past).values);
    }
}

TEST_P(Filter, ATrailEndsAndItsBrickGoesDark) {
    Dense trail({8, 8, 8});
    trail.at({1, 2, 3}) = faintest_trail;
    const PlacedVolume past(backend(), trail);
    const VolumeStore present(backend(), trail.size);
    backend().fade(present.volume(), past.volume(), 0.9F, true);
    EXPECT_EQ(count_lit(read_volume(backend(), past.volume())), 0U);
    EXPECT_EQ(bench::download(backend(), past.volume().lit, 1)[0], 0);
}

TEST_P(Filter, ClearLeavesNothing) {
    Random random(3);
    const PlacedVolume placed(backend(), random_volume({19, 33, 10}, 20, random));
    backend().clear(placed.volume());
    EXPECT_EQ(count_lit(read_volume(backend(), placed.volume())), 0U);
}

TEST_P(Filter, HistogramCountsLitVoxelsBetweenItsEdges) {
    Random random(4);
    Dense volume = random_volume({45, 30, 13}, 3, random);
    volume.values[0] = 1e-9F;
    volume.values[1] = 1e20F;
    volume.values[2] = Histogram::edge(77);
    Histogram expected;
    for (const float value : volume.values) {
        std::size_t bin = 0;
        while (bin + 1 < Histogram::bins && value >= Histogram::edge(static_cast<int>(bin) + 1)) ++bin;
        if (value > 0) ++expected.counts[bin];
    }
    const PlacedVolume placed(backend(), volume);
    backend().histogram(placed.volume());  // must not add to the next one
    EXPECT_EQ(backend().histogram(placed.volume()).counts, expected.counts);
}

TEST_P(Filter, MaximaAreTheVoxelsAboveTheFloorThatNoNeighbourBeats) {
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

TEST_P(Filter, CornersCanBeMaxima) {
    Dense volume({9, 16, 3});
    volume.at({0, 0, 0}) = 2;
    volume.at({1, 0, 0}) = 1;
    volume.at({8, 15, 2}) = 5;
    const std::vector<Peak> peaks = peaks_on(backend(), volume);
    ASSERT_EQ(peaks.size(), 2U);
    EXPECT_TRUE(peaks[0].at == glm::vec3(0.5F));
    EXPECT_TRUE(peaks[1].at == glm::vec3(8.5F, 15.5F, 2.5F));
}

TEST_P(Filter, APlateauAcrossBricksIsOneMaximum) {
    Dense volume({16, 16, 16});
    for_each_voxel({3, 4, 2}, [&](glm::ivec3 offset) { volume.at(offset + 7) = 6; });
    EXPECT_EQ(peaks_on(backend(), volume).size(), 1U);
}

TEST_P(Filter, AMaximumStaysInsideItsOwnVoxel) {
    Dense volume({8, 8, 8});
    volume.at({3, 3, 3}) = volume.at({4, 3, 3}) = volume.at({3, 4, 3}) = 6;
    const std::vector<Peak> peaks = peaks_on(backend(), volume);
    ASSERT_EQ(peaks.size(), 1U);
    EXPECT_TRUE(glm::ivec3(peaks[0].at) == glm::ivec3(3));
}

TEST_P(Filter, AMaximumLiesAtTheTopOfItsParaboloid) {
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

TEST_P(Filter, OfTooManyMaximaEachBricksStrongestAreKept) {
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

TEST_P(Filter, WithMoreBricksThanRoomTheStrongestOfTheirBestAreKept) {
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

VS_ON_EACH_BACKEND(Filter);

}  // namespace
}  // namespace vs::test
