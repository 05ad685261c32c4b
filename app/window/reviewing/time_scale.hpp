#pragma once

#include <optional>
#include <string>

namespace vs {

/// How the times of tracks are shown and typed: as seconds of a recording, or for live cameras as UTC.
struct TimeScale {
    std::optional<double> utc_zero_s;
    double end_s = 0;  ///< The last that there is.

    /// "12.3", or "22:30:05".
    [[nodiscard]] std::string brief(double time_s) const;
    /// "12.34 s", or "2026-06-01 22:30:05".
    [[nodiscard]] std::string full(double time_s) const;
    /// Takes seconds, m:ss or h:mm:ss; for UTC, hh:mm or hh:mm:ss, with or without a date before it. A time of day is
    /// the first after `after_s`, or without that the last up to the end.
    [[nodiscard]] std::optional<double> parse(const std::string& text, std::optional<double> after_s = {}) const;
};

}  // namespace vs
