// YAML, XML, JSON and TOML as one kind of tree, so that a format's reader does not depend on its syntax.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace vs::calibration {

/// A value, a list, or a table.
struct Node {
    std::string key;  ///< As written; empty in a list.
    std::string text;
    std::vector<Node> children;

    /// Case and punctuation do not count: `Camera_Matrix` is "cameramatrix". Null if it is absent.
    [[nodiscard]] const Node* find(std::string_view name) const;
    /// The first of `names` that is there.
    [[nodiscard]] const Node* find_any(std::span<const std::string_view> names) const;
    /// Throws an Error if it is absent.
    [[nodiscard]] const Node& at(std::string_view name) const;

    /// All the numbers in it, row after row; in an OpenCV matrix, those of `data`. Throws an Error at anything else.
    [[nodiscard]] std::vector<double> numbers() const;
    [[nodiscard]] std::vector<double> numbers(std::size_t count) const;
    [[nodiscard]] double number() const { return numbers(1)[0]; }
    /// How many values numbers() would read.
    [[nodiscard]] std::size_t count() const;
    [[nodiscard]] bool is_true() const;
};

/// In lower case, and without anything but letters and digits.
std::string plain_key(std::string_view key);

/// Refuses trees that are too deep or too large, as YAML's aliases can make of a small file.
class TreeLimits {
public:
    void admit(int depth);

private:
    std::size_t nodes_ = 0;
};

// Each throws an Error with the line where it can.
Node parse_yaml(std::string text);
Node parse_xml(const std::string& text);
Node parse_json(const std::string& text);
Node parse_toml(const std::string& text);

}  // namespace vs::calibration
