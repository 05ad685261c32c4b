#include <algorithm>
#include <array>

#include "engine/tools/report/sections.hpp"

namespace vs::report {
namespace {

constexpr std::size_t kinds = 5, most_lapses = 10;
/// The template's classes, in the order of Watch.
constexpr std::array<const char*, kinds> classes{"watched", "reduced", "blinded", "outage", "idle"};

std::string name_of(const Survey& survey, Watch watch) {
    const std::array<const char*, kinds> names{
        "Watched by all cameras", "Watched by fewer cameras", "Blinded by fog, darkness, clutter or a switch",
        "Outage: too few cameras had pictures", survey.completeness.is_live ? "Not running" : "Not analysed"};
    const auto kind = static_cast<std::size_t>(watch);
    return fmt::format(R"(<span class="key {}"></span>{})", classes.at(kind), names.at(kind));
}

/// Each column has the share of each kind in its time, so any number of stretches fits.
std::string timeline(const Survey& survey) {
    constexpr std::size_t columns = 308;
    const Plot plot{{full_width - Plot::left - Plot::right, 44},
                    Axis::of_time(survey.calendar, survey.start_s, survey.end_s),
                    Axis::of_numbers("%", 0, 100, 2)};
    std::string areas;
    // Each area reaches from the axis over the better kinds, which are then drawn on top.
    for (std::size_t kind = kinds; kind-- > 0;) {
        Bins bins{survey.start_s, (survey.end_s - survey.start_s) / columns, std::vector<double>(columns)};
        bool occurs = false;
        for (const Stretch& stretch : survey.stretches) {
            occurs = occurs || static_cast<std::size_t>(stretch.watch) == kind;
            if (static_cast<std::size_t>(stretch.watch) <= kind) bins.cover(stretch.start_s, stretch.end_s);
        }
        if (!occurs) continue;
        areas += fmt::format(R"(<path class="area {}" d="M0 {})", classes.at(kind), plot.size.y);
        for (std::size_t column = 0; column < columns; ++column) {
            const glm::dvec2 corner = plot.at({bins.edge(column + 1), 100 * bins.counts[column] / bins.step});
            areas += fmt::format("V{:.1f}H{:.0f}", corner.y, corner.x);
        }
        areas += fmt::format(R"(V{}Z"/>)", plot.size.y);
    }
    return "<figure>" + plot.svg("Effort over time", areas) + "</figure>\n";
}

std::string list_lapses(const Survey& survey) {
    std::vector<Stretch> lapses;
    for (const Stretch& stretch : survey.stretches) {
        if (!stretch.is_watched()) lapses.push_back(stretch);
    }
    if (lapses.empty()) return {};
    std::ranges::stable_sort(lapses, std::greater(), &Stretch::length_s);
    Table table(lapses.size() > most_lapses ? fmt::format("The {} longest of {} times that were not watched",
                                                          most_lapses, count_text(static_cast<double>(lapses.size())))
                                            : "Times that were not watched",
                {"<Cause", "From", "To", "Length"});
    lapses.resize(std::min(lapses.size(), most_lapses));
    std::ranges::sort(lapses, {}, &Stretch::start_s);
    for (const Stretch& lapse : lapses)
        table.add({name_of(survey, lapse.watch), survey.calendar.instant(lapse.start_s),
                   survey.calendar.instant(lapse.end_s), duration_text(lapse.length_s())});
    return table.html();
}

}  // namespace

std::string effort_section(const Survey& survey) {
    if (survey.stretches.empty()) return "<p>No time has been watched.</p>\n";
    Table table("", {"<State", "Stretches", "Time", "Share"});
    for (std::size_t kind = 0; kind < kinds; ++kind) {
        double count = 0, sum_s = 0;
        for (const Stretch& stretch : survey.stretches) {
            if (static_cast<std::size_t>(stretch.watch) != kind) continue;
            ++count;
            sum_s += stretch.length_s();
        }
        table.add({name_of(survey, static_cast<Watch>(kind)), count_text(count), duration_text(sum_s),
                   fmt::format("{:.1f} %", 100 * sum_s / (survey.end_s - survey.start_s))});
    }
    return timeline(survey) + table.html() + list_lapses(survey);
}

}  // namespace vs::report
