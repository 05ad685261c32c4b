#include "core/stages/spots.hpp"

#include "tests/support/scenes/watcher.hpp"

namespace vs::test {
namespace {

constexpr glm::ivec2 picture(96, 64);

class Spots : public OnEachBackend {
protected:
    /// Each pixel's motion is its value in `image`.
    std::vector<Observation> measure(const Image& image, std::span<const SpotQuery> queries) {
        Watcher watcher(backend(), picture, {MotionModel::none, 0});
        watcher.show(image);
        std::vector<Observation> spots(queries.size());
        backend().spots().measure(watcher.processor().views(), queries, spots);
        return spots;
    }
};

TEST_P(Spots, ASpotHasTheCentroidSpreadAndSumOfItsMotionAndStillTilesHaveNone) {
    Image image(picture);
    image.at(20, 12) = 50;
    image.at(21, 12) = 100;
    image.at(21, 13) = 50;
    const std::vector<Observation> spots =
        measure(image, std::array{SpotQuery{.tiles = {{4, 2}, {7, 5}}, .widest = 10},
                                  SpotQuery{.tiles = {{12, 8}, {15, 11}}, .widest = 10}});
    EXPECT_NEAR(spots[0].pixel.x, 20.75, 1e-4);
    EXPECT_NEAR(spots[0].pixel.y, 12.25, 1e-4);
    EXPECT_NEAR(spots[0].radius_px, std::sqrt(2 * 0.25 * 0.75), 1e-4);
    EXPECT_EQ(spots[0].contrast, 200);
    EXPECT_TRUE(spots[0].whole);
    EXPECT_TRUE(spots[0].alone);
    EXPECT_EQ(spots[1].contrast, 0);
}

TEST_P(Spots, OfTwoTheBrighterIsTakenUnlessTheOtherIsExpected) {
    Image image(picture);
    image.at(20, 12) = 50;
    image.at(36, 12) = 200;
    const TileRect both{{4, 2}, {10, 5}};
    const std::vector<Observation> spots =
        measure(image, std::array{SpotQuery{.tiles = both, .widest = 10},
                                  SpotQuery{.tiles = both, .widest = 10, .expected = {21, 12}, .spread = 2}});
    EXPECT_NEAR(spots[0].pixel.x, 36, 1e-4);
    EXPECT_TRUE(spots[0].alone);
    EXPECT_NEAR(spots[1].pixel.x, 20, 1e-4);
    EXPECT_FALSE(spots[1].alone);
}

TEST_P(Spots, TheWindowWidensToHoldATargetButNotPastTheLargest) {
    Image image(picture);
    for_each_pixel({9, 9}, [&](int x, int y) { image.at(40 + x, 30 + y) = 10; });
    const TileRect tiles{{10, 7}, {13, 10}};
    const std::vector<Observation> spots =
        measure(image, std::array{SpotQuery{.tiles = tiles, .widest = 20}, SpotQuery{.tiles = tiles, .widest = 4}});
    EXPECT_TRUE(spots[0].whole);
    EXPECT_EQ(spots[0].contrast, 9 * 9 * 10);
    EXPECT_NEAR(spots[0].pixel.x, 44, 1e-4);
    EXPECT_NEAR(spots[0].pixel.y, 34, 1e-4);
    EXPECT_FALSE(spots[1].whole);
}

VS_ON_EACH_BACKEND(Spots);

}  // namespace
}  // namespace vs::test
