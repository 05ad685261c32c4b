// Text as people and other programs save it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace vs {

/// From UTF-8, or UTF-16 with a byte order mark. The mark is dropped, and lone carriage returns become newlines.
/// Throws an Error for broken UTF-16.
std::string to_utf8(std::string text);
/// What is not UTF-8 is taken for Windows-1252, in which Western spreadsheets save CSV.
std::string utf8_or_western(const std::string& text);

/// The parts between any of the `separators`, less the empty ones.
std::vector<std::string_view> split(std::string_view text, std::string_view separators = " \t\r\n");
/// Nothing unless all of `word` is a finite number.
std::optional<double> number_in(std::string_view word);

/// Less what follows each `#` on its line.
std::string without_comments(std::string text);

/// Changes ASCII letters alone.
std::string lower_case(std::string text);

/// With every `from` changed to `to`.
std::string replaced(std::string_view text, std::string_view from, std::string_view to);

}  // namespace vs
