#include "core/pictures/comparison.hpp"

#include <gtest/gtest.h>
#include <algorithm>
#include <random>

namespace vs::test {
namespace {

constexpr glm::ivec2 size{400, 300};

Picture plain(std::uint32_t level) {
    return {size, std::vector<std::uint32_t>(std::size_t{400} * 300, level * 0x010101U)};
}

void fill(Picture& picture, glm::ivec2 corner, glm::ivec2 extent, std::uint32_t colour) {
    for (int y = 0; y < extent.y; ++y)
        std::fill_n(row_of(picture.pixels.data(), size.x, corner.y + y) + corner.x, extent.x, colour);
}

TEST(Comparison, FindsASpeckOfTwoPixelsASideWhereverItIs) {
    std::mt19937 random(201);
    std::vector<glm::ivec2> corners{{0, 0}, size - 2};
    for (int count = 0; count < 6; ++count) corners.emplace_back(random() % 399, random() % 299);
    for (const glm::ivec2 corner : corners) {
        Picture with = plain(20);
        fill(with, corner, {2, 2}, 0x500000U << random() % 2 >> 8 * (random() % 3));
        for (const Comparison& comparison : {Comparison(with, plain(20)), Comparison(plain(20), with)}) {
            EXPECT_FALSE(comparison.is_alike());
            EXPECT_LT(comparison.visible_share(), Comparison::tolerated_share);
            EXPECT_EQ(std::count(comparison.foreign.begin(), comparison.foreign.end(), true), 4);
        }
    }
}

TEST(Comparison, ForgivesRoundingAStrayPixelAndAnEdgeThatMovesByOne) {
    Picture a = plain(20);
    Picture b = a;
    std::mt19937 random(202);
    for (std::uint32_t& pixel : b.pixels) pixel += random() & 0x030303U;
    fill(a, {100, 100}, {9, 9}, 0xFFFFFF);
    fill(b, {101, 99}, {9, 9}, 0xFFFFFF);
    fill(b, {300, 40}, {1, 1}, 0xFFFFFF);
    EXPECT_TRUE(Comparison(a, b).is_alike());
    fill(b, {110, 99}, {2, 9}, 0xFFFFFF);
    EXPECT_FALSE(Comparison(a, b).is_alike());
}

TEST(Comparison, FindsAFaintChangeOfAWideArea) {
    Picture brighter = plain(20);
    fill(brighter, {10, 10}, {20, 20}, 0x242424);
    EXPECT_FALSE(Comparison(plain(20), brighter).is_alike());
}

TEST(Comparison, MarksASpeckAndSaysWhereItIs) {
    Picture with = plain(20);
    fill(with, {50, 60}, {2, 2}, 0xFFFFFF);
    const Comparison comparison(with, plain(20));
    EXPECT_NE(comparison.describe().find("at 50, 60"), std::string::npos);
    const Picture marked = comparison.marked_on(with);
    EXPECT_EQ(marked.pixels[60 * 400 + 50], 0xFF0000FFU);
    EXPECT_EQ(std::ranges::count(marked.pixels, 0xFF00FFFFU), 4 * 21);  // a square of 22 pixels a side
}

}  // namespace
}  // namespace vs::test
