// How the report writes numbers, times, names and tables. All results are HTML.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace vs::report {

inline constexpr double hour_s = 3600, day_s = 24 * hour_s;

/// Such as "12,345".
std::string count_text(double count);
/// Such as "1 track" or "2 tracks".
std::string counted(double count, std::string_view one, std::string_view several = {});
/// With about three digits.
std::string number_text(double value);
/// Such as "4.2 s" or "3 h 05 min".
std::string duration_text(double seconds);
/// A person's text, which cannot turn the direction of what follows it.
std::string name_text(std::string_view text);
std::string aside(std::string_view html);
std::string figure(std::string_view title, std::string_view remark, std::string_view html);

/// Gives a store's times as times of day where those are known, and otherwise as the scene's.
class Calendar {
public:
    Calendar() = default;
    Calendar(std::optional<double> utc_zero_s, double utc_offset_h);

    [[nodiscard]] bool has_dates() const { return has_dates_; }
    /// Added to a time, it makes whole hours and days into multiples of their length.
    [[nodiscard]] double shift_s() const { return shift_s_; }
    /// Such as "UTC+02:00" or "scene time".
    [[nodiscard]] std::string name() const;
    /// To the second. A track knows its own zero, as the machine's clock may have been set during the run.
    [[nodiscard]] std::string instant(double time_s, std::optional<double> utc_zero_s = {}) const;
    /// As briefly as an axis allows whose marks are `step_s` apart.
    [[nodiscard]] std::string mark(double time_s, double step_s) const;

private:
    bool has_dates_ = false;
    double offset_s_ = 0, shift_s_ = 0;
};

class Table {
public:
    /// A head that starts with < is that of a column of words, and the others hold numbers.
    Table(std::string_view caption, std::initializer_list<std::string_view> heads);

    void add(std::initializer_list<std::string> cells, std::string_view anchor = {});
    [[nodiscard]] std::string html() const { return html_ + "</tbody></table>\n"; }

private:
    std::vector<const char*> classes_;
    std::string html_;
};

}  // namespace vs::report
