#pragma once

#include <optional>
#include <vector>

#include "scene/file/document.hpp"

namespace vs {

/// `; did you mean "NEAREST"?`, or a list of the choices if none is near.
std::string suggest(std::string_view word, std::span<const std::string_view> choices);

/// Reads the values of one table. Each fault is an Error that gives the file, the line, the key and the cause.
class Fields {
public:
    /// `subject` starts each message after the place, such as `camera "north": ` or `volume.`.
    Fields(const toml::table& table, std::string title, std::string subject);

    [[nodiscard]] bool has(std::string_view key) const { return table_.contains(key); }
    [[nodiscard]] const toml::node& node(std::string_view key) const;
    /// That of the table if the key is absent.
    [[nodiscard]] unsigned line(std::string_view key) const;
    void allow_only(std::span<const std::string_view> keys) const;
    [[noreturn]] void fail(std::string_view key, const std::string& cause) const;

    /// The table `[key]`.
    [[nodiscard]] Fields table(std::string_view key) const;
    /// The tables `[[key]]`, of which there may be none and at most `limit`.
    [[nodiscard]] std::vector<const toml::table*> tables(std::string_view key, std::size_t limit) const;
    [[nodiscard]] std::string text(std::string_view key) const;
    [[nodiscard]] std::size_t choice(std::string_view key, std::span<const std::string_view> choices) const;
    [[nodiscard]] double number(std::string_view key, double min, double max, bool whole = false) const;
    /// `count` 0 is any length.
    [[nodiscard]] std::vector<double> numbers(std::string_view key, std::size_t count, double min, double max,
                                              bool whole = false) const;
    /// Row after row.
    [[nodiscard]] std::vector<double> matrix(std::string_view key, std::size_t least_rows, std::size_t columns) const;

private:
    [[nodiscard]] std::string place(std::string_view key) const;
    [[nodiscard]] double checked(std::string_view key, const toml::node& value, double min, double max,
                                 bool whole) const;

    const toml::table& table_;
    std::string title_, subject_;
};

}  // namespace vs
