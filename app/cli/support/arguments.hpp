// How a command declares its arguments. CLI11 is slow to compile, so only main.cpp sees it.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include <glm/vec2.hpp>

namespace vs {

/// An argument that makes no sense, whatever the files hold. The exit status is 2.
struct UsageError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Exactly `count` finite numbers between commas or x's, or a UsageError that shows the `form`.
std::vector<double> parse_numbers(std::string text, std::size_t count, const std::string& form);
double parse_number(const std::string& text, double min, double max, bool whole);
/// "1600x900".
glm::ivec2 parse_size(const std::string& text, int min, int max);

class Arguments {
public:
    enum class Count : std::uint8_t { optional, required, any };
    /// May throw a UsageError.
    using Read = std::function<void(const std::string&)>;

    virtual ~Arguments() = default;

    /// `flag` is such as "-o,--output", or has no dashes for a positional argument. `form` is such as "F.csv".
    virtual void option(const std::string& flag, const std::string& form, const std::string& help, Count count,
                        Read read) = 0;
    virtual void flag(const std::string& flag, bool& value, const std::string& help) = 0;

    template <class Value>
    void text(const std::string& flag, Value& value, const std::string& form, const std::string& help,
              Count count = Count::optional) {
        option(flag, form, help, count, [&value](const std::string& given) { value = given; });
    }

    /// One number from `min` to `max`, which is whole if `form` is "N".
    template <class Value>
    void number(const std::string& flag, Value& value, double min, double max, const std::string& form,
                const std::string& help) {
        option(flag, form, help, Count::optional,
               [=, &value](const std::string& given) { value = parse_number(given, min, max, form == "N"); });
    }
};

}  // namespace vs
