#include "track/assignment.hpp"

#include <algorithm>
#include <utility>

namespace vs {

Assignment::Assignment() {
    // Room for a thousand tracks among eight thousand detections, so that a frame allocates nothing.
    constexpr std::size_t rows = 1024;
    edges_.reserve(32 * rows);
    row_ends_.reserve(rows + 1);
    touched_.reserve(9 * rows);
    columns_.reserve(9 * rows);
    choices_.reserve(rows);
}

void Assignment::reset(std::size_t columns, double unpaired_cost) {
    real_columns_ = columns;
    unpaired_cost_ = unpaired_cost;
    edges_.clear();
    row_ends_.assign(1, 0);
}

void Assignment::end_row() {
    offer(real_columns_ + row_ends_.size() - 1, unpaired_cost_);
    row_ends_.push_back(edges_.size());
}

/// Dijkstra's search from a new row to the nearest free column. Prices keep the reduced costs from being negative.
void Assignment::augment(int start) {
    touched_.clear();
    std::size_t nearest = 0;
    for (int row = start; row != none; row = columns_[nearest].row) {
        const auto index = static_cast<std::size_t>(row);
        const std::span<const Edge> edges(&edges_[row_ends_[index]], row_ends_[index + 1] - row_ends_[index]);
        double base = 0;
        for (const Edge& edge : edges) {
            if (row != start && edge.column == nearest)
                base = columns_[nearest].distance - edge.cost - columns_[nearest].price;
        }
        for (const Edge& edge : edges) {
            Column& column = columns_[edge.column];
            const double distance = base + edge.cost + column.price;
            if (std::exchange(column.search, start) != start) {
                touched_.push_back(edge.column);
                column.settled = false;
            } else if (column.settled || distance >= column.distance) {
                continue;
            }
            column.distance = distance;
            column.reached_from = row;
        }
        nearest = *std::min_element(touched_.begin(), touched_.end(), [&](std::size_t a, std::size_t b) {
            return std::pair(columns_[a].settled, columns_[a].distance) <
                   std::pair(columns_[b].settled, columns_[b].distance);
        });
        columns_[nearest].settled = true;
    }
    const double length = columns_[nearest].distance;
    for (const std::size_t column : touched_) {
        if (columns_[column].settled) columns_[column].price += length - columns_[column].distance;
    }
    for (int column = static_cast<int>(nearest); column != none;) {
        Column& taken = columns_[static_cast<std::size_t>(column)];
        taken.row = taken.reached_from;
        column = std::exchange(choices_[static_cast<std::size_t>(taken.row)], column);
    }
}

std::span<const int> Assignment::solve() {
    const std::size_t rows = row_ends_.size() - 1;
    columns_.assign(real_columns_ + rows, {});
    choices_.assign(rows, none);
    for (std::size_t row = 0; row < rows; ++row) augment(static_cast<int>(row));
    for (int& choice : choices_) choice = std::cmp_less(choice, real_columns_) ? choice : none;
    return choices_;
}

}  // namespace vs
