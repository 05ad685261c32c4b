#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace vs {

enum class TimeStyle : std::uint8_t {
    usual,  ///< UTC for live cameras and long recordings.
    elapsed,
    utc,
    local,
};

struct TimeSpan {
    double from_s = 0, to_s = 0;

    [[nodiscard]] double length_s() const { return to_s - from_s; }
    [[nodiscard]] bool has(double time_s) const { return time_s >= from_s && time_s <= to_s; }
    bool operator==(const TimeSpan&) const = default;
};

/// How every time in the window is shown and typed: as m:ss or h:mm:ss of the scene's time, or as the time of day.
struct TimeScale {
    struct Tick {
        double time_s = 0;
        std::string label;  ///< Empty for a small one.
    };

    std::optional<double> utc_zero_s;  ///< With it, times are times of day.
    double end_s = 0;                  ///< The last that there is.
    bool is_local = false;

    /// Without a `utc_zero_s` there is no time of day, and with live cameras nothing else.
    static TimeScale of(TimeStyle style, std::optional<double> utc_zero_s, TimeSpan whole, bool is_live);
    [[nodiscard]] TimeStyle style() const;

    /// "0:12.345", or "22:30:05.345".
    [[nodiscard]] std::string text(double time_s, int decimals = 3) const;
    /// "0:12.3", or "22:30:05".
    [[nodiscard]] std::string brief(double time_s) const { return text(time_s, utc_zero_s ? 0 : 1); }
    /// "0:12.35", or "2026-06-01 22:30:05".
    [[nodiscard]] std::string full(double time_s) const;
    // These two are empty unless times are times of day.
    [[nodiscard]] std::string date(double time_s) const;
    /// "UTC", or "CEST".
    [[nodiscard]] std::string zone(double time_s) const;

    /// How far the times of day are ahead of UTC then.
    [[nodiscard]] double utc_offset_s(double time_s) const;

    /// Takes seconds, m:ss or h:mm:ss; for times of day, hh:mm or hh:mm:ss, with or without a date before it. "12.3 s"
    /// is always the scene's time. A time of day is the first after `after_s`, or without that the last up to the end.
    [[nodiscard]] std::optional<double> parse(const std::string& text, std::optional<double> after_s = {}) const;
    /// The same, but a time of day is the nearest to `near_s`, and if it can be, within `whole`.
    [[nodiscard]] std::optional<double> parse_near(const std::string& text, double near_s, TimeSpan whole) const;
    /// A sentence on what can be typed.
    [[nodiscard]] const char* typing_help() const;

    /// The least of the round lengths of time, such as 5 s or 15 min, that is at least so long.
    static double round_step_s(double least_s);
    /// The last time up to this one that shows as a multiple of `step_s`.
    [[nodiscard]] double round_down(double time_s, double step_s) const;
    /// Those with labels are at least `least_step_s` apart. Midnight has its date.
    [[nodiscard]] std::vector<Tick> ticks(TimeSpan span, double least_step_s) const;
};

}  // namespace vs
