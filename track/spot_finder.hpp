#pragma once

#include <span>
#include <vector>

#include "core/results/observation.hpp"
#include "core/stages/spots.hpp"
#include "track/pixel_grid.hpp"
#include "track/ranking.hpp"

namespace vs {

/// Finds every thing that moves in one picture, whatever the other cameras see. Of the blobs that the backend measures,
/// it decides which are things of their own, as in a flock, and which make up one large thing.
class SpotFinder {
public:
    /// The spots from the top of the picture down, without their camera and time. They last until the next call.
    std::span<const Observation> sort_out(std::span<const Blob> blobs, int width);

private:
    enum class Fate : std::uint8_t { own, part, gone };

    void judge(std::span<const Blob> blobs, std::uint32_t whole);

    std::vector<Fate> fates_;
    std::vector<glm::vec2> places_;  ///< The column of each blob, and the row of its seed.
    PixelGrid grid_;
    Ranking large_;  ///< By weight.
    std::vector<std::uint32_t> within_, kept_;
    std::vector<Observation> spots_;
};

}  // namespace vs
