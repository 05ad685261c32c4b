// Splits CSV into rows and cells. What they mean is for Table, or for a format that has no header, to say.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace vs {

struct CsvRow {
    unsigned line = 0;               ///< Where it starts, counted from 1.
    std::vector<std::string> cells;  ///< Trimmed. Empty ones keep their place, but for those at the end.
};

/// Reads one row at a time. A quote that is never closed takes the rest of the text.
class CsvReader {
public:
    /// Any of the `separators` ends a cell. `text` must outlive the reader.
    CsvReader(std::string_view text, std::string_view separators, unsigned first_line = 1);

    [[nodiscard]] bool at_end() const { return rest_.empty(); }
    [[nodiscard]] std::string_view rest() const { return rest_; }
    /// Where the next row starts.
    [[nodiscard]] unsigned line() const { return line_; }
    CsvRow next();

private:
    std::string quoted();

    std::string_view rest_;
    std::string cell_ends_;
    unsigned line_;
    std::size_t last_cells_ = 0;  ///< The next row is likely to have as many.
};

/// Less the blanks at both ends, which include the invisible ones that spreadsheets leave.
std::string trimmed_cell(std::string_view text);

}  // namespace vs
