#pragma once

#include <vector>

#include "core/backend/backend.hpp"
#include "core/stages/peaks.hpp"

namespace vs {

class PeakFinder {
public:
    /// The most maxima that are examined in one frame.
    static constexpr std::size_t max_peaks = 4096;

    /// The maxima above `floor`, strongest first. Of too many, each brick's strongest are kept before any brick's
    /// next, so that a large, bright thing cannot crowd out a small one. Valid until the next call.
    std::span<const Peak> find(Backend& backend, const Volume& volume, float floor = 0);
    /// How many more there were at the last call.
    [[nodiscard]] std::size_t left_out() const { return left_out_; }

private:
    static constexpr std::size_t grades = std::size_t{1} << 15U;

    static std::size_t grade_of(const Peak& peak);
    void thin_out(std::span<Peak> found, const Volume& volume);

    std::size_t left_out_ = 0;
    std::vector<Peak> peaks_ = std::vector<Peak>(8 * max_peaks);
    std::vector<Peak> graded_ = std::vector<Peak>(8 * max_peaks);
    std::vector<std::uint32_t> grade_ends_ = std::vector<std::uint32_t>(grades);
    std::vector<std::uint8_t> in_brick_, places_ = std::vector<std::uint8_t>(8 * max_peaks);
};

}  // namespace vs
