// CSV as people and their spreadsheets save it.
#pragma once

#include <optional>
#include <vector>

#include "core/base/files.hpp"
#include "io/csv/reader.hpp"
#include "io/csv/text_parts.hpp"

namespace vs {

/// Cells may be parted by commas, semicolons, tabs or bars, and quoted. Rows above the header, empty rows and repeats
/// of the header are passed over. Errors name the file and the line.
class Table {
public:
    /// The header is the first row that has all of `columns`, which are in lower case. Names are compared without
    /// their case, or a unit in brackets. The columns named in `numbers` show which decimal mark is in use.
    /// With many parts, it holds only the rows of the first.
    Table(const Path& file, std::size_t max_bytes, std::vector<std::string> columns, std::vector<std::string> numbers,
          TextParts::Count parts = TextParts::Count::one);

    /// Replaces the rows by those of the next part. False if there is none.
    bool read_on();

    [[nodiscard]] std::size_t size() const { return rows_.size(); }
    [[nodiscard]] std::optional<std::size_t> column(std::string_view name) const;
    /// What the header gives in brackets, or nothing.
    [[nodiscard]] std::string unit(std::size_t column) const;
    /// The inverse of csv_cell().
    [[nodiscard]] std::string text(std::size_t row, std::size_t column) const;
    /// Whether the cell is empty, or has a word that stands for no number, such as NaN or NA.
    [[nodiscard]] bool lacks(std::size_t row, std::size_t column) const;
    /// With a decimal point or comma, as the table's other numbers show. Throws an Error if it could be either.
    [[nodiscard]] double number(std::size_t row, std::size_t column) const;
    /// `landmarks.csv:14`.
    [[nodiscard]] std::string place(std::size_t row) const;

private:
    [[nodiscard]] bool is_header(const CsvRow& row) const;
    [[nodiscard]] std::string_view cell_at(std::size_t row, std::size_t column) const;
    void take_rows(CsvReader reader);
    void note_decimal_marks();

    std::string title_;
    std::vector<std::string> columns_, numbers_;
    TextParts parts_;
    std::size_t most_rows_;
    std::string last_row_;  ///< It waits for the next part, as a quoted cell may go on there.
    unsigned last_row_line_ = 0;
    char separator_ = ',';
    bool has_decimal_points_ = false, has_decimal_commas_ = false;
    CsvRow header_;
    std::vector<CsvRow> rows_;
};

/// Quoted where needed, and with an apostrophe before what a spreadsheet would take for a formula.
std::string csv_cell(std::string_view text);

}  // namespace vs
