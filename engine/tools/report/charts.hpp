// Charts as inline SVG. The template gives their colours.
#pragma once

#include <functional>
#include <span>

#include <glm/vec2.hpp>

#include "engine/tools/report/wording.hpp"

namespace vs::report {

/// In the units of the SVGs, in which text has one size.
inline constexpr double full_width = 700, half_width = 340;

/// Counts in equal steps.
struct Bins {
    double low = 0, step = 1;
    std::vector<double> counts;

    /// At round numbers.
    static Bins over(double least, double most);
    /// At multiples of `step`, less `shift`.
    static Bins stepped(double from, double to, double step, double shift);

    [[nodiscard]] double edge(std::size_t index) const { return low + step * static_cast<double>(index); }
    [[nodiscard]] double high() const { return edge(counts.size()); }
    /// What lies beyond them counts for the nearest.
    [[nodiscard]] std::size_t index_of(double value) const;
    void add(double value) { ++counts[index_of(value)]; }
    /// Each gets the length that it has in common with this stretch.
    void cover(double from, double to);
};

struct Axis {
    struct Mark {
        double value = 0;
        std::string text;
    };

    std::string name;
    double low = 0, high = 1;
    std::vector<Mark> marks;

    /// With round marks, of which there are at most one more than `steps`.
    static Axis of_numbers(std::string name, double low, double high, int steps, double least_step = 0);
    static Axis of_time(const Calendar& calendar, double from_s, double to_s);
};

/// The least of the usual steps of time, such as 5 s or 2 h, that is no shorter.
double time_step_s(double least_s);

/// A rectangle with two axes.
struct Plot {
    /// What the axes' marks and names take besides.
    static constexpr double left = 52, right = 32, top = 8, bottom = 34;

    glm::dvec2 size{0};
    Axis across, up;

    /// From the rectangle's top left.
    [[nodiscard]] glm::dvec2 at(glm::dvec2 value) const;
    /// `inside` is cut off at the rectangle, and `over` is not.
    [[nodiscard]] std::string svg(std::string_view title, std::string_view inside, std::string_view over = {}) const;
};

/// `describe` words a bar's tooltip.
std::string bar_chart(std::string_view title, double width, const Bins& bins, Axis across,
                      const std::string& counted_as, const std::function<std::string(std::size_t)>& describe);
/// The sectors go clockwise, and the first is centred on the top. `names` are those of the four quarters.
std::string rose_chart(std::string_view title, std::span<const double> counts, std::span<const char* const, 4> names);

}  // namespace vs::report
