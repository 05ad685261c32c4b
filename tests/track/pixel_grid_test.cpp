#include "track/pixel_grid.hpp"

#include <span>

#include "tests/support/property.hpp"

namespace vs::test {
namespace {

void build(PixelGrid& grid, std::span<const glm::vec2> pixels) {
    grid.build(pixels.size(), [&](std::size_t index) { return pixels[index]; });
}

std::vector<int> near(const PixelGrid& grid, glm::vec2 pixel, float reach) {
    std::vector<int> found;
    grid.visit(pixel, reach, [&](int index, glm::vec2 /*offset*/) { found.push_back(index); });
    std::ranges::sort(found);
    return found;
}

TEST(PixelGrid, VisitsWhatASearchOfAllItemsFinds) {
    PixelGrid grid;
    for_all([&] {
        // They may lie in a line, or all in one place.
        const glm::vec2 extent(any_int(0, 2) * 900, any_int(0, 2) * 40);
        const auto any_pixel = [&](double half) { return glm::vec2(any_in_cube(half)) * extent + 100.0F; };
        std::vector<glm::vec2> pixels(static_cast<std::size_t>(any_int(0, 40)));
        for (glm::vec2& pixel : pixels) pixel = any_pixel(0.5);
        build(grid, pixels);
        const glm::vec2 from = any_pixel(0.7);
        const auto reach = static_cast<float>(any_between(0, 500));
        std::vector<int> expected;
        for (int index = 0; const glm::vec2 pixel : pixels) {
            if (square(pixel.x - from.x) + square(pixel.y - from.y) <= square(reach)) expected.push_back(index);
            ++index;
        }
        RC_ASSERT(near(grid, from, reach) == expected);
        grid.visit(from, reach, [&](int index, glm::vec2 offset) {
            RC_ASSERT(offset == pixels[static_cast<std::size_t>(index)] - from);
        });
    });
}

TEST(PixelGrid, TheClearanceOfAnItemIsExactWithinItsReach) {
    PixelGrid grid;
    for_all([&] {
        std::vector<glm::vec2> pixels(static_cast<std::size_t>(any_int(1, 40)));
        for (glm::vec2& pixel : pixels) pixel = glm::vec2(any_int(0, 60), any_int(0, 30));
        build(grid, pixels);
        const auto reach = static_cast<float>(any_between(0, 20));
        float least = INFINITY;
        for (const glm::vec2 other : std::span(pixels).subspan(1))
            least = std::min(least, square(other.x - pixels[0].x) + square(other.y - pixels[0].y));
        const float found = grid.clearance2(0, pixels[0], reach);
        RC_ASSERT(found >= least);
        if (least <= square(reach)) RC_ASSERT(found == least);
    });
}

TEST(PixelGrid, AnEndlessReachFindsAllAndWhatIsNoNumberNothing) {
    PixelGrid grid;
    build(grid, std::array{glm::vec2(3, 4), glm::vec2(700, 90)});
    EXPECT_EQ(near(grid, {0, 0}, INFINITY), (std::vector{0, 1}));
    EXPECT_TRUE(near(grid, {3, 4}, NAN).empty());
    EXPECT_TRUE(near(grid, {NAN, 4}, 1000).empty());
}

TEST(PixelGrid, TheDensityIsThatOfACrowdWithinItAndThatOfThePictureOutside) {
    std::vector<glm::vec2> pixels{{999, 999}};
    for (int index = 0; index < 2500; ++index) pixels.emplace_back(index % 50 * 4, index / 50 * 4);
    PixelGrid grid;
    build(grid, pixels);
    EXPECT_NEAR(grid.density({100, 100}, {1000, 1000}), 1.0 / 16, 0.01);
    EXPECT_NEAR(grid.density({600, 600}, {1000, 1000}), 2.5e-3, 1e-5);
}

}  // namespace
}  // namespace vs::test
