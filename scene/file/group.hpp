// What a scene says, as the TOML text of each value. Saving compares these.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <glm/mat3x3.hpp>

namespace vs {

/// Keys of one table that say one thing. An empty value is a key to leave out.
struct Group {
    std::string table;
    std::optional<std::size_t> index;  ///< In a list of tables, such as [[camera]].
    std::vector<std::pair<std::string, std::string>> values;
    bool is_explicit = false;  ///< Written even where the file says the same by default or in another way.
};

namespace toml_text {

std::string real(double value);
/// Rounded to so many decimal places.
std::string real(double value, int decimals);
std::string reals(const std::vector<double>& values);
/// Row after row.
std::string rotation(const glm::dmat3& matrix);
std::string in_quotes(const std::string& text);
/// One path, a list of them, or nothing.
std::string paths(const std::vector<std::string>& written);

/// Nothing for an empty one.
std::string path_text(const std::string& path);
/// Nothing for the default.
std::string unless(double value, double usual);

}  // namespace toml_text
}  // namespace vs
