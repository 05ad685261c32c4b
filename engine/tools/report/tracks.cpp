#include <algorithm>
#include <tuple>

#include <fmt/ranges.h>

#include "engine/tools/report/sections.hpp"
#include "io/export/png.hpp"

namespace vs::report {
namespace {

constexpr std::size_t most_films = 4, most_frames = 8, most_near_zones = 4;

/// Evenly in time, though a track's first moments have more crops than the rest.
std::vector<const Crop*> spread(const std::vector<const Crop*>& crops) {
    if (crops.size() <= most_frames) return crops;
    std::vector<const Crop*> chosen;
    for (std::size_t frame = 0, next = 0; frame < most_frames; ++frame) {
        const double due_s =
            std::lerp(crops.front()->time_s, crops.back()->time_s, static_cast<double>(frame) / (most_frames - 1));
        while (next + most_frames - frame < crops.size() && crops[next]->time_s < due_s) ++next;
        chosen.push_back(crops[next++]);
    }
    return chosen;
}

std::string film(std::span<const std::string> names, int camera, const std::vector<const Crop*>& crops) {
    constexpr int pitch = Crop::side + 1;
    MaskPicture strip{{pitch * static_cast<int>(crops.size()), Crop::side}};
    strip.pixels.assign(static_cast<std::size_t>(strip.size.x) * strip.size.y, 255);
    for (std::size_t frame = 0; frame < crops.size(); ++frame) {
        for (std::size_t y = 0; y < Crop::side; ++y)
            std::copy_n(&crops[frame]->pixels[y * Crop::side], Crop::side,
                        &strip.pixels[y * strip.size.x + frame * pitch]);
    }
    const auto index = static_cast<std::size_t>(camera);
    const std::string name = index < names.size() ? name_text(names[index]) : fmt::format("camera {}", camera + 1);
    return fmt::format(R"(<figure><img alt="The target" width="{}" height="{}" style="width:{:g}%" src="{}">)"
                       "<figcaption>{}, over {}</figcaption></figure>\n",
                       strip.size.x, strip.size.y, 100.0 * static_cast<double>(crops.size()) / most_frames,
                       png_data_url(strip), name, duration_text(crops.back()->time_s - crops.front()->time_s));
}

/// From the cameras that saw the most of it.
std::string films(std::span<const std::string> names, const std::vector<Crop>& crops) {
    if (crops.empty()) return aside("The store has no pictures of it.");
    std::map<int, std::vector<const Crop*>> by_camera;
    for (const Crop& crop : crops) by_camera[crop.camera].push_back(&crop);
    while (by_camera.size() > most_films)
        by_camera.erase(std::ranges::min_element(by_camera, {}, [](const auto& entry) { return entry.second.size(); }));
    std::string html = "<div class=\"films\">";
    for (const auto& [camera, seen] : by_camera) html += film(names, camera, spread(seen));
    return html + "</div>";
}

std::string describe(const StoredTrack& track, std::vector<Approach> approaches) {
    const TrackSummary& sum = track.summary;
    std::string text = fmt::format("{} m in {} at {} m/s, {} to {} m high.", number_text(sum.length_m),
                                   duration_text(sum.end_s - sum.start_s), number_text(sum.speed),
                                   number_text(sum.height_min_m), number_text(sum.height_max_m));
    if (sum.span_m > 0) text += fmt::format(" Wingspan {} m.", number_text(sum.span_m));
    if (sum.wingbeat_hz > 0) text += fmt::format(" Wingbeat {} Hz.", number_text(sum.wingbeat_hz));
    text += fmt::format(" Seen by {:.1f} cameras, with an error of {} m.", track.cameras, number_text(sum.error_m));
    std::ranges::stable_sort(approaches, {}, &Approach::distance_m);
    for (std::size_t index = 0; index < approaches.size(); ++index) {
        const Approach& approach = approaches[index];
        if (approach.distance_m == 0)
            text += fmt::format(" <b>Entered {}.</b>", name_text(approach.zone));
        else if (index < most_near_zones)
            text += fmt::format(" Passed {} at {} m.", name_text(approach.zone), number_text(approach.distance_m));
    }
    return text;
}

std::string card(TrackStore& store, const Survey& survey, const Positions& positions, const Flight& flight) {
    const int id = flight.summary.id;
    const StoredTrack track = store.track(id).value_or(StoredTrack{});
    return fmt::format(
        "<article id=\"track-{0}\"><div><h3>Track {0} <small>{1}{2}</small> {3}</h3>\n<p>{4}</p>\n{5}{6}"
        "</div>{7}</article>\n",
        id, survey.calendar.instant(flight.summary.start_s, flight.utc_zero_s), flight.is_kept ? ", kept" : "",
        flight.label.empty() ? "" : "<span class=\"label\">" + name_text(flight.label) + "</span>",
        describe(track, store.approaches(id)),
        track.note.empty() ? "" : "<p class=\"note\">" + name_text(track.note) + "</p>\n",
        films(store.camera_names(track.summary.end_s), store.crops(id)), locator(positions, id));
}

std::string list_rows(TrackStore& store, const Survey& survey, std::span<const Flight* const> flights) {
    if (flights.empty()) return {};
    Table table("Tracks without their pictures",
                {"Track", "Start", "Duration", "Height (m)", "Speed (m/s)", "Span (m)", "<Review"});
    for (const Flight* flight : flights) {
        const TrackSummary& sum = flight->summary;
        std::vector<std::string> review;
        if (flight->is_kept) review.emplace_back("kept");
        if (!flight->label.empty()) review.push_back(name_text(flight->label));
        if (flight->has_note) review.push_back(name_text(store.track(sum.id).value_or(StoredTrack{}).note));
        table.add({std::to_string(sum.id), survey.calendar.instant(sum.start_s, flight->utc_zero_s),
                   duration_text(flight->duration_s()), number_text(flight->height_m), number_text(sum.speed),
                   sum.span_m > 0 ? number_text(sum.span_m) : "–", fmt::format("{}", fmt::join(review, "; "))},
                  fmt::format("track-{}", sum.id));
    }
    return table.html();
}

}  // namespace

std::string tracks_section(TrackStore& store, const Survey& survey, const Positions& positions,
                           const Meanwhile& meanwhile) {
    if (survey.flights.empty()) return no_tracks;
    std::vector<const Flight*> filmed, listed;
    for (const Flight& flight : survey.flights) {
        if (flight.listing != Flight::Listing::none)
            (flight.listing == Flight::Listing::film ? filmed : listed).push_back(&flight);
    }
    for (auto* list : {&filmed, &listed})
        std::ranges::stable_sort(*list, {}, [](const Flight* flight) { return flight->summary.start_s; });

    const auto count_of = [](const auto& list) { return count_text(static_cast<double>(list.size())); };
    std::string html;
    if (!listed.empty()) {
        html = fmt::format(
            "<p>Of {} tracks, {} are shown with their pictures, and {} in the table after them. Reviewed "
            "tracks were chosen first, then those that entered a zone, and then the longest.",
            count_of(survey.flights), count_of(filmed), count_of(listed));
        if (filmed.size() + listed.size() < survey.flights.size())
            html += " The figures above count them all, and <code>voxelscope export --summary</code> lists them all.";
        html += "</p>\n";
    }
    if (!filmed.empty())
        html += aside("Each strip follows the target through one camera's pictures, with the contrast stretched.");
    for (std::size_t index = 0; index < filmed.size(); ++index) {
        meanwhile(static_cast<double>(index) / static_cast<double>(filmed.size()));
        html += card(store, survey, positions, *filmed[index]);
    }
    return html + list_rows(store, survey, listed);
}

}  // namespace vs::report
