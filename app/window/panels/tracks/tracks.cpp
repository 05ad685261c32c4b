// The table of tracks.
#include <algorithm>

#include "app/window/editing/scene_editor.hpp"
#include "app/window/exporting/exports.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/viewing/player_state.hpp"
#include "app/window/viewing/view_state.hpp"
#include "core/results/moment.hpp"
#include "engine/health/dropped.hpp"
#include "render/view/trails.hpp"

namespace vs::panels {
namespace {

struct Column {
    const char* title;
    const char* help;
    float weight;
    int decimals;
    double (*value)(const TrackRecord&);
};

// Means, so that sorted rows stay in place while the scene plays.
constexpr auto columns = std::to_array<Column>({
    {"Id", "In the order in which tracks were confirmed.", 38, 0,
     [](const TrackRecord& track) { return 1.0 * track.id(); }},
    {"Start", "The time of its first detection, in seconds.", 42, 1,
     [](const TrackRecord& track) { return track.start_s(); }},
    {"Lasts", "Its duration, in seconds.", 42, 1,
     [](const TrackRecord& track) { return track.end_s() - track.start_s(); }},
    {"Height", "Its mean z, in metres.", 50, 1, [](const TrackRecord& track) { return track.means().height_m; }},
    {"Speed", "Its mean speed, in metres a second.", 48, 1,
     [](const TrackRecord& track) { return track.means().speed; }},
    {"Cams", "How many cameras agreed, on average.", 45, 1,
     [](const TrackRecord& track) { return track.means().cameras; }},
    {"Error", "The mean expected distance from the truth, in metres.", 44, 3,
     [](const TrackRecord& track) { return track.means().error_m; }},
});

/// Draws the headings, and returns the rows in the order that they ask for. ImGui's own keep room for an arrow in
/// every column, which leaves none for the titles.
std::vector<const TrackRecord*> sorted_rows(std::span<const TrackRecord> tracks) {
    ImGuiStorage& state = *ImGui::GetStateStorage();
    const ImGuiID key = ImGui::GetID("order");
    int order = state.GetInt(key, 1);  // the column, from 1; negative for descending
    ImGui::TableNextRow(ImGuiTableRowFlags_Headers);
    for (int number = 1; const Column& column : columns) {
        ImGui::TableNextColumn();
        const ImVec2 corner = ImGui::GetCursorScreenPos();
        ImGui::PushID(number);
        if (ImGui::Selectable("##heading")) order = order == number ? -number : number;
        ImGui::PopID();
        ui::tooltip(column.help, "Click to sort");
        const bool sorts = std::abs(order) == number++;
        const ImVec2 size = ui::draw_text(corner, {0, 0}, column.title, sorts ? theme::accent : theme::muted);
        const ImVec2 middle = corner + ImVec2(size.x + ui::px(4), size.y / 2);
        const ImVec2 down(0, ui::px(order > 0 ? 2.5F : -2.5F));
        const ImVec2 side(down.y, 0);
        if (sorts)
            ImGui::GetWindowDrawList()->AddTriangleFilled(middle - down, middle + down + side, middle + down - side,
                                                          theme::accent);
    }
    state.SetInt(key, order);

    std::vector<const TrackRecord*> rows;
    for (const TrackRecord& track : tracks) rows.push_back(&track);
    const Column& column = columns[static_cast<std::size_t>(std::abs(order) - 1)];
    std::ranges::stable_sort(rows, {}, [&](const TrackRecord* track) { return order * column.value(*track); });
    return rows;
}

void row(const PlayerState& latest, ViewState& view, const TrackRecord& track) {
    const bool is_present = track.at(latest.moment().time_s).has_value();
    const bool is_selected = view.navigation().selected_track() == track.id();
    ImGui::TableNextRow();
    ImGui::TableNextColumn();
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    ImGui::PushID(track.id());
    if (ImGui::Selectable("##row", is_selected, ImGuiSelectableFlags_SpanAllColumns)) view.select_track(track.id());
    ImGui::PopID();
    if (is_selected && view.take_new_track() && !ImGui::IsItemHovered()) ImGui::SetScrollHereY();
    ImGui::GetWindowDrawList()->AddCircleFilled(corner + ImVec2(ui::px(4), ImGui::GetTextLineHeight() / 2), ui::px(3),
                                                rgba(track_rgb(track.id()), is_present ? 1 : 0.4));
    ui::draw_text(corner + ImVec2(ui::px(10), 0), {0, 0}, std::to_string(track.id()),
                  is_present ? theme::text : theme::muted);
    for (const Column& column : std::span(columns).subspan(1)) {
        ImGui::TableNextColumn();
        ui::text(fmt::format("{:.{}f}", column.value(track), column.decimals), is_present ? theme::text : theme::muted);
    }
}

void table(const PlayerState& latest, ViewState& view, float height) {
    constexpr ImGuiTableFlags flags =
        ImGuiTableFlags_ScrollY | ImGuiTableFlags_RowBg | ImGuiTableFlags_SizingStretchProp | ImGuiTableFlags_PadOuterX;
    ImGui::PushFont(nullptr, theme::small_font_size);
    ImGui::PushStyleVar(ImGuiStyleVar_CellPadding, {ui::px(1), ui::px(2)});
    ImGui::PushStyleColor(ImGuiCol_Header, theme::accent_fill);
    if (ImGui::BeginTable("tracks", static_cast<int>(columns.size()), flags, {0, height})) {
        ImGui::TableSetupScrollFreeze(0, 1);
        for (const Column& column : columns) ImGui::TableSetupColumn(column.title, 0, column.weight);
        const std::vector<const TrackRecord*> rows = sorted_rows(latest.moment().records);
        ImGuiListClipper clipper;
        clipper.Begin(static_cast<int>(rows.size()));
        const auto selected = std::ranges::find(rows, view.track());
        if (selected != rows.end()) clipper.IncludeItemByIndex(static_cast<int>(selected - rows.begin()));
        while (clipper.Step()) {
            for (int index = clipper.DisplayStart; index < clipper.DisplayEnd; ++index)
                row(latest, view, *rows[static_cast<std::size_t>(index)]);
        }
        ImGui::EndTable();
    }
    ImGui::PopStyleColor();
    ImGui::PopStyleVar();
    ImGui::PopFont();
}

}  // namespace

void export_tracks_items(const PlayerState& latest, SceneEditor& editor, Exports& exports) {
    const bool has_tracks = !latest.moment().records.empty();
    if (ui::menu_item(icon::download, "Export tracks as CSV\u2026", "Ctrl+E", has_tracks))
        exports.ask_for_tracks(".csv");
    for (const auto& [words, extension] :
         {std::pair("Export tracks as KML\u2026", ".kml"), std::pair("Export tracks as GeoJSON\u2026", ".geojson")}) {
        if (ui::menu_item("", words, {}, has_tracks && editor.scene().site)) exports.ask_for_tracks(extension);
        if (!editor.scene().site) ui::tooltip("Maps need the scene's place on the Earth. Give it under Cameras, Site.");
    }
}

void tracks(Workspace& work) {
    const Moment& now = work.latest.moment();
    ImGui::Spacing();
    ImGui::BeginDisabled(now.records.empty());
    const bool pressed = ui::tool_button(icon::download, "Export", "Save the tracks so far.", "Ctrl+E");
    ImGui::EndDisabled();
    if (ui::begin_menu("export", pressed)) {
        export_tracks_items(work.latest, work.editor, work.exports);
        ImGui::EndPopup();
    }
    ui::right_text(
        fmt::format("{} so far{}", now.records.size(), now.records_are_trimmed ? "; the oldest are dropped" : ""));
    for (const std::string& line : describe(now.dropped, *now.scene->settings))
        ui::wrapped_text(line + ".", theme::caution);
    if (now.records.empty()) {
        ui::wrapped_text("No tracks yet. A target gets one once it has been seen for a few frames and has moved.");
        return;
    }
    const float room = ImGui::GetContentRegionAvail().y;
    const TrackRecord* selected = work.view.track();
    table(work.latest, work.view, selected != nullptr ? std::max(room - ui::px(480), ui::px(112)) : room - ui::px(26));
    if (selected == nullptr) return ui::text("Select a track to follow it and see the evidence.", theme::muted);
    ImGui::BeginChild("details");
    track_details(work, *selected);
    ImGui::EndChild();
}

}  // namespace vs::panels
