#include "track/assignment.hpp"

#include <algorithm>
#include <set>

#include "tests/support/property.hpp"

namespace vs::test {
namespace {

/// By row, then by column; infinite where the pair is not offered.
using Costs = std::vector<std::vector<double>>;

double cheapest_by_trying_all(const Costs& costs, double unpaired, std::size_t row = 0, unsigned taken = 0) {
    if (row == costs.size()) return 0;
    double best = unpaired + cheapest_by_trying_all(costs, unpaired, row + 1, taken);
    for (std::size_t column = 0; column < costs[row].size(); ++column) {
        if ((taken >> column & 1U) != 0 || std::isinf(costs[row][column])) continue;
        best =
            std::min(best, costs[row][column] + cheapest_by_trying_all(costs, unpaired, row + 1, taken | 1U << column));
    }
    return best;
}

std::vector<int> solve(Assignment& assignment, const Costs& costs, std::size_t columns, double unpaired) {
    assignment.reset(columns, unpaired);
    for (const std::vector<double>& row : costs) {
        for (std::size_t column = 0; column < columns; ++column) {
            if (std::isfinite(row[column])) assignment.offer(column, row[column]);
        }
        assignment.end_row();
    }
    const std::span<const int> choices = assignment.solve();
    return {choices.begin(), choices.end()};
}

TEST(Assignment, CostsAsLittleAsTheBestOfAllPairings) {
    Assignment assignment;  // one for all cases, as nothing may be left over from the last
    for_all([&] {
        const auto columns = static_cast<std::size_t>(any_int(0, 6));
        const double unpaired = any_between(0, 12);
        const bool with_ties = any_int(0, 1) == 1;
        Costs costs(static_cast<std::size_t>(any_int(0, 7)), std::vector<double>(columns, INFINITY));
        for (std::vector<double>& row : costs) {
            for (double& cost : row) {
                if (any_int(0, 3) != 0) cost = with_ties ? any_int(0, 3) : any_between(0, 10);
            }
        }
        const std::vector<int> choices = solve(assignment, costs, columns, unpaired);
        RC_ASSERT(choices.size() == costs.size());
        std::set<int> taken;
        double total = 0;
        for (std::size_t row = 0; row < costs.size(); ++row) {
            const bool is_paired = choices[row] != Assignment::none;
            total += is_paired ? costs[row].at(static_cast<std::size_t>(choices[row])) : unpaired;
            if (is_paired) RC_ASSERT(taken.insert(choices[row]).second);
        }
        RC_ASSERT(std::abs(total - cheapest_by_trying_all(costs, unpaired)) < 1e-9);
    });
}

TEST(Assignment, ARowGivesUpItsFavouriteToOneWithNoOtherChoice) {
    Assignment assignment;
    EXPECT_EQ(solve(assignment, {{1, 2}, {3, INFINITY}, {INFINITY, INFINITY}}, 2, 10),
              (std::vector{1, 0, Assignment::none}));
}

}  // namespace
}  // namespace vs::test
