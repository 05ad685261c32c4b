#include "engine/tools/report/wording.hpp"

#include <cmath>

#include <fmt/format.h>

#include "io/export/markup.hpp"
#include "io/export/tracks.hpp"

namespace vs::report {
namespace {

/// Such as "1:02:03.5".
std::string stopwatch_text(double time_s, bool has_tenths) {
    const long long tenths = has_tenths ? std::llround(std::abs(time_s) * 10) : 10 * std::llround(std::abs(time_s));
    return fmt::format("{}{}:{:02}:{:02}{}", time_s < 0 && tenths > 0 ? "−" : "", tenths / 36'000, tenths / 600 % 60,
                       tenths / 10 % 60, has_tenths ? fmt::format(".{}", tenths % 10) : "");
}

}  // namespace

std::string count_text(double count) {
    std::string digits = fmt::format("{:.0f}", count);
    for (auto at = std::ssize(digits) - 3; at > (count < 0 ? 1 : 0); at -= 3) digits.insert(at, ",");
    return digits;
}

std::string counted(double count, std::string_view one, std::string_view several) {
    if (count == 1) return fmt::format("1 {}", one);
    return fmt::format("{} {}{}", count_text(count), several.empty() ? one : several, several.empty() ? "s" : "");
}

std::string number_text(double value) {
    const double size = std::abs(value);
    if (size < 0.0005) return "0";
    if (size >= 99.95) return count_text(value);
    return fmt::format("{:.{}f}", value, size < 0.1 ? 3 : (size < 1 ? 2 : 1));
}

std::string duration_text(double seconds) {
    if (seconds < 0.005) return "0 s";
    if (seconds < 59.95) return fmt::format("{:.{}f} s", seconds, seconds < 1 ? 2 : 1);
    const long long whole = std::llround(seconds);
    if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
    if (seconds >= 100 * hour_s) return count_text(seconds / hour_s) + " h";
    const long long minutes = (whole + 30) / 60;
    return fmt::format("{} h {:02} min", minutes / 60, minutes % 60);
}

std::string name_text(std::string_view text) {
    return text.empty() ? "" : "<bdi>" + markup_text(text) + "</bdi>";
}

std::string aside(std::string_view html) {
    return fmt::format("<p class=\"aside\">{}</p>\n", html);
}

std::string figure(std::string_view title, std::string_view remark, std::string_view html) {
    return fmt::format("<figure><figcaption><b>{}</b> <small>{}</small></figcaption>\n{}</figure>\n", title, remark,
                       html);
}

Calendar::Calendar(std::optional<double> utc_zero_s, double utc_offset_h)
    : has_dates_(utc_zero_s.has_value()),
      offset_s_(60 * std::round(60 * utc_offset_h)),
      shift_s_(utc_zero_s ? *utc_zero_s + offset_s_ : 0) {}

std::string Calendar::name() const {
    if (!has_dates_) return "scene time";
    const long minutes = std::lround(std::abs(offset_s_) / 60);
    return minutes == 0 ? "UTC"
                        : fmt::format("UTC{}{:02}:{:02}", offset_s_ < 0 ? "−" : "+", minutes / 60, minutes % 60);
}

std::string Calendar::instant(double time_s, std::optional<double> utc_zero_s) const {
    if (!has_dates_) return stopwatch_text(time_s, true);
    return iso_8601(time_s + (utc_zero_s ? *utc_zero_s + offset_s_ : shift_s_)).substr(0, 19).replace(10, 1, " ");
}

std::string Calendar::mark(double time_s, double step_s) const {
    if (!has_dates_) return stopwatch_text(time_s, false);
    const std::string whole = instant(time_s);
    return step_s >= day_s ? whole.substr(0, 10) : whole.substr(11, step_s < 60 ? 8 : 5);
}

Table::Table(std::string_view caption, std::initializer_list<std::string_view> heads)
    : html_(fmt::format("<table><caption>{}</caption><thead><tr>", caption)) {
    for (const std::string_view head : heads) {
        const bool has_words = head.starts_with('<');
        classes_.push_back(has_words ? " class=\"words\"" : "");
        html_ += fmt::format("<th{}>{}</th>", classes_.back(), head.substr(has_words ? 1 : 0));
    }
    html_ += "</tr></thead><tbody>\n";
}

void Table::add(std::initializer_list<std::string> cells, std::string_view anchor) {
    html_ += anchor.empty() ? "<tr>" : fmt::format("<tr id=\"{}\">", anchor);
    std::size_t column = 0;
    for (const std::string& cell : cells) html_ += fmt::format("<td{}>{}</td>", classes_.at(column++), cell);
    html_ += "</tr>\n";
}

}  // namespace vs::report
