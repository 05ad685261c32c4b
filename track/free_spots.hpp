#pragma once

#include <bit>
#include <cstring>
#include <vector>

#include "track/glimpses.hpp"

namespace vs {

/// Tells at once where spot_under() would find nothing, as it mostly does. It has a bit for each square of tiles, and
/// is small enough for every core to keep every camera's in its cache.
class FreeSpots {
public:
    /// `shot` may be null.
    void mark(const MotionMap& map, const Shot* shot) {
        for (shift_ = 0; greater(map.tile_count.x, map.tile_count.y) > most_cells << shift_;) ++shift_;
        bits_.assign(std::size_t{pitch} * most_cells + sizeof(std::uint64_t), 0);
        for (const Spot& spot : shot != nullptr ? shot->spots : std::span<const Spot>()) {
            if (spot.owner != 0) continue;
            const TileRect cells = cells_of(map.tiles_around(spot.seen.pixel, glm::vec2(reach_px_of(spot.seen) + 1)));
            for (int y = cells.low.y; y < cells.high.y; ++y) {
                for (int x = cells.low.x; x < cells.high.x; ++x) row_of(bits_.data(), pitch, y)[x / 8] |= 1U << x % 8;
            }
        }
    }

    [[nodiscard]] bool may_be_under(TileRect tiles) const {
        constexpr int widest = 56;
        const TileRect cells = cells_of(tiles);
        const int width = cells.high.x - cells.low.x;
        if (width > widest) return true;
        const auto word_at = [&](int y) {
            static_assert(std::endian::native == std::endian::little);
            std::uint64_t word = 0;
            std::memcpy(&word, row_of(bits_.data(), pitch, lesser(y, cells.high.y - 1)) + cells.low.x / 8, sizeof word);
            return word;
        };
        // Most have this few rows, and a loop's end could not be foreseen.
        std::uint64_t any = word_at(cells.low.y) | word_at(cells.low.y + 1) | word_at(cells.low.y + 2);
        for (int y = cells.low.y + 3; y < cells.high.y; ++y) any |= word_at(y);
        return (any >> cells.low.x % 8 & ((std::uint64_t{1} << width) - 1)) != 0;
    }

private:
    static constexpr int most_cells = 256, pitch = most_cells / 8;

    [[nodiscard]] TileRect cells_of(TileRect tiles) const {
        return {tiles.low >> shift_, ((tiles.high - 1) >> shift_) + 1};
    }

    std::vector<std::uint8_t> bits_;
    int shift_ = 0;
};

}  // namespace vs
