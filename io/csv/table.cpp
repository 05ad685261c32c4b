#include "io/csv/table.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/ranges.h>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace vs {
namespace {

constexpr std::string_view formula_starts = "=+-@'\t\r";
constexpr std::size_t most_rows_above_header = 50, most_rows = 20000, most_columns = 16384;
constexpr std::size_t most_rows_of_a_part = 2'000'000;

std::string name_of(std::string_view heading) {
    heading.remove_prefix(heading.starts_with('#') ? 1 : 0);
    return lower_case(trimmed_cell(heading.substr(0, heading.find_first_of("(["))));
}

std::string plain_number(std::string_view cell) {
    std::string text = replaced(cell, "\u2212", "-");
    for (const std::string_view spacer : {"\u00A0", "\u202F", "\u2019", "'"}) text = replaced(text, spacer, " ");
    text = trimmed_cell(text);
    return text.substr(text.starts_with('+') ? 1 : 0);
}

bool is_digits(std::string_view text) {
    return text.find_first_not_of("0123456789") == std::string_view::npos;
}

/// Whether `mark` parts the whole of `digits` into thousands.
bool is_grouped(std::string_view digits, char mark) {
    digits.remove_prefix(digits.starts_with('-') ? 1 : 0);
    const std::size_t first = digits.find(mark);
    if (first < 1 || first > 3 || digits.starts_with('0') || !is_digits(digits.substr(0, first))) return false;
    for (digits.remove_prefix(first); digits.size() >= 4 && digits[0] == mark && is_digits(digits.substr(1, 3));)
        digits.remove_prefix(4);
    return digits.empty();
}

std::optional<double> number_with(std::string text, char decimal) {
    const std::string whole = text.substr(0, text.find(decimal));
    for (const char mark : {decimal == '.' ? ',' : '.', ' '}) {
        if (is_grouped(whole, mark)) text.replace(0, whole.size(), replaced(whole, {&mark, 1}, ""));
    }
    if (decimal == ',' && text.find('.') != std::string::npos) return std::nullopt;
    std::replace(text.begin(), text.end(), decimal, '.');
    return number_in(text);
}

}  // namespace

Table::Table(const Path& file, std::size_t max_bytes, std::vector<std::string> columns,
             std::vector<std::string> numbers, TextParts::Count parts)
    : title_(file.string()),
      columns_(std::move(columns)),
      numbers_(std::move(numbers)),
      parts_(file, max_bytes, parts),
      most_rows_(parts == TextParts::Count::one ? most_rows : most_rows_of_a_part) {
    const std::string contents = parts_.next();
    CsvReader reader(contents, "");
    for (const char separator : {',', ';', '\t', '|'}) {
        separator_ = separator;
        reader = CsvReader(contents, {&separator, 1});
        while (!is_header(header_) && !reader.at_end() && reader.line() <= most_rows_above_header)
            header_ = reader.next();
        if (is_header(header_)) break;
    }
    if (!is_header(header_)) throw Error("{}: no row names the columns {}", title_, fmt::join(columns_, ", "));
    if (header_.cells.size() > most_columns) throw Error("{}: it has more than {} columns", title_, most_columns);
    take_rows(reader);
}

bool Table::read_on() {
    if (parts_.at_end()) return false;
    if (last_row_.size() > 2 * TextParts::part_bytes)
        throw Error("{}:{}: a quote is not closed", title_, last_row_line_);
    const std::string contents = std::exchange(last_row_, {}) + parts_.next();
    take_rows(CsvReader(contents, {&separator_, 1}, last_row_line_));
    return true;
}

bool Table::is_header(const CsvRow& row) const {
    return std::ranges::all_of(
        columns_, [&](const std::string& name) { return std::ranges::count(row.cells, name, name_of) != 0; });
}

void Table::take_rows(CsvReader reader) {
    const auto key =
        static_cast<std::size_t>(std::ranges::find(header_.cells, columns_[0], name_of) - header_.cells.begin());
    rows_.clear();
    last_row_line_ = reader.line();
    while (!reader.at_end()) {
        const std::string_view rest = reader.rest();
        CsvRow row = reader.next();
        if (reader.at_end() && !parts_.at_end()) {
            last_row_ = rest;
            last_row_line_ = row.line;
            break;
        }
        if (row.cells.empty() || (row.cells.size() < columns_.size() && row.cells[0].starts_with('#'))) continue;
        if (!(key < row.cells.size() && number_in(row.cells[key])) && is_header(row)) continue;
        if (rows_.size() == most_rows_) throw Error("{}: it has more than {} rows", title_, most_rows_);
        if (row.cells.size() > header_.cells.size())
            throw Error("{}:{}: it has {} cells, but the header has {}", title_, row.line, row.cells.size(),
                        header_.cells.size());
        rows_.push_back(std::move(row));
    }
    note_decimal_marks();
}

void Table::note_decimal_marks() {
    for (const std::string& name : numbers_) {
        const std::optional<std::size_t> found = column(name);
        for (std::size_t row = 0; found && row < rows_.size(); ++row) {
            // Most cells can tell nothing new, and the test below is slow.
            const std::string_view cell = cell_at(row, *found);
            const auto points = std::ranges::count(cell, '.');
            if (cell.find(',') == std::string_view::npos && points <= (has_decimal_points_ ? 1 : 0)) continue;
            const std::string plain = plain_number(text(row, *found));
            const bool by_point = number_with(plain, '.').has_value();
            const bool by_comma = number_with(plain, ',').has_value();
            has_decimal_points_ = has_decimal_points_ || (by_point && !by_comma);
            has_decimal_commas_ = has_decimal_commas_ || (by_comma && !by_point);
        }
    }
}

std::optional<std::size_t> Table::column(std::string_view name) const {
    if (std::ranges::count(header_.cells, name, name_of) > 1)
        throw Error("{}:{}: two columns are named {}", title_, header_.line, name);
    const auto found = std::ranges::find(header_.cells, name, name_of);
    return found == header_.cells.end() ? std::nullopt : std::optional<std::size_t>(found - header_.cells.begin());
}

std::string Table::unit(std::size_t column) const {
    const std::string& heading = header_.cells[column];
    const std::size_t open = heading.find_first_of("([");
    return open == std::string::npos ? ""
                                     : name_of(heading.substr(open + 1, heading.find_first_of(")]", open) - open - 1));
}

std::string_view Table::cell_at(std::size_t row, std::size_t column) const {
    const std::vector<std::string>& cells = rows_[row].cells;
    return column < cells.size() ? std::string_view(cells[column]) : std::string_view();
}

std::string Table::text(std::size_t row, std::size_t column) const {
    const std::string_view cell = cell_at(row, column);
    return std::string(cell.substr(cell.starts_with('\'') && cell.find_first_of(formula_starts, 1) == 1 ? 1 : 0));
}

bool Table::lacks(std::size_t row, std::size_t column) const {
    constexpr auto words =
        std::to_array<std::string_view>({"", "-", "nan", "-nan", "na", "<na>", "n/a", "#n/a", "null", "none"});
    const std::string_view cell = cell_at(row, column);
    const bool ends_in_digit = !cell.empty() && cell.back() >= '0' && cell.back() <= '9';
    return !ends_in_digit && std::ranges::count(words, lower_case(std::string(cell))) > 0;
}

double Table::number(std::size_t row, std::size_t column) const {
    if (const auto simple = has_decimal_commas_ ? std::nullopt : number_in(cell_at(row, column))) return *simple;
    const std::string cell = text(row, column);
    const std::string plain = plain_number(cell);
    const std::optional<double> by_point = number_with(plain, '.');
    const std::optional<double> by_comma = number_with(plain, ',');
    const auto fault = [&](const char* what) {
        return Error("{}: {} is \"{:.40}\", which {}", place(row), name_of(header_.cells[column]), cell, what);
    };
    if (!by_point && !by_comma) throw fault("is not a number");
    if (!by_point || !by_comma || *by_point == *by_comma) return by_point ? *by_point : *by_comma;
    if (has_decimal_points_ != has_decimal_commas_) return has_decimal_points_ ? *by_point : *by_comma;
    if (!has_decimal_points_ && plain.find('.') != std::string::npos) return *by_point;
    if (!has_decimal_points_ && separator_ == ';') return *by_comma;
    throw fault("could be thousands or a fraction; use a decimal point throughout, and no other mark");
}

std::string Table::place(std::size_t row) const {
    return fmt::format("{}:{}", title_, rows_[row].line);
}

std::string csv_cell(std::string_view text) {
    const std::string cell = fmt::format("{}{}", text.find_first_of(formula_starts) == 0 ? "'" : "", text);
    return cell.find_first_of(",;|\"\t\r\n") == std::string::npos ? cell
                                                                  : fmt::format("\"{}\"", replaced(cell, "\"", "\"\""));
}

}  // namespace vs
