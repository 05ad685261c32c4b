#include "track/peaks.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "core/stages/peaks.hpp"

namespace vs {
namespace {

constexpr auto stronger = [](const Peak& a, const Peak& b) {
    if (a.value != b.value) return a.value > b.value;
    return std::tie(a.at.z, a.at.y, a.at.x) < std::tie(b.at.z, b.at.y, b.at.x);
};

/// Falls as the value rises.
std::uint32_t rank_of(const Peak& peak) {
    return 0x7FFFFFFFU - (peak.value > 0 ? bits_of(peak.value) : 0);
}

/// One pass of a radix sort. `starts` has a place for each digit.
template <class Digit>
void distribute(std::span<const Peak> from, Peak* to, std::span<std::uint32_t> starts, const Digit& digit_of) {
    std::ranges::fill(starts, 0);
    for (const Peak& peak : from) ++starts[digit_of(peak)];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
    for (const Peak& peak : from) to[starts[digit_of(peak)]++] = peak;
}

}  // namespace

/// The leading bits of its value: 128 grades to a doubling, the strongest first.
std::size_t PeakFinder::grade_of(const Peak& peak) {
    return rank_of(peak) >> 16U;
}

std::span<const Peak> PeakFinder::find(Backend& backend, const Volume& volume, float floor) {
    const std::size_t capacity = peaks_.size();
    in_brick_.reserve(static_cast<std::size_t>(volume.brick_count()));
    std::size_t count = backend.peaks().find(volume, floor, peaks_);
    left_out_ = count;
    while (count > capacity) {
        // What fitted is a sample of the rest: raise the floor to where about half a buffer should remain.
        const auto cut = peaks_.begin() + static_cast<std::ptrdiff_t>(capacity * capacity / 2 / count);
        std::nth_element(peaks_.begin(), cut, peaks_.end(), stronger);
        const float raised = std::nextafter(cut->value, 0.0F);
        if (raised <= floor) break;
        floor = raised;
        count = backend.peaks().find(volume, floor, peaks_);
    }
    left_out_ -= std::min(count, max_peaks);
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
    const std::span bytes = std::span(grade_ends_).first(256);
    distribute(found, graded_.data(), bytes, [](const Peak& peak) { return rank_of(peak) & 0xFFU; });
    distribute({graded_.data(), found.size()}, found.data(), bytes,
               [](const Peak& peak) { return rank_of(peak) >> 8U & 0xFFU; });
    distribute(found, graded_.data(), grade_ends_, [](const Peak& peak) { return grade_of(peak); });

    std::array<std::size_t, 256> quotas{};  // by place in their brick
    in_brick_.assign(static_cast<std::size_t>(volume.brick_count()), 0);
    // Once enough bricks have had their strongest, the weaker ones do not matter.
    std::size_t sorted = 0;
    while (sorted < found.size() && quotas[0] < max_peaks) {
        std::size_t end = sorted + 1;
        while (end < found.size() && rank_of(graded_[end]) == rank_of(graded_[sorted])) ++end;
        const std::span<Peak> equals(&graded_[sorted], end - sorted);
        if (equals.size() > 1) std::sort(equals.begin(), equals.end(), stronger);
        for (const Peak& peak : equals) {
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
