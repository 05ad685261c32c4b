#include "track/peaks.hpp"

#include <algorithm>

namespace vs {

std::span<Peak> PeakFinder::finish(Backend& backend) {
    const auto [peaks, count] = backend.peaks().finish();
    const std::span<Peak> kept = peaks.first(std::min(peaks.size(), max_peaks));
    std::nth_element(peaks.begin(), peaks.begin() + std::ssize(kept), peaks.end(), [](const Peak& a, const Peak& b) {
        return a.place != b.place ? a.place < b.place : is_stronger(a, b);
    });
    left_out_ = count - kept.size();
    return kept;
}

std::span<const Peak> PeakFinder::find(Backend& backend, const Volume& volume) {
    start(backend, volume);
    const std::span<Peak> peaks = finish(backend);
    std::ranges::sort(peaks, [](const Peak& a, const Peak& b) { return is_stronger(a, b); });
    return peaks;
}

}  // namespace vs
