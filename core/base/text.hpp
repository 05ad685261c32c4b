// Text as people and other programs save it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace vs {

/// What becomes of text that is neither UTF-8 nor UTF-16.
enum class NotUtf8 : std::uint8_t {
    kept,          ///< For a parser that names the line at fault, or a format that holds raw bytes.
    windows_1252,  ///< Western spreadsheets save CSV so.
};

/// From UTF-8, or UTF-16 with a byte order mark. The mark is dropped, and lone carriage returns become newlines.
/// Throws an Error for broken UTF-16 or Windows-1252.
std::string to_utf8(std::string text, NotUtf8 otherwise = NotUtf8::kept);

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
