#include "engine/tools/report/charts.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include <fmt/format.h>

namespace vs::report {
namespace {

/// The least of 1, 2 and 5 times a power of ten that is no smaller.
double round_step(double least) {
    least = std::max(least, 1e-3);
    const double power = std::pow(10, std::floor(std::log10(least)));
    for (const double factor : {1, 2, 5}) {
        if (factor * power >= least * (1 - 1e-9)) return factor * power;
    }
    return 10 * power;
}

std::vector<double> multiples(double low, double high, double step, double shift) {
    constexpr int most = 100;
    std::vector<double> all;
    const double first = std::ceil((low + shift) / step - 1e-6);
    for (int index = 0; index < most && (first + index) * step - shift <= high + 1e-6 * step; ++index)
        all.push_back((first + index) * step - shift);
    return all;
}

std::string text_at(glm::dvec2 place, const char* anchor, std::string_view html) {
    return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", place.x, place.y, anchor, html);
}

}  // namespace

Bins Bins::over(double least, double most) {
    constexpr int most_steps = 24;
    const double step = round_step(std::max(most - least, 0.2 * std::abs(most)) / most_steps);
    // Values that are nearly the same get empty neighbours, and not a bar as wide as the chart.
    const double margin = most - least < 4 * step ? 3 * step : 0;
    return stepped(least < 0 ? least - margin : std::max(least - margin, 0.0), most + margin + 1e-3 * step, step, 0);
}

Bins Bins::stepped(double from, double to, double step, double shift) {
    const double low = std::floor((from + shift) / step + 1e-9) * step - shift;
    const double count = std::fmin(std::fmax(std::ceil((to - low) / step - 1e-6), 1), 1000);
    return {low, step, std::vector<double>(static_cast<std::size_t>(count))};
}

std::size_t Bins::index_of(double value) const {
    const double last = static_cast<double>(counts.size()) - 1;
    return static_cast<std::size_t>(std::fmin(std::fmax((value - low) / step + 1e-9, 0), last));
}

void Bins::cover(double from, double to) {
    for (std::size_t index = index_of(from); index <= index_of(to); ++index)
        counts[index] += std::max(std::min(to, edge(index + 1)) - std::max(from, edge(index)), 0.0);
}

Axis Axis::of_numbers(std::string name, double low, double high, int steps, double least_step) {
    Axis axis{std::move(name), low, high};
    const double step = round_step(std::max((high - low) / steps, least_step));
    for (const double value : multiples(low, high, step, 0))
        axis.marks.push_back({value, step >= 1 ? count_text(value) : fmt::format("{:g}", value)});
    return axis;
}

Axis Axis::of_time(const Calendar& calendar, double from_s, double to_s) {
    Axis axis{calendar.name(), from_s, to_s};
    const double length_s = to_s - from_s;
    const double step_s = time_step_s(length_s > 2 * day_s ? std::max(length_s / 8, day_s) : length_s / 10);
    for (const double time_s : multiples(from_s, to_s, step_s, calendar.shift_s()))
        axis.marks.push_back({time_s, calendar.mark(time_s, step_s)});
    return axis;
}

double time_step_s(double least_s) {
    for (const double step_s : {1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10'800, 21'600}) {
        if (step_s >= least_s) return step_s;
    }
    return day_s * std::ceil(least_s / day_s);
}

glm::dvec2 Plot::at(glm::dvec2 value) const {
    return size *
           glm::dvec2((value.x - across.low) / (across.high - across.low), (up.high - value.y) / (up.high - up.low));
}

std::string Plot::svg(std::string_view title, std::string_view inside, std::string_view over) const {
    std::string grid = fmt::format("M0 0H{:.1f}V{:.1f}H0Z", size.x, size.y);
    std::string texts = text_at({size.x / 2, size.y + 29}, "middle", across.name);
    for (const Axis::Mark& mark : across.marks) {
        const double x = at({mark.value, 0}).x;
        grid += fmt::format("M{:.1f} 0V{:.1f}", x, size.y + 4);
        texts += text_at({x, size.y + 15}, "middle", mark.text);
    }
    for (const Axis::Mark& mark : up.marks) {
        const double y = at({0, mark.value}).y;
        grid += fmt::format("M-4 {:.1f}H{:.1f}", y, size.x);
        texts += text_at({-6, y + 3.5}, "end", mark.text);
    }
    return fmt::format(
        R"svg(<svg role="img" aria-label="{}" viewBox="{} {} {:.1f} {:.1f}"><path class="grid" d="{}"/>{})svg"
        R"svg(<g transform="rotate(-90)">{}</g><svg width="{:.1f}" height="{:.1f}">{}</svg>{}</svg>)svg",
        title, -left, -top, size.x + left + right, size.y + top + bottom, grid, texts,
        text_at({-size.y / 2, 9 - left}, "middle", up.name), size.x, size.y, inside, over);
}

std::string bar_chart(std::string_view title, double width, const Bins& bins, Axis across,
                      const std::string& counted_as, const std::function<std::string(std::size_t)>& describe) {
    const double most = std::max(std::ranges::max(bins.counts), 1.0);
    const Plot plot{
        {width - Plot::left - Plot::right, 120}, std::move(across), Axis::of_numbers(counted_as, 0, 1.08 * most, 5, 1)};
    std::string bars;
    for (std::size_t index = 0; index < bins.counts.size(); ++index) {
        if (bins.counts[index] == 0) continue;
        const glm::dvec2 corner = plot.at({bins.edge(index), bins.counts[index]});
        const double across_bar = plot.at({bins.edge(index + 1), 0}).x - corner.x;
        const double height = std::max(plot.size.y - corner.y, 0.8);  // one among thousands still shows
        bars += fmt::format(
            R"(<rect class="bar" x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}"><title>{}</title></rect>)",
            corner.x + 0.05 * across_bar, plot.size.y - height, 0.9 * across_bar, height, describe(index));
    }
    return plot.svg(title, bars);
}

std::string rose_chart(std::string_view title, std::span<const double> counts, std::span<const char* const, 4> names) {
    constexpr double radius = 66, height = 162;
    const auto towards = [](double degrees, double length) {
        const double angle = degrees * std::numbers::pi / 180;
        return length * glm::dvec2(std::sin(angle), -std::cos(angle));
    };
    const double most = std::max(std::ranges::max(counts), 1.0);
    std::string drawn = fmt::format(R"(<path class="grid" d="M-{0} 0H{0}M0 -{0}V{0}"/><circle class="grid" r="{0}"/>)"
                                    R"(<circle class="grid" r="{1}"/>)",
                                    radius, radius / 2);
    const double sector_deg = 360 / static_cast<double>(counts.size());
    for (std::size_t index = 0; index < counts.size(); ++index) {
        if (counts[index] == 0) continue;
        const double middle_deg = sector_deg * static_cast<double>(index);
        const double length = radius * counts[index] / most;
        const glm::dvec2 from = towards(middle_deg - 0.45 * sector_deg, length);
        const glm::dvec2 to = towards(middle_deg + 0.45 * sector_deg, length);
        drawn += fmt::format(R"(<path class="bar" d="M0 0L{:.1f} {:.1f}A{:.1f} {:.1f} 0 0 1 {:.1f} {:.1f}Z">)"
                             "<title>towards {:g}°: {}</title></path>",
                             from.x, from.y, length, length, to.x, to.y, middle_deg, counted(counts[index], "track"));
    }
    for (std::size_t quarter = 0; quarter < names.size(); ++quarter)
        drawn += text_at(towards(90.0 * static_cast<double>(quarter), radius + 9) + glm::dvec2(0, 3.5), "middle",
                         names[quarter]);
    drawn += text_at(towards(45, radius + 5), "start", counted(most, "track"));
    return fmt::format(R"(<svg role="img" aria-label="{}" viewBox="{} {} {} {}">{}</svg>)", title, -half_width / 2,
                       -height / 2, half_width, height, drawn);
}

}  // namespace vs::report
