#include <algorithm>

#include "engine/tools/report/sections.hpp"

namespace vs::report {
namespace {

constexpr std::size_t most_passes = 100;

struct Pass {
    const Flight* flight = nullptr;
    double enter_s = 0, inside_s = 0;
    bool is_lost = false;
};

struct Visits {
    double tracks = 0, passes = 0, inside_s = 0;
    std::vector<double> misses_m;  ///< The nearest approaches of the tracks that stayed outside.
    std::vector<Pass> first_passes;
    std::map<int, std::pair<double, std::size_t>> inside;  ///< By id, when it entered, and which pass that is.
};

std::map<std::string, Visits> visits_of(TrackStore& store, const Survey& survey) {
    std::map<std::string, Visits> all;
    store.for_each_approach(false, [&](const Approach& approach) {
        if (survey.flight(approach.id) == nullptr) return;
        Visits& visits = all[approach.zone];
        if (approach.distance_m > 0)
            visits.misses_m.push_back(approach.distance_m);
        else
            ++visits.tracks;
    });
    store.for_each_event(false, [&](const ZoneEvent& event) {
        Visits& visits = all[event.zone];
        const Flight* flight = survey.flight(event.id);
        if (flight != nullptr && event.kind == ZoneEvent::Kind::enter) {
            visits.inside[event.id] = {event.time_s, static_cast<std::size_t>(visits.passes++)};
            if (visits.first_passes.size() < most_passes) visits.first_passes.push_back({flight, event.time_s});
        } else if (const auto entered = visits.inside.extract(event.id)) {
            const auto [enter_s, number] = entered.mapped();
            visits.inside_s += event.time_s - enter_s;
            if (number < most_passes)
                visits.first_passes[number] = {flight, enter_s, event.time_s - enter_s, event.is_lost};
        }
    });
    return all;
}

std::string describe(const Zone& zone) {
    if (zone.is_sphere())
        return fmt::format("A sphere of radius {:g} m around ({:g}, {:g}, {:g}).", zone.radius_m, zone.centre.x,
                           zone.centre.y, zone.centre.z);
    return fmt::format("A prism with {} corners, from a height of {:g} m to {:g} m.", zone.polygon.size(),
                       zone.bottom_m, zone.top_m);
}

std::string list_passes(const Survey& survey, const Visits& visits) {
    if (visits.first_passes.empty()) return "<p>No track entered it.</p>\n";
    const bool is_cut = visits.passes > most_passes;
    Table table(is_cut ? fmt::format("The first {} of {} passes", most_passes, count_text(visits.passes)) : "Passes",
                {"Track", "Entered", "Inside for", "Mean speed (m/s)", "<Then", "<Label"});
    for (const Pass& pass : visits.first_passes)
        table.add({link_to(*pass.flight), survey.calendar.instant(pass.enter_s, pass.flight->utc_zero_s),
                   duration_text(pass.inside_s), number_text(pass.flight->summary.speed),
                   pass.is_lost ? "ended&nbsp;inside" : "left", name_text(pass.flight->label)});
    return table.html() + (is_cut ? aside("<code>voxelscope export --events</code> writes them all.") : "");
}

}  // namespace

std::string zones_section(TrackStore& store, const Survey& survey) {
    if (survey.scene.zones.empty()) return "<p>The scene has no zones.</p>\n";
    std::map<std::string, Visits> all = visits_of(store, survey);
    Table table("", {"<Zone", "Tracks that entered", "Passes", "Time inside", "Nearest of the others (m)"});
    std::string details;
    for (const Zone& zone : survey.scene.zones) {
        const Visits& visits = all[zone.name];
        table.add({name_text(zone.name), count_text(visits.tracks), count_text(visits.passes),
                   duration_text(visits.inside_s),
                   visits.misses_m.empty() ? "–" : number_text(std::ranges::min(visits.misses_m))});
        details += fmt::format("<h3>Zone {}</h3>\n<p class=\"shape\">{}</p>\n", name_text(zone.name), describe(zone));
        if (!visits.misses_m.empty())
            details += "<div class=\"pair\">" +
                       histogram("Tracks that stayed outside", "nearest approach", "m", visits.misses_m, "", true) +
                       "</div>\n";
        details += list_passes(survey, visits);
    }
    return table.html() + details;
}

}  // namespace vs::report
