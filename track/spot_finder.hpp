#pragma once

#include <array>
#include <vector>

#include "core/base/share_out.hpp"
#include "core/results/observation.hpp"
#include "core/stages/spots.hpp"
#include "track/pixel_grid.hpp"

namespace vs {

/// Finds every thing that moves in some pictures, whatever the other cameras see. Of the blobs that the backend
/// measures, it decides which are things of their own, as in a flock, and which make up one large thing.
class SpotFinder {
public:
    SpotFinder();

    /// `found` is what the backend has made of those jobs.
    void sort(std::span<const SpotJob> jobs, const SpotKernels::Found& found, ShareOut share_out = nullptr);
    /// A job's spots from the top of the picture down, without their camera and time.
    [[nodiscard]] std::span<const Observation> spots(std::size_t job) const { return pictures_[job].spots; }
    /// How many blobs it had, if that was too many to give any spot; otherwise 0.
    [[nodiscard]] std::uint32_t overflow(std::size_t job) const { return counts_[job] > max_blobs ? counts_[job] : 0; }

private:
    enum class Fate : std::uint8_t { own, part, gone };

    struct Sorting {
        std::span<const Blob> blobs;
        std::vector<Fate> fates;
        std::vector<glm::vec2> places;  ///< The column of each blob, and the row of its seed.
        PixelGrid grid;
        std::vector<std::pair<float, std::uint32_t>> large;  ///< The heaviest first.
        std::vector<std::uint32_t> within;
        std::vector<Observation> spots;

        void sort_out(int width);
        void judge(std::uint32_t whole);
    };

    std::array<Sorting, max_cameras> pictures_;
    std::array<std::uint32_t, max_cameras> counts_{};
};

}  // namespace vs
