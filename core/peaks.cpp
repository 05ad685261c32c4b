#include "core/peaks.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace vs {
namespace {

constexpr auto stronger = [](const Peak& a, const Peak& b) {
    if (a.value != b.value) return a.value > b.value;
    return std::tie(a.at.z, a.at.y, a.at.x) < std::tie(b.at.z, b.at.y, b.at.x);
};

}  // namespace

/// The leading bits of its value: 128 grades to a doubling, the strongest first.
std::size_t PeakFinder::grade_of(const Peak& peak) {
    return grades - 1 - (peak.value > 0 ? bits_of(peak.value) >> 16U : 0);
}

std::span<const Peak> PeakFinder::find(Backend& backend, const Volume& volume, float floor) {
    const std::size_t capacity = peaks_.size();
    in_brick_.reserve(static_cast<std::size_t>(volume.brick_count()));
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
    if (found.size() > max_peaks) {
        thin_out(found, volume);
    } else {
        std::sort(found.begin(), found.end(), stronger);
    }
    return found.first(std::min(found.size(), max_peaks));
}

/// Moves the ones to keep to the front, strongest first.
void PeakFinder::thin_out(std::span<Peak> found, const Volume& volume) {
    std::ranges::fill(grade_ends_, 0);
    for (const Peak& peak : found) ++grade_ends_[grade_of(peak)];
    std::exclusive_scan(grade_ends_.begin(), grade_ends_.end(), grade_ends_.begin(), 0U);
    for (const Peak& peak : found) graded_[grade_ends_[grade_of(peak)]++] = peak;

    std::array<std::size_t, 256> quotas{};  // by place in their brick
    in_brick_.assign(static_cast<std::size_t>(volume.brick_count()), 0);
    // Once enough bricks have had their strongest, the weaker ones need no sorting.
    std::size_t sorted = 0;
    while (sorted < found.size() && quotas[0] < max_peaks) {
        const std::span<Peak> grade(&graded_[sorted], grade_ends_[grade_of(graded_[sorted])] - sorted);
        std::sort(grade.begin(), grade.end(), stronger);
        for (const Peak& peak : grade) {
            std::uint8_t& seen = in_brick_[static_cast<std::size_t>(volume.brick_of(peak.at))];
            ++quotas[places_[sorted++] = seen];
            seen = static_cast<std::uint8_t>(std::min(seen + 1, 255));
        }
    }
    std::size_t room = max_peaks;
    for (std::size_t& quota : quotas) room -= quota = std::min(quota, room);
    std::size_t kept = 0;
    for (std::size_t index = 0; index < sorted; ++index) {
        if (quotas[places_[index]] == 0) continue;
        --quotas[places_[index]];
        found[kept++] = graded_[index];
    }
}

}  // namespace vs
