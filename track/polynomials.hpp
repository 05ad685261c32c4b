#pragma once

#include <array>
#include <cmath>
#include <span>

namespace vs {

/// Gram's polynomials: over evenly spaced samples they are orthogonal, and each has a mean square of 1. So a series'
/// share of each is its trend, its bend and so on, in the series' own unit.
class Polynomials {
public:
    static constexpr int highest = 5;
    static constexpr std::size_t most_samples = 512;

    /// `degree` must be below `count`.
    Polynomials(std::size_t count, int degree) {
        const auto n = static_cast<float>(count);
        float before = 0;
        values_[0].fill(1);
        for (std::size_t order = 1; order <= static_cast<std::size_t>(degree); ++order) {
            const auto k = static_cast<float>(order);
            const float scale = 0.5F * k * std::sqrt((n * n - k * k) / (4 * k * k - 1));
            for (std::size_t index = 0; index < count; ++index) {
                const float older = order > 1 ? values_[order - 2][index] : 0;
                values_[order][index] =
                    ((static_cast<float>(index) - 0.5F * (n - 1)) * values_[order - 1][index] - before * older) / scale;
            }
            before = scale;
        }
    }

    /// Takes that polynomial's share out of the series, and returns it.
    float remove(int order, std::span<float> series) const {
        const auto& values = values_[static_cast<std::size_t>(order)];
        float share = 0;
        for (std::size_t index = 0; index < series.size(); ++index) share += series[index] * values[index];
        share /= static_cast<float>(series.size());
        for (std::size_t index = 0; index < series.size(); ++index) series[index] -= share * values[index];
        return share;
    }

private:
    std::array<std::array<float, most_samples>, highest + 1> values_;
};

}  // namespace vs
