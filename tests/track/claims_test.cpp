#include "track/claims.hpp"

#include "tests/support/property.hpp"

namespace vs::test {
namespace {

TEST(Claims, CoverWhatAnySquareHolds) {
    Claims claims;
    for_all([&] {
        // From left of the picture to beyond the last column.
        const auto middle = static_cast<float>(any_int(-100, 9000));
        const auto any_pixel = [&] { return glm::vec2(middle + any_between(-150, 150), any_between(0, 150)); };
        std::vector<std::pair<glm::vec2, float>> squares(static_cast<std::size_t>(any_int(0, 12)));
        claims.clear();
        for (auto& [centre, reach] : squares) {
            centre = any_pixel();
            reach = static_cast<float>(any_int(1, 70));
            claims.add(centre, reach);
        }
        for (int trial = 0; trial < 20; ++trial) {
            const glm::vec2 pixel = any_pixel();
            const bool is_held = std::ranges::any_of(squares, [&](const auto& square) {
                return std::abs(square.first.x - pixel.x) < square.second &&
                       std::abs(square.first.y - pixel.y) < square.second;
            });
            RC_ASSERT(claims.cover(pixel) == is_held);
        }
    });
}

}  // namespace
}  // namespace vs::test
