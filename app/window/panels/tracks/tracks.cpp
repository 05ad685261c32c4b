// The tab Tracks: which tracks are listed, how much of the footage they stand for, and what can be done with them all.
#include "app/window/panels/tracks/tracks.hpp"

#include <algorithm>

#include "app/window/controls/forms.hpp"
#include "app/window/editing/scene_editor.hpp"
#include "app/window/editing/zone_editor.hpp"
#include "app/window/exporting/exports.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/reviewing/analyser.hpp"
#include "app/window/reviewing/overview.hpp"
#include "app/window/reviewing/selection.hpp"
#include "app/window/viewing/player_state.hpp"
#include "engine/health/dropped.hpp"

namespace vs::panels {
namespace {

void source_row(Workspace& work) {
    TrackList& list = work.list;
    const bool has_both = list.store() != nullptr && list.has_footage();
    const std::string stored = fmt::format("Stored {}", list.facts().counts.tracks);
    const std::string played = fmt::format("Played {}", work.latest.moment().records.size());
    const std::string zones = fmt::format("Zones {}", work.editor.scene().zones.size());
    const std::string store_help = list.store() != nullptr ? "The tracks in " + list.store()->file().string() : "";
    std::vector<ui::Segment> all;
    if (list.store() != nullptr) all.push_back({stored.c_str(), store_help.c_str()});
    if (has_both || all.empty())
        all.push_back({played.c_str(), "The tracks of what has been played with the present rig and settings."});
    all.push_back({zones.c_str(), "Draw the parts of the world whose visitors are counted."});
    const std::size_t listed = has_both && !list.is_stored() ? 1 : 0;
    const std::size_t lit = work.zones.is_open ? all.size() - 1 : listed;
    const std::size_t chosen = ui::segments(all, lit);
    if (chosen == lit) return;
    work.zones.is_open = chosen == all.size() - 1;
    work.zones.outline().reset();
    if (has_both && !work.zones.is_open)
        list.choose(chosen == 0 ? TrackList::Source::stored : TrackList::Source::played);
}

void export_tables_items(const TrackList& list, Exports& exports) {
    if (ui::menu_item("", "Export a row for each track\u2026", {}, list.is_stored())) exports.ask_for_summary();
    ui::tooltip("The stored tracks' figures, with your reviews and the nearest approach to each zone.");
    if (ui::menu_item("", "Export the zones' events\u2026", {}, list.is_stored() && !list.zones().empty()))
        exports.ask_for_events();
    ui::tooltip("When the stored tracks entered and left each zone.");
}

void tool_row(Workspace& work) {
    if (ui::begin_menu("export", ui::tool_button(icon::download, "Export", "Save the tracks.", "Ctrl+E"))) {
        export_tracks_items(work);
        ImGui::Separator();
        export_tables_items(work.list, work.exports);
        ImGui::EndPopup();
    }
    ImGui::SameLine(0, 0);
    track_filter(work.list);
    Overview& overview = work.overview;
    ImGui::SameLine(0, 0);
    if (ui::tool_button("", "Whole", "Draw all listed tracks from start to end, less the rejected.", "W",
                        overview.shows_paths))
        overview.shows_paths = !overview.shows_paths;
    ImGui::SameLine(0, ui::px(2));
    if (ui::tool_button("", "Density", "In place of the volume, show where most of the listed tracks pass.", "D",
                        overview.shows_density))
        overview.shows_density = !overview.shows_density;
}

/// Returns whether Stop was pressed.
bool progress_row(double share, const std::string& words, const char* help) {
    ui::progress_bar(share, words, ImGui::GetContentRegionAvail().x - ui::px(62));
    ImGui::SameLine();
    return ui::button("", "Stop", help, false, ImGui::GetContentRegionAvail().x);
}

void ask_to_analyse(Workspace& work) {
    const std::int64_t tracks = work.list.facts().counts.tracks;
    if (tracks == 0 || work.list.has_same_method()) return work.analyser.start();
    const auto draw = [&work, tracks] {
        ui::wrapped_text(fmt::format("The store has {} from other files, poses or settings. A new analysis replaces "
                                     "them. Your reviews go to the new tracks that follow the same paths.",
                                     ui::count_of(static_cast<std::size_t>(tracks), "track")),
                         theme::text);
        const ui::Answer answer = ui::accept_or_cancel("Analyse");
        if (answer == ui::Answer::accept) work.analyser.start();
        return answer != ui::Answer::none;
    };
    work.forms.ask({"Replace the stored tracks?", draw, 400});
}

void analysis_row(Workspace& work) {
    Analyser& analyser = work.analyser;
    if (analyser.is_running()) {
        std::string words = fmt::format("Analysing: {:.0f} %", std::floor(100 * analyser.share()));
        if (const std::optional<double> left_s = analyser.seconds_left())
            words +=
                *left_s < 90 ? fmt::format(", {:.0f} s left", *left_s) : fmt::format(", {:.0f} min left", *left_s / 60);
        if (progress_row(analyser.share(), words, "What is done stays, and Analyse all goes on from there."))
            analyser.stop();
        return;
    }
    const TrackList& list = work.list;
    const Completeness& completeness = list.facts().completeness;
    const bool has_results = completeness.analysed_s > 0;
    std::string words = has_results ? completeness.describe() : "nothing is stored yet";
    if (list.is_stale()) words = "the stored tracks are from other files, poses or settings";
    if (words.empty() || (!has_results && !list.has_footage())) return;
    words[0] = static_cast<char>(std::toupper(words[0]));
    if (list.has_footage()) {
        if (ui::button("", "Analyse all", "Find and store the tracks of the whole recording, in the background.", true))
            ask_to_analyse(work);
        ImGui::SameLine();
        ImGui::SetCursorPosY(ImGui::GetCursorPosY() - (has_results ? ui::px(6) : 0));
    }
    ImGui::PushFont(nullptr, theme::small_font_size);
    ui::wrapped_text(words + ".", has_results ? theme::caution : theme::muted);
    ImGui::PopFont();
}

void remarks(Workspace& work) {
    const Moment& now = work.latest.moment();
    if (const Job& job = work.exports.job();
        job.is_running() && progress_row(job.share(), "Exporting", "Write no file."))
        work.exports.cancel_job();
    const Overview& overview = work.overview;
    if (overview.is_awaited())
        ui::progress_bar(overview.job().share(), "Reading the tracks", ImGui::GetContentRegionAvail().x);
    ImGui::PushFont(nullptr, theme::small_font_size);
    if (overview.shows_paths && overview.result() && overview.result()->tracks > Overview::most_paths)
        ui::wrapped_text(fmt::format("{} of them are drawn whole. The density has all.", Overview::most_paths));
    if (work.analyser.is_finding_passages()) ui::wrapped_text("Finding how the tracks pass the zones\u2026");
    if (work.list.is_filtered())
        ui::wrapped_text(fmt::format("The filter lets {} of {} through.", work.list.ids().size(), work.list.total()));
    if (!work.list.is_stored() && now.records_are_trimmed)
        ui::wrapped_text("The oldest have been dropped from this list.");
    for (const std::string& line : describe(now.dropped, *now.scene->settings))
        ui::wrapped_text(line + ".", theme::caution);
    ImGui::PopFont();
}

}  // namespace

void export_tracks_items(Workspace& work) {
    Exports& exports = work.exports;
    const bool has_tracks = !work.list.ids().empty();
    const bool has_site = work.editor.scene().site.has_value();
    if (work.list.results_query().narrows()) {
        ui::text(fmt::format("As filtered: {} of {}", work.list.ids().size(), ui::count_of(work.list.total(), "track")),
                 theme::caution);
    }
    if (ui::menu_item(icon::download, "Export tracks as CSV\u2026", "Ctrl+E", has_tracks))
        exports.ask_for_tracks(".csv");
    for (const auto& [words, extension] :
         {std::pair("Export tracks as KML\u2026", ".kml"), std::pair("Export tracks as GeoJSON\u2026", ".geojson")}) {
        if (ui::menu_item("", words, {}, has_tracks && has_site)) exports.ask_for_tracks(extension);
        if (!has_site) ui::tooltip("Maps need the scene's place on the Earth. Give it under Cameras, Site.");
    }
    const bool can_report = work.list.is_stored() && work.list.query().verdict != Judgement::rejected;
    if (ui::menu_item(icon::file, "Write a report\u2026", {}, can_report)) exports.ask_for_report();
    ui::tooltip("One web page about the stored tracks, with charts, a map and their pictures.");
}

void tracks(Workspace& work) {
    ImGui::Spacing();
    if (work.list.is_opened() && work.list.store() == nullptr)
        ui::remark(icon::warning, theme::danger, "The store cannot be read.");
    source_row(work);
    if (work.zones.is_open) return zone_rows(work);
    tool_row(work);
    analysis_row(work);
    remarks(work);
    if (work.list.total() == 0 && work.selection.id() == 0) {
        ui::wrapped_text("No tracks yet. A target gets one once it has been seen for a few frames and has moved.");
        return;
    }
    const float room = ImGui::GetContentRegionAvail().y;
    const bool has_selection = work.selection.id() != 0;
    track_table(work, has_selection ? std::max(room - ui::px(520), ui::px(112)) : room - ui::px(26));
    if (!has_selection) return ui::text("Select a track, or press N for the first.", theme::muted);
    track_details(work);
}

}  // namespace vs::panels
