#include "app/window/reviewing/time_scale.hpp"

#include <cmath>
#include <vector>

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "io/export/tracks.hpp"
#include "io/source/date.hpp"

namespace vs {
namespace {

constexpr double day_s = 86'400;

/// Empty unless each part is one.
std::vector<double> numbers_in(std::string_view word, std::string_view separator) {
    std::vector<double> numbers;
    for (const std::string_view part : split(word, separator)) {
        const std::optional<double> number = number_in(part);
        if (!number) return {};
        numbers.push_back(*number);
    }
    return numbers;
}

/// A time of day begins with its hours, and a duration ends with its seconds.
std::optional<double> seconds_in(std::string_view word, bool is_time_of_day) {
    std::vector<double> parts = numbers_in(word, ":");
    if (parts.empty() || parts.size() > 3) return std::nullopt;
    if (is_time_of_day) parts.resize(3);
    double seconds = 0;
    for (const double part : parts) seconds = 60 * seconds + part;
    return is_time_of_day && (seconds < 0 || seconds > day_s) ? std::nullopt : std::optional(seconds);
}

}  // namespace

std::string TimeScale::brief(double time_s) const {
    return utc_zero_s ? full(time_s).substr(11) : fmt::format("{:.1f}", time_s);
}

std::string TimeScale::full(double time_s) const {
    return utc_zero_s ? replaced(iso_8601(*utc_zero_s + time_s).substr(0, 19), "T", " ")
                      : fmt::format("{:.2f} s", time_s);
}

std::optional<double> TimeScale::parse(const std::string& text, std::optional<double> after_s) const {
    const std::string pointed = replaced(text, ",", ".");
    const std::vector<std::string_view> words = split(pointed, utc_zero_s ? " TZ" : " s");
    if (words.empty() || words.size() > 2) return std::nullopt;
    if (!utc_zero_s) return words.size() == 1 ? seconds_in(words[0], false) : std::nullopt;
    const std::optional<double> of_day_s = seconds_in(words.back(), true);
    if (const std::optional<DateTime> midnight = date_time_in(fmt::format("{} 00:00:00", words.front()))) {
        if (words.size() == 2 && !of_day_s) return std::nullopt;
        return midnight->seconds + of_day_s.value_or(0) - *utc_zero_s;
    }
    if (words.size() == 2 || !of_day_s) return std::nullopt;
    const double first_s = *of_day_s - *utc_zero_s;
    const double days = after_s ? std::ceil((*after_s - first_s) / day_s) : std::floor((end_s - first_s) / day_s);
    return first_s + day_s * days;
}

}  // namespace vs
