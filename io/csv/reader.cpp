#include "io/csv/reader.hpp"

#include <algorithm>

namespace vs {

CsvReader::CsvReader(std::string_view text, std::string_view separators, unsigned first_line)
    : rest_(text), cell_ends_(std::string(separators) + '\n'), line_(first_line) {}

std::string CsvReader::quoted() {
    std::string cell;
    do {
        const std::size_t end = std::min(rest_.find('"', 1), rest_.size());
        cell.append(rest_.substr(1, end - 1));
        rest_.remove_prefix(std::min(end + 1, rest_.size()));
        if (rest_.starts_with('"')) cell += '"';
    } while (rest_.starts_with('"'));
    line_ += static_cast<unsigned>(std::ranges::count(cell, '\n'));
    return cell;
}

CsvRow CsvReader::next() {
    CsvRow row{line_};
    row.cells.reserve(last_cells_);
    for (bool more = true; more;) {
        rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size()));
        const std::string start = rest_.starts_with('"') ? quoted() : "";
        const std::size_t end = std::min(rest_.find_first_of(cell_ends_), rest_.size());
        const std::string_view bare = rest_.substr(0, end);
        row.cells.push_back(start.empty() ? trimmed_cell(bare) : trimmed_cell(start + std::string(bare)));
        more = end < rest_.size() && rest_[end] != '\n';
        rest_.remove_prefix(std::min(end + 1, rest_.size()));
    }
    ++line_;
    last_cells_ = row.cells.size();
    while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
    return row;
}

std::string trimmed_cell(std::string_view text) {
    const auto is_visible = [](char letter) { return letter > ' ' && letter <= '~'; };
    if (!text.empty() && is_visible(text.front()) && is_visible(text.back())) return std::string(text);
    for (std::size_t size = 0; size != text.size();) {
        size = text.size();
        for (const std::string_view blank : {" ", "\t", "\r", "\u00A0", "\uFEFF", "\u200B", "\x1A"}) {
            if (text.starts_with(blank)) text.remove_prefix(blank.size());
            if (text.ends_with(blank)) text.remove_suffix(blank.size());
        }
    }
    return std::string(text);
}

}  // namespace vs
