#include <fmt/ranges.h>

#include "engine/tools/report/sections.hpp"

namespace vs::report {
namespace {

/// What its tracks have in common, such as "a mean speed of at least 5 m/s; the label bat".
std::string conditions_of(const TrackQuery& filter) {
    std::vector<std::string> all;
    const auto add = [&](const char* what, TrackQuery::Range range, const char* unit) {
        const bool has_low = std::isfinite(range.low), has_high = std::isfinite(range.high);
        if (has_low && has_high) {
            all.push_back(fmt::format("{} {:g} to {:g} {}", what, range.low, range.high, unit));
        } else if (has_low || has_high) {
            all.push_back(fmt::format("{} at {} {:g} {}", what, has_low ? "least" : "most",
                                      has_low ? range.low : range.high, unit));
        }
    };
    add("some part at a height of", filter.height_m, "m");
    add("a mean speed of", filter.speed, "m/s");
    add("a size of", filter.span_m, "m");
    if (filter.zone) {
        const std::string way = filter.within_m > 0 ? fmt::format("within {:g} m of", filter.within_m) : "through";
        all.push_back(fmt::format("a pass {} the zone {}", way, name_text(*filter.zone)));
    }
    if (filter.label) all.push_back(filter.label->empty() ? "no label" : "the label " + name_text(*filter.label));
    if (filter.verdict)
        all.push_back(filter.verdict == Judgement::none ? "no verdict"
                                                        : std::string("the verdict ") + name_of(*filter.verdict));
    return fmt::format("{}", fmt::join(all, "; "));
}

}  // namespace

std::string overview_section(const Survey& survey) {
    const Calendar& calendar = survey.calendar;
    std::string html = fmt::format("<p>{} to {}, {}.", calendar.instant(survey.start_s), calendar.instant(survey.end_s),
                                   calendar.name());
    if (survey.stretches.empty()) html = "<p>Nothing has been watched yet.";
    if (const std::size_t cameras = survey.scene.cameras.size(); cameras > 0)
        html += fmt::format(
            " {}.", counted(static_cast<double>(cameras), survey.completeness.is_live ? "live camera" : "camera"));
    if (const std::optional<GeoSite>& site = survey.scene.site)
        html += fmt::format(" The origin is at {:.5f}° {}, {:.5f}° {}.", std::abs(site->origin.latitude),
                            site->origin.latitude < 0 ? "S" : "N", std::abs(site->origin.longitude),
                            site->origin.longitude < 0 ? "W" : "E");
    if (survey.is_excerpt) html += " The report has only the tracks that began in that time.";
    html += "</p>\n";

    const auto caution = [&](const std::string& text) { html += "<p class=\"caution\">" + text + "</p>\n"; };
    if (survey.completeness.is_partial) caution("Note that " + survey.completeness.describe() + ".");
    if (survey.filter.narrows())
        caution("The report is filtered. It has only the tracks with " + conditions_of(survey.filter) + ".");
    if (!survey.scene.rig.knows_scale)
        caution("The rig's scale is not known. Lengths, heights and speeds are in its own unit, and not in metres.");
    if (survey.waiting_reviews > 0)
        caution(counted(survey.waiting_reviews, "step of an earlier review has", "steps of an earlier review have") +
                " found no track in this analysis.");

    const auto total = [](const std::string& value, const char* what) {
        return fmt::format("<div><b>{}</b> {}</div>", value, what);
    };
    const auto tracks = static_cast<double>(survey.flights.size());
    const auto kept = static_cast<double>(survey.counts.kept);
    return html + "<div class=\"totals\">" + total(count_text(tracks), tracks == 1 ? "track" : "tracks") +
           total(duration_text(survey.watched_s()), "watched") + total(count_text(kept), "kept in review") +
           total(count_text(tracks - kept), "with no verdict") +
           total(count_text(static_cast<double>(survey.counts.rejected)), "rejected, left out") + "</div>";
}

}  // namespace vs::report
