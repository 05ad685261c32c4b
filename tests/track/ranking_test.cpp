#include "track/ranking.hpp"

#include <algorithm>
#include <numeric>

#include "tests/support/property.hpp"

namespace vs::test {
namespace {

TEST(Ranking, GivesTheOrderOfAStableSortFromTheHighestDown) {
    Ranking ranking;
    for_all([&] {
        std::vector<float> values(static_cast<std::size_t>(any_int(0, 700)));
        ranking.clear();
        for (std::uint32_t index = 0; index < values.size(); ++index) {
            values[index] = std::ldexp(static_cast<float>(any_int(0, 20)), any_int(-3, 30));
            ranking.add(index, values[index]);
        }
        std::vector<std::uint32_t> expected(values.size());
        std::iota(expected.begin(), expected.end(), 0);
        std::ranges::stable_sort(expected, std::greater(), [&](std::uint32_t index) { return values[index]; });
        std::vector<std::uint32_t> order;
        ranking.visit([&](std::uint32_t index) { order.push_back(index); });
        RC_ASSERT(order == expected);
    });
}

}  // namespace
}  // namespace vs::test
