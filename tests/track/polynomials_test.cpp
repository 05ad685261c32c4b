#include "track/polynomials.hpp"

#include <numeric>
#include <vector>

#include "tests/support/property.hpp"

namespace vs::test {
namespace {

double mean_square(std::span<const float> series) {
    return std::inner_product(series.begin(), series.end(), series.begin(), 0.0) / static_cast<double>(series.size());
}

TEST(Polynomials, TheSharesOfAPolynomialHoldAllOfItsMeanSquare) {
    for_all([] {
        const int degree = any_int(0, Polynomials::highest);
        const int count = any_int(degree + 1, any_int(0, 1) == 0 ? 12 : static_cast<int>(Polynomials::most_samples));
        std::vector<float> series(static_cast<std::size_t>(count));
        for (int power = 0; power <= degree; ++power) {
            const double factor = any_between(-5, 5);
            for (int index = 0; float& value : series)
                value += static_cast<float>(factor * std::pow(2.0 * index++ / count - 1, power));
        }
        const double whole = mean_square(series);
        const Polynomials polynomials(series.size(), degree);
        double shares = 0;
        // From the highest down, which gives the same only if they are orthogonal.
        for (int order = degree; order >= 0; --order) shares += square(polynomials.remove(order, series));
        RC_ASSERT(std::abs(shares - whole) <= 1e-4 * whole);
        RC_ASSERT(mean_square(series) <= 1e-8 * whole);
    });
}

TEST(Polynomials, ALineHasItsMeanAndItsDeviationAsSharesAndNoBend) {
    std::vector<float> series{1, 3, 5, 7, 9};
    const Polynomials polynomials(series.size(), 2);
    EXPECT_NEAR(polynomials.remove(2, series), 0, 1e-5);
    EXPECT_NEAR(polynomials.remove(1, series), std::sqrt(8), 1e-5);
    EXPECT_NEAR(polynomials.remove(0, series), 5, 1e-5);
}

}  // namespace
}  // namespace vs::test
