#include <algorithm>

#include "core/stages/filter.hpp"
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
    backend.filter().blur(placed.volume(), BlurPass(sigma, axis), to.volume());
    return read_volume(backend, to.volume());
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
        backend().filter().fade(now.volume(), before.volume(), 0.25F, remember);
        EXPECT_TRUE(read_volume(backend(), now.volume()).values == expected.values);
        EXPECT_TRUE(read_volume(backend(), before.volume()).values == (remember ? expected : past).values);
    }
}

TEST_P(Filter, ATrailEndsAndItsBrickGoesDark) {
    Dense trail({8, 8, 8});
    trail.at({1, 2, 3}) = faintest_trail;
    const PlacedVolume past(backend(), trail);
    const VolumeStore present(backend(), trail.size);
    backend().filter().fade(present.volume(), past.volume(), 0.9F, true);
    EXPECT_EQ(count_lit(read_volume(backend(), past.volume())), 0U);
    EXPECT_EQ(bench::download(backend(), past.volume().lit, 1)[0], 0);
}

TEST_P(Filter, ClearLeavesNothing) {
    Random random(3);
    const PlacedVolume placed(backend(), random_volume({19, 33, 10}, 20, random));
    backend().filter().clear(placed.volume());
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
    backend().filter().histogram(placed.volume());  // must not add to the next one
    EXPECT_EQ(backend().filter().histogram(placed.volume()).counts, expected.counts);
}

VS_ON_EACH_BACKEND(Filter);

}  // namespace
}  // namespace vs::test
