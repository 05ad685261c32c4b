#pragma once

#include <algorithm>
#include <vector>

namespace vs::bench {

/// The median of the milliseconds that `once` returns, after a warm-up. Slower work is repeated less, and work that
/// takes seconds, beside which warming up is nothing, runs once.
template <class Once>
double median_ms(const Once& once) {
    constexpr double budget_ms = 1000;
    constexpr std::size_t fewest = 3;
    constexpr std::size_t most = 31;
    if (const double first = once(); first > budget_ms) return first;
    std::vector<double> times;
    for (double spent = 0; times.size() < fewest || (times.size() < most && spent < budget_ms);) {
        spent += times.emplace_back(once());
    }
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
}

}  // namespace vs::bench
