#pragma once

#include "track/claims.hpp"
#include "track/history.hpp"

namespace vs {

/// A table of the spots that the tracks claim at one moment. Each track fills its column, and then each camera goes
/// through its row, so neither has to take turns with others of its kind.
class Sharing {
public:
    void resize(std::size_t cameras, std::size_t tracks);
    /// They are in order of camera, and must stay where they are until the rows have been gone through. For mark(),
    /// `reach_m` is how far around them the track's spots lie.
    void post(std::size_t track, std::span<Claim> claims, double reach_m = 0);
    /// What its spots are marked with. One that insists takes them from older tracks.
    void set_mark(std::size_t track, std::uint32_t mark, bool insists) { marks_[track] = {mark, insists}; }

    /// Finds the spots that several claims want. Such a spot lies between their targets, so it says little of any one.
    /// Marks the claims that share, and takes the spot from any whose target is not in it.
    void settle(std::size_t camera, const Shot& shot);
    /// Gives the spots their owners, the oldest track first.
    void mark(std::size_t camera, Shot& shot);
    /// After that: whether older tracks had every spot of this one.
    [[nodiscard]] bool is_borrowed(std::size_t track) const;

private:
    struct Cell {
        int index = -1;  ///< Of the spot; negative for none.
        float reach_px = 0;
        std::uint16_t claim = 0;  ///< Its place among the track's.
        bool was_free = false;
    };
    struct Row {
        std::vector<Cell> cells;
        std::vector<std::uint8_t> counts;                  ///< Of the claims on each spot, up to 2.
        std::vector<std::pair<int, std::size_t>> sharers;  ///< Spots and tracks.
    };
    struct Mark {
        std::uint32_t owner = 0;
        bool insists = false;
    };

    std::vector<Row> rows_;
    std::vector<Claim*> claims_;  ///< The first of each track's.
    std::vector<Mark> marks_;
};

}  // namespace vs
