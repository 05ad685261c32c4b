#include "core/peaks.hpp"

#include <algorithm>
#include <tuple>

namespace vs {
namespace {

bool stronger(const Peak& a, const Peak& b) {
    return std::tie(b.value, a.at.z, a.at.y, a.at.x) < std::tie(a.value, b.at.z, b.at.y, b.at.x);
}

}  // namespace

std::span<const Peak> PeakFinder::find(Backend& backend, const Volume& volume, float floor) {
    const std::size_t capacity = peaks_.size();
    std::size_t count = backend.find_peaks(volume, floor, peaks_);
    while (count > capacity) {
        // What fitted is a sample of the rest: raise the floor to where about half a buffer should remain.
        const auto cut = peaks_.begin() + static_cast<std::ptrdiff_t>(capacity * capacity / 2 / count);
        std::nth_element(peaks_.begin(), cut, peaks_.end(), stronger);
        const float raised = std::nextafter(cut->value, 0.0F);
        if (raised <= floor) break;
        floor = raised;
        count = backend.find_peaks(volume, floor, peaks_);
    }
    const std::span<Peak> found(peaks_.data(), std::min(count, capacity));
    std::sort(found.begin(), found.end(), stronger);
    return found.first(std::min(found.size(), max_peaks));
}

}  // namespace vs
