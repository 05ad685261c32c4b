#pragma once

#include <array>
#include <vector>

#include "core/backend/backend.hpp"
#include "core/results/observation.hpp"
#include "core/stages/spots.hpp"

namespace vs {

/// Finds every thing that moves in some pictures, whatever the other cameras see. Of the blobs that the backend
/// measures, it decides which are things of their own, as in a flock, and which make up one large thing.
class SpotFinder {
public:
    SpotFinder();

    void find(Backend& backend, std::span<const SpotJob> jobs);
    /// A job's spots from the top of the picture down, without their camera and time.
    [[nodiscard]] std::span<const Observation> spots(std::size_t job) const {
        return std::span(spots_).subspan(ends_[job], ends_[job + 1] - ends_[job]);
    }
    /// How many blobs it had, if that was too many to give any spot; otherwise 0.
    [[nodiscard]] std::uint32_t overflow(std::size_t job) const { return counts_[job] > max_blobs ? counts_[job] : 0; }

private:
    enum class Fate : std::uint8_t { own, part, gone };

    /// `keys` are those of one picture's blobs.
    void sort_out(std::span<const std::uint64_t> keys, int width);
    void judge(std::uint32_t whole, std::span<const std::uint64_t> keys, int width);

    std::vector<Blob> blobs_;
    std::vector<std::uint64_t> keys_;  ///< A blob's job, seed and kind, and below them its index.
    std::vector<Fate> fates_;
    std::vector<std::uint32_t> large_, within_;
    std::vector<Observation> spots_;
    std::array<std::uint32_t, max_cameras> counts_{};
    std::array<std::size_t, max_cameras + 1> ends_{};
};

}  // namespace vs
