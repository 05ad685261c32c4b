#include <algorithm>

#include "engine/tools/report/sections.hpp"

namespace vs::report {
namespace {

/// A longer survey is summed up by the hour of the day.
constexpr double most_listed_s = 2 * day_s;
/// A rate from less time would be mostly chance.
constexpr double least_rated_s = 60;

/// How many tracks began in each step of time, and for how long it was watched.
struct Tally {
    Bins tracks, watched_s;
};

Tally tally_of(const Survey& survey, double step_s) {
    // Footage may start a frame before 0, which is not worth a step of its own.
    const double slack_s = std::min(0.25, (survey.end_s - survey.start_s) / 4);
    const Bins empty =
        Bins::stepped(survey.start_s + slack_s, survey.end_s - slack_s, step_s, survey.calendar.shift_s());
    Tally tally{empty, empty};
    for (const Flight& flight : survey.flights) tally.tracks.add(flight.summary.start_s);
    for (const Stretch& stretch : survey.stretches) {
        if (stretch.is_watched()) tally.watched_s.cover(stretch.start_s, stretch.end_s);
    }
    return tally;
}

Tally tally_by_hour_of_day(const Survey& survey) {
    const Bins empty = Bins::stepped(0, day_s, hour_s, 0);
    const double shift_s = survey.calendar.shift_s();
    const auto midnight_before = [&](double time_s) {
        return std::floor((time_s + shift_s) / day_s) * day_s - shift_s;
    };
    Tally tally{empty, empty};
    for (const Flight& flight : survey.flights)
        tally.tracks.add(flight.summary.start_s - midnight_before(flight.summary.start_s));
    for (const Stretch& stretch : survey.stretches) {
        if (!stretch.is_watched()) continue;
        for (double zero_s = midnight_before(stretch.start_s); zero_s < stretch.end_s;) {
            tally.watched_s.cover(stretch.start_s - zero_s, stretch.end_s - zero_s);
            zero_s += day_s;
        }
    }
    return tally;
}

std::string chart(const std::string& title, const Calendar& calendar, const Tally& tally, Axis axis) {
    const Bins& bins = tally.tracks;
    const auto describe = [&](std::size_t index) {
        return fmt::format("from {}: {} in {} watched", calendar.mark(bins.edge(index), bins.step),
                           counted(bins.counts[index], "track"), duration_text(tally.watched_s.counts[index]));
    };
    return figure(title, "A track counts at the time at which it begins.",
                  bar_chart(title, full_width, bins, std::move(axis), "tracks", describe));
}

std::string list_hours(const Tally& tally, const std::function<std::string(double)>& name_of) {
    Table table("", {"<Hour from", "Tracks", "Watched", "Tracks per watched hour"});
    for (std::size_t index = 0; index < tally.tracks.counts.size(); ++index) {
        const double tracks = tally.tracks.counts[index];
        const double watched_s = tally.watched_s.counts[index];
        table.add({name_of(tally.tracks.edge(index)), count_text(tracks), duration_text(watched_s),
                   watched_s < least_rated_s ? "–" : number_text(tracks * hour_s / watched_s)});
    }
    return table.html();
}

std::string step_text(double step_s) {
    if (step_s >= day_s) return counted(step_s / day_s, "day");
    if (step_s >= hour_s) return counted(step_s / hour_s, "hour");
    return step_s >= 60 ? counted(step_s / 60, "minute") : counted(step_s, "second");
}

}  // namespace

std::string counts_section(const Survey& survey) {
    if (survey.stretches.empty()) return no_tracks;
    const Calendar& calendar = survey.calendar;
    const double length_s = survey.end_s - survey.start_s;
    const bool is_long = length_s > most_listed_s;
    const double step_s = is_long ? time_step_s(std::max(length_s / 120, day_s))
                                  : (length_s > 3 * hour_s ? hour_s : time_step_s(length_s / 40));
    const Tally tally = tally_of(survey, step_s);
    const std::string html = chart("Tracks in steps of " + step_text(step_s), calendar, tally,
                                   Axis::of_time(calendar, tally.tracks.low, tally.tracks.high()));
    if (!is_long) {
        return html + list_hours(tally_of(survey, hour_s), [&](double time_s) {
                   const std::string whole = calendar.instant(time_s);
                   return whole.substr(0, whole.rfind(':'));
               });
    }
    const Calendar one_day(0.0, 0);
    const Tally by_hour = tally_by_hour_of_day(survey);
    Axis axis = Axis::of_time(one_day, 0, day_s);
    axis.name = calendar.name();
    return html + chart("Tracks by the hour of the day, over all days", one_day, by_hour, std::move(axis)) +
           list_hours(by_hour, [&](double time_s) { return one_day.mark(time_s, hour_s); });
}

}  // namespace vs::report
