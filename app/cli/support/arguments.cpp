#include "app/cli/support/arguments.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <fmt/core.h>

namespace vs {

std::vector<double> parse_numbers(std::string text, std::size_t count, const std::string& form) {
    std::replace_if(
        text.begin(), text.end(), [](char letter) { return letter == 'x' || letter == 'X'; }, ',');
    std::erase_if(text, [](char letter) { return letter == ' ' || letter == '+'; });
    std::vector<double> values;
    for (std::size_t start = 0; start < text.size();) {
        const std::size_t stop = std::min(text.find(',', start), text.size());
        double value = 0;
        const auto [end, error] = std::from_chars(text.data() + start, text.data() + stop, value);
        if (error != std::errc() || end != text.data() + stop || !std::isfinite(value))
            throw UsageError("expected " + form);
        values.push_back(value);
        start = stop + 1;
    }
    if (values.size() != count) throw UsageError("expected " + form);
    return values;
}

double parse_number(const std::string& text, double min, double max, bool whole) {
    const std::string form = fmt::format("a {}number from {:g} to {:g}", whole ? "whole " : "", min, max);
    const double number = parse_numbers(text, 1, form)[0];
    if (number < min || number > max || (whole && number != std::floor(number))) throw UsageError("expected " + form);
    return number;
}

glm::ivec2 parse_size(const std::string& text, int min, int max) {
    const std::string form = fmt::format("WIDTHxHEIGHT, each a whole number from {} to {}", min, max);
    const std::vector<double> size = parse_numbers(text, 2, form);
    for (const double side : size) {
        if (side < min || side > max || side != std::floor(side)) throw UsageError("expected " + form);
    }
    return {size[0], size[1]};
}

}  // namespace vs
