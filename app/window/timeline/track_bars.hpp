#pragma once

#include <optional>
#include <vector>

#include "app/window/reviewing/time_scale.hpp"
#include "store/stored.hpp"

namespace vs {

/// Tracks as bars along time, and as counts. However many there are, a view has only as many pieces as fit into it.
class TrackBars {
public:
    struct Frame {
        TimeSpan span;
        double pixel_s = 1;  ///< The time that one pixel stands for, before scaling.
        int most_rows = 1;
        double first_bin_s = 0, bin_s = 1;
        bool operator==(const Frame&) const = default;
    };
    struct Piece {
        TimeSpan span;
        int row = 0;
        int id = 0;  ///< 0 for several that are too short to tell apart.
        bool is_rejected = false;
    };
    struct View {
        std::vector<Piece> pieces;
        int rows = 1;
        std::vector<int> counts;  ///< For each bin, the tracks that live in some of it, less the rejected.
        int highest_count = 0;
    };

    /// Tracks that overlap get different rows, which stay the same in any view that has enough of them.
    void take(std::vector<TrackLife> lives);
    /// It is made anew only for another frame or other tracks.
    const View& view(const Frame& frame);
    /// In that row of the last view, the track that is nearest to the time. Null if none is within reach.
    [[nodiscard]] const TrackLife* nearest(double time_s, int row, double reach_s) const;
    /// In the last view.
    [[nodiscard]] std::optional<int> row_of_track(int id) const;

private:
    struct Bar {
        TrackLife life;
        int row = 0;
    };

    void add_piece(const Bar& bar, std::vector<std::size_t>& last_pieces, double pixel_s);

    std::vector<Bar> bars_;  ///< In order of their starts.
    std::optional<Frame> frame_;
    View view_;
};

}  // namespace vs
