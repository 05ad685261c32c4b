// A look at a few rows of a camera's last two pictures. What concerns a whole picture shows in any part of it, and a
// few rows are cheap to fetch from a GPU.
#pragma once

#include <array>
#include <span>

#include "core/backend/cutouts.hpp"

namespace vs {

/// Whether a picture is an even black or white.
enum class Shade : std::uint8_t { other, black, white };

/// Short runs of pixels, spread evenly over a picture. Each is called a cell.
struct PictureSample {
    static constexpr int rows = 8, most_columns = 16, longest_run = 64;
    static constexpr std::size_t most_cells = std::size_t{rows} * most_columns;

    int columns = 0, run = 0;
    Levels levels;
    std::array<std::array<std::uint16_t, longest_run>, most_cells> codes{};  ///< Row after row.

    static void order(Cutouts& cutouts, const Frame& frame);
    PictureSample(const Cutouts& cutouts, const Frame& frame);
    [[nodiscard]] Shade shade() const;
};

/// A number for each cell.
using CellValues = std::array<float, PictureSample::most_cells>;

/// How each cell looks and has changed, in grey levels. What covers little of a cell, as a bird or a snowflake does,
/// hardly enters `shift` and `spread`.
struct Glance {
    std::size_t columns = 0, cells = 0;
    CellValues level{};     ///< Now.
    CellValues contrast{};  ///< The usual distance of a pixel from the cell's level, before.
    CellValues shift{};     ///< How much brighter it has become.
    CellValues spread{};    ///< The usual distance of a pixel's change from that.
    /// The mean square of the fine detail that both pictures have. Noise and snow leave it near 0, on either side.
    CellValues detail{};
    Shade shade = Shade::other;
    bool is_copy = true;  ///< No pixel has changed.

    /// The pictures must have the same size and levels.
    Glance(const PictureSample& before, const PictureSample& now);
};

}  // namespace vs
