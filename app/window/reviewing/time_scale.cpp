#include "app/window/reviewing/time_scale.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "io/export/tracks.hpp"
#include "io/source/date.hpp"

namespace vs {
namespace {

constexpr double hour_s = 3600, day_s = 24 * hour_s;
/// Of a shorter recording, one wants to know how far in a thing is.
constexpr double long_recording_s = 600;

struct Step {
    double length_s = 0;
    int parts = 0;
};

Step step_of(double least_s) {
    constexpr auto steps = std::to_array<Step>({
        {0.001, 1}, {0.002, 2}, {0.005, 5}, {0.01, 5}, {0.02, 4}, {0.05, 5},   {0.1, 5},    {0.2, 4},    {0.5, 5},
        {1, 5},     {2, 4},     {5, 5},     {10, 5},   {15, 3},   {30, 6},     {60, 6},     {120, 4},    {300, 5},
        {600, 5},   {900, 3},   {1800, 6},  {3600, 6}, {7200, 4}, {10'800, 3}, {21'600, 6}, {43'200, 4}, {day_s, 4},
    });
    const auto* const found = std::ranges::lower_bound(steps, least_s, {}, &Step::length_s);
    return found != steps.end() ? *found : Step{day_s * std::exp2(std::ceil(std::log2(least_s / day_s))), 2};
}

std::tm local_parts(double unix_s) {
    const auto whole = static_cast<std::time_t>(std::floor(unix_s));
    std::tm parts{};
    localtime_r(&whole, &parts);
    return parts;
}

/// What a clock on the wall reads then, as seconds from 1970; without a time of day, the time itself.
double wall_s(const TimeScale& scale, double time_s) {
    const double unix_s = scale.utc_zero_s.value_or(0) + time_s;
    return scale.is_local ? unix_s + static_cast<double>(local_parts(unix_s).tm_gmtoff) : unix_s;
}

double time_at_wall(const TimeScale& scale, double wanted_s) {
    double time_s = wanted_s - scale.utc_zero_s.value_or(0);
    // The second round is for summer time, which may begin or end within the zone's offset.
    for (int round = 0; round < 2; ++round) time_s += wanted_s - wall_s(scale, time_s);
    return time_s;
}

/// A time of day begins with its hours, and any other ends with its seconds.
std::optional<double> seconds_in(std::string_view word, bool is_time_of_day) {
    const bool is_negative = !is_time_of_day && word.starts_with('-');
    const std::vector<std::string_view> parts = split(word.substr(is_negative ? 1 : 0), ":");
    if (parts.empty() || parts.size() > 3) return std::nullopt;
    double seconds = 0;
    for (std::size_t index = 0; index < (is_time_of_day ? 3 : parts.size()); ++index) {
        const double part = index < parts.size() ? number_in(parts[index]).value_or(-1) : 0;
        // 22.30 is how some write 22:30, so it must not pass for 22:18.
        const bool is_seconds = index + 1 == (is_time_of_day ? 3 : parts.size());
        if (part < 0 || (index > 0 && part >= 60) || (!is_seconds && part != std::floor(part))) return std::nullopt;
        seconds = 60 * seconds + part;
    }
    if (seconds > (is_time_of_day ? day_s : 1e10)) return std::nullopt;
    return is_negative ? -seconds : seconds;
}

}  // namespace

TimeScale TimeScale::of(TimeStyle style, std::optional<double> utc_zero_s, TimeSpan whole, bool is_live) {
    const bool is_elapsed =
        !is_live && (style == TimeStyle::elapsed || (style == TimeStyle::usual && whole.length_s() < long_recording_s));
    if (is_elapsed || !utc_zero_s) return {std::nullopt, whole.to_s};
    return {utc_zero_s, whole.to_s, style == TimeStyle::local};
}

TimeStyle TimeScale::style() const {
    if (!utc_zero_s) return TimeStyle::elapsed;
    return is_local ? TimeStyle::local : TimeStyle::utc;
}

std::string TimeScale::text(double time_s, int decimals) const {
    // Whole seconds are cut off, as a clock does.
    const double unit = std::pow(10.0, decimals > 0 ? decimals : 3);
    const double rounded_s = std::round(wall_s(*this, time_s) * unit) / unit;
    double size_s = utc_zero_s ? rounded_s - day_s * std::floor(rounded_s / day_s) : std::abs(rounded_s);
    if (decimals == 0) size_s = std::floor(size_s);
    const char* sign = !utc_zero_s && rounded_s < 0 && size_s > 0 ? "-" : "";
    const std::string seconds =
        fmt::format("{:0{}.{}f}", std::fmod(size_s, 60), decimals > 0 ? decimals + 3 : 2, decimals);
    const double minutes = std::floor(size_s / 60);
    if (!utc_zero_s && std::max(size_s, end_s) < hour_s) return fmt::format("{}{:.0f}:{}", sign, minutes, seconds);
    return fmt::format("{}{:0{}.0f}:{:02.0f}:{}", sign, std::floor(minutes / 60), utc_zero_s ? 2 : 1,
                       std::fmod(minutes, 60), seconds);
}

std::string TimeScale::full(double time_s) const {
    return utc_zero_s ? date(time_s) + " " + text(time_s, 0) : text(time_s, 2);
}

std::string TimeScale::date(double time_s) const {
    return utc_zero_s ? iso_8601(wall_s(*this, time_s)).substr(0, 10) : "";
}

double TimeScale::utc_offset_s(double time_s) const {
    return std::round(wall_s(*this, time_s) - utc_zero_s.value_or(0) - time_s);
}

std::string TimeScale::zone(double time_s) const {
    if (!utc_zero_s) return {};
    const char* name = is_local ? local_parts(*utc_zero_s + time_s).tm_zone : "UTC";
    return name != nullptr ? name : "";
}

std::optional<double> TimeScale::parse(const std::string& text, std::optional<double> after_s) const {
    const std::string pointed = replaced(text, ",", ".");
    if (const std::vector<std::string_view> words = split(pointed);
        !utc_zero_s || (!words.empty() && words.back().ends_with('s'))) {
        const std::vector<std::string_view> numbers = split(pointed, " s");
        return numbers.size() == 1 ? seconds_in(numbers[0], false) : std::nullopt;
    }
    const std::string plain = replaced(pointed, "UTC", "Z");
    if (is_local && plain.find('Z') != std::string::npos) return TimeScale{utc_zero_s, end_s}.parse(plain, after_s);
    const std::vector<std::string_view> words = split(plain, " TZ");
    if (words.empty() || words.size() > 2) return std::nullopt;
    const std::optional<double> of_day_s = seconds_in(words.back(), true);
    if (const std::optional<DateTime> midnight = date_time_in(fmt::format("{} 00:00:00", words.front()))) {
        if (words.size() == 2 && !of_day_s) return std::nullopt;
        return time_at_wall(*this, midnight->seconds + of_day_s.value_or(0));
    }
    if (words.size() == 2 || !of_day_s) return std::nullopt;
    const double days = (wall_s(*this, after_s.value_or(end_s)) - *of_day_s) / day_s;
    return time_at_wall(*this, *of_day_s + day_s * (after_s ? std::ceil(days) : std::floor(days)));
}

std::optional<double> TimeScale::parse_near(const std::string& text, double near_s, TimeSpan whole) const {
    const std::optional<double> nearest_s = parse(text, near_s - day_s / 2);
    if (!nearest_s || whole.has(*nearest_s)) return nearest_s;
    const std::optional<double> other_s = *nearest_s < whole.from_s ? parse(text, near_s) : parse(text, near_s - day_s);
    return other_s && whole.has(*other_s) ? other_s : nearest_s;
}

const char* TimeScale::typing_help() const {
    return utc_zero_s ? "Type 22:30, 22:30:05.5 or 2026-06-01 22:30." : "Type seconds, m:ss or h:mm:ss.";
}

double TimeScale::round_step_s(double least_s) {
    return step_of(least_s).length_s;
}

double TimeScale::round_down(double time_s, double step_s) const {
    const double shown_s = wall_s(*this, time_s);
    return time_s - (shown_s - step_s * std::floor(shown_s / step_s));
}

std::vector<TimeScale::Tick> TimeScale::ticks(TimeSpan span, double least_step_s) const {
    const Step step = step_of(least_step_s);
    const int decimals = std::max(static_cast<int>(std::ceil(-std::log10(step.length_s) - 1e-9)), 0);
    const double first_s = round_down(span.from_s, step.length_s);
    std::vector<Tick> all;
    for (int count = 0; count < 10'000; ++count) {
        const double time_s = first_s + count * step.length_s / step.parts;
        if (time_s > span.to_s + 1e-6) break;
        if (time_s < span.from_s - 1e-6) continue;
        all.push_back({time_s, count % step.parts == 0 ? text(time_s, decimals) : ""});
        if (utc_zero_s && !all.back().label.empty() && (step.length_s >= day_s || text(time_s) == "00:00:00.000"))
            all.back().label = date(time_s);
    }
    return all;
}

}  // namespace vs
