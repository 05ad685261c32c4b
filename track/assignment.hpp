#pragma once

#include <span>
#include <vector>

namespace vs {

/// Pairs rows with columns one to one at the least total cost, by shortest augmenting paths over the pairs offered.
class Assignment {
public:
    static constexpr int none = -1;

    Assignment();

    /// Starts a problem. A row that is left without a column costs `unpaired_cost`.
    void reset(std::size_t columns, double unpaired_cost);
    /// Offers the next row this column, at a cost that is not negative.
    void offer(std::size_t column, double cost) { edges_.push_back({column, cost}); }
    void end_row();
    /// Each row's column, or `none`.
    std::span<const int> solve();

private:
    struct Edge {
        std::size_t column;
        double cost;
    };
    struct Column {
        double price = 0;
        double distance = 0;
        int row = none, reached_from = none;
        int search = none;  ///< The row in whose search `distance` was set.
        bool settled = false;
    };

    void augment(int start);

    std::size_t real_columns_ = 0;
    double unpaired_cost_ = 0;
    std::vector<Edge> edges_;
    std::vector<std::size_t> row_ends_, touched_;
    std::vector<Column> columns_;  ///< The real ones, then one for each row that stands for leaving it unpaired.
    std::vector<int> choices_;
};

}  // namespace vs
