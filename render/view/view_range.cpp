#include "render/view/view_range.hpp"

#include <algorithm>
#include <numeric>

namespace vs {

namespace {

double brightest_few(const Histogram& histogram) {
    double above = 0.003 * std::accumulate(histogram.counts.begin(), histogram.counts.end(), 0.0);
    for (int bin = Histogram::bins - 1; bin >= 0; --bin) {
        const double count = histogram.counts[static_cast<std::size_t>(bin)];
        if (count > above) return std::lerp(Histogram::edge(bin + 1), Histogram::edge(bin), above / count);
        above -= count;
    }
    return 0;
}

}  // namespace

double bright_end(const Histogram& histogram) {
    // A blade or a branch is larger and brighter than any target, and would leave them all below the range.
    const double few = brightest_few(histogram);
    return histogram.at_targets > 0 ? std::min<double>(few, histogram.at_targets) : few;
}

ViewSettings with_range(ViewSettings view, double brightest) {
    // A wider range would show the faint rim of everything, and a lower top would burn out its core.
    constexpr double contrast = 14;
    constexpr double headroom = 1.25;
    if (view.high == automatic) view.high = std::clamp(brightest > 0 ? headroom * brightest : 10, 1e-2, 6e4);
    if (view.low == automatic) view.low = view.high / contrast;
    view.high = std::max(view.high, 1.05 * view.low);
    if (view.level == automatic) view.level = view.low * std::pow(view.high / view.low, 0.15);
    return view;
}

ViewSettings density_style(ViewSettings view, double most) {
    // A single track stays visible until the busiest voxel has about ten.
    view.high = std::clamp(1.25 * most, 3.0, 6e4);
    view.low = view.high / 16;
    view.level = automatic;
    view.colour_by = ColourBy::value;
    return with_range(view, most);
}

}  // namespace vs
