// The table of tracks.
#include <algorithm>

#include "app/window/panels/tracks/tracks.hpp"
#include "app/window/reviewing/selection.hpp"
#include "app/window/viewing/view_state.hpp"
#include "render/view/trails.hpp"

namespace vs::panels {
namespace {

using Order = TrackQuery::Order;

struct Column {
    Order order;
    const char* title;
    const char* help;
    float width;
    const char* unit = "";
};

// Means, so that sorted rows stay in place while the scene plays. Where room is short, the last go first.
constexpr auto all_columns = std::to_array<Column>({
    {Order::id, "Id", "In the order in which tracks were confirmed.", 34},
    {Order::start, "Start", "The time of its first detection, as the timeline shows times.", 40},
    {Order::height, "Height", "Its mean z, in metres.", 40, "m"},
    {Order::speed, "Speed", "Its mean speed, in metres a second.", 38, "m/s"},
    {Order::span, "Size", "From wing tip to wing tip, in metres, where the pictures tell.", 29, "m"},
    {Order::nearest, "Zone", "Its least distance in metres from the filter's zone, or else from any.", 37, "m"},
    {Order::label, "Label", "The label that you have given it.", 42},
    {Order::duration, "Lasts", "Its duration, in seconds.", 34, "s"},
    {Order::cameras, "Cams", "How many cameras agreed, on average.", 35},
    {Order::error, "Error", "The mean expected distance from the truth, in metres.", 34, "m"},
    {Order::verdict, "Verdict", "Whether you have kept or rejected it.", 54},
});

constexpr float cell_padding = 1;

/// Those that have something to show.
std::vector<Column> columns_of(TrackList& list) {
    std::vector<Column> columns(all_columns.begin(), all_columns.end());
    std::erase_if(columns, [&](const Column& column) {
        return (column.order == Order::nearest && list.zones().empty()) ||
               (column.order == Order::label && (!list.is_stored() || list.facts().labels.empty())) ||
               (column.order == Order::verdict && !list.is_stored());
    });
    const auto width_of = [](const std::string& words) { return ui::small_text_size(words).x / ui::px(1); };
    const std::string widest_id(list.ids().empty() ? 1 : std::to_string(std::ranges::max(list.ids())).size(), '0');
    const TimeScale scale = list.time_scale();
    columns[0].width = std::max(columns[0].width, width_of(widest_id) + 19);
    columns[1].width = std::max(columns[1].width, width_of(scale.brief(scale.end_s)) + 8);
    return columns;
}

/// As many as there is room for, always with the one that sorts. The labels may take what is left.
std::vector<Column> fitted(std::vector<Column> columns, TrackList& list, float room) {
    const auto spare = [&] {
        float left = room;
        for (const Column& column : columns) left -= column.width + 2 * cell_padding;
        return left;
    };
    const auto label = [&] { return std::ranges::find(columns, Order::label, &Column::order); };
    float wanted = 0;  // by the labels, beyond their column's least width
    if (const std::vector<std::string>& labels = list.facts().labels; label() != columns.end()) {
        for (const std::string& one : std::span(labels).first(std::min<std::size_t>(labels.size(), 50)))
            wanted = std::max(wanted, std::min(ui::small_text_size(one).x / ui::px(1) + 8, 140.0F) - label()->width);
    }
    for (std::size_t index = columns.size(); index-- > 1;) {
        const bool is_after_label = label() < columns.begin() + static_cast<std::ptrdiff_t>(index);
        if (spare() < (is_after_label ? wanted : 0) && columns[index].order != list.query().order)
            columns.erase(columns.begin() + static_cast<std::ptrdiff_t>(index));
    }
    if (label() != columns.end()) label()->width += std::clamp(spare(), 0.0F, wanted);
    return columns;
}

void sort_by(TrackQuery& query, Order order) {
    query.is_descending = query.order == order && !query.is_descending;
    query.order = order;
}

/// Also by the columns that have no room.
void sort_menu(std::span<const Column> columns, TrackQuery& query, bool is_asked_for) {
    if (is_asked_for) ImGui::OpenPopup("sort");
    if (!ImGui::BeginPopup("sort")) return;
    ui::text("Sort by", theme::muted);
    for (const Column& column : columns) {
        if (ui::menu_item(query.order == column.order ? icon::check : "", column.title)) sort_by(query, column.order);
        ui::tooltip(column.help);
    }
    ImGui::EndPopup();
}

std::string nearest_text(const TrackList::Row& row, const std::optional<std::string>& zone) {
    double least_m = INFINITY;
    for (const Approach& approach : row.approaches) {
        if (!zone || approach.zone == *zone) least_m = std::min(least_m, approach.distance_m);
    }
    if (least_m == 0) return "in";
    return std::isfinite(least_m) ? fmt::format("{:.{}f}", least_m, least_m < 100 ? 1 : 0) : "";
}

std::string cell_text(TrackList& list, const TrackList::Row& row, Order order) {
    const StoredTrack& track = row.track;
    const TrackSummary& sum = track.summary;
    switch (order) {
        case Order::id:
            return std::to_string(sum.id);
        case Order::start:
            return list.time_scale().brief(sum.start_s);
        case Order::duration:
            return fmt::format("{:.1f}", sum.end_s - sum.start_s);
        case Order::height:
            return fmt::format("{:.1f}", track.height_mean_m);
        case Order::speed:
            return fmt::format("{:.1f}", sum.speed);
        case Order::span:
            return sum.span_m > 0 ? fmt::format("{:.2f}", sum.span_m) : "";
        case Order::cameras:
            return fmt::format("{:.1f}", track.cameras);
        case Order::error:
            return fmt::format("{:.3f}", sum.error_m);
        case Order::nearest:
            return nearest_text(row, list.query().zone);
        case Order::label:
            return track.label.substr(0, track.label.find('\n'));
        case Order::verdict:
            return name_of(track.verdict);
    }
    return {};
}

/// ImGui's own keep room for an arrow in every column, which leaves none for the titles. Returns whether one was
/// right-clicked.
bool headings(std::span<const Column> columns, TrackQuery& query) {
    bool wants_menu = false;
    ImGui::TableNextRow(ImGuiTableRowFlags_Headers);
    for (const Column& column : columns) {
        ImGui::TableNextColumn();
        const ImVec2 corner = ImGui::GetCursorScreenPos();
        ImGui::PushID(column.title);
        if (ImGui::Selectable("##heading", false, 0, {0, 2 * ImGui::GetTextLineHeight() - ui::px(2)}))
            sort_by(query, column.order);
        wants_menu = wants_menu || (ImGui::IsItemHovered() && ImGui::IsMouseReleased(ImGuiMouseButton_Right));
        ImGui::PopID();
        ui::tooltip(column.help, "Click to sort, or right-click for the other columns");
        const bool sorts = query.order == column.order;
        const float line = ui::draw_text(corner, {0, 0}, column.title, sorts ? theme::accent : theme::muted).y;
        const ImVec2 below = corner + ImVec2(0, line - ui::px(2));
        const ImVec2 middle =
            below + ImVec2(ui::draw_text(below, {0, 0}, column.unit, theme::faint).x + ui::px(5), line / 2);
        const ImVec2 down(0, ui::px(query.is_descending ? -2.5F : 2.5F));
        const ImVec2 side(down.y, 0);
        if (sorts)
            ImGui::GetWindowDrawList()->AddTriangleFilled(middle - down, middle + down + side, middle + down - side,
                                                          theme::accent);
    }
    return wants_menu;
}

/// Returns whether it was clicked.
bool draw_row(Workspace& work, std::span<const Column> columns, int id) {
    const TrackList::Row row = work.list.row(id).value_or(TrackList::Row{{{id}}});
    const StoredTrack& track = row.track;
    const double now_s = work.selection.moment().time_s + work.list.offset_s();
    const bool is_selected = work.selection.id() == id;
    // A store is a little behind live cameras.
    const double slack_s = work.selection.moment().is_live ? 1.5 : 0.2;
    const bool is_present =
        is_selected || (now_s >= track.summary.start_s - same_moment_s && now_s <= track.summary.end_s + slack_s);
    const ImU32 colour =
        track.verdict == Judgement::rejected && !is_selected ? theme::faint : (is_present ? theme::text : theme::muted);
    ImGui::TableNextRow();
    ImGui::TableNextColumn();
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    ImGui::PushID(id);
    const bool is_clicked = ImGui::Selectable("##row", is_selected, ImGuiSelectableFlags_SpanAllColumns);
    ImGui::PopID();
    if (is_selected && work.view.take_new_track() && !ImGui::IsItemHovered()) ImGui::SetScrollHereY();
    const ImVec2 mark = corner + ImVec2(ui::px(5), ImGui::GetTextLineHeight() / 2);
    if (track.verdict == Judgement::none) {
        ImGui::GetWindowDrawList()->AddCircleFilled(mark, ui::px(3), rgba(track_rgb(id), is_present ? 1 : 0.4));
    } else {
        const bool is_kept = track.verdict == Judgement::kept;
        ui::draw_text(mark, {0.5F, 0.5F}, is_kept ? icon::check : icon::close, is_kept ? theme::good : theme::danger);
    }
    ui::draw_text(corner + ImVec2(ui::px(13), 0), {0, 0}, std::to_string(id), colour);
    for (const Column& column : columns.subspan(1)) {
        if (!ImGui::TableNextColumn()) continue;
        const std::string words = cell_text(work.list, row, column.order);
        column.order == Order::label ? ui::fitted_text(words, colour) : ui::text(words, colour);
    }
    return is_clicked;
}

}  // namespace

void track_table(Workspace& work, float height) {
    constexpr ImGuiTableFlags flags =
        ImGuiTableFlags_ScrollY | ImGuiTableFlags_RowBg | ImGuiTableFlags_SizingFixedFit | ImGuiTableFlags_PadOuterX;
    const std::vector<Column> all = columns_of(work.list);
    const float room = (ImGui::GetContentRegionAvail().x - ImGui::GetStyle().ScrollbarSize) / ui::px(1);
    const std::vector<Column> columns = fitted(all, work.list, room);
    int clicked = 0;
    bool wants_menu = false;
    ImGui::PushFont(nullptr, theme::small_font_size);
    ImGui::PushStyleVar(ImGuiStyleVar_CellPadding, {ui::px(cell_padding), ui::px(2)});
    ImGui::PushStyleColor(ImGuiCol_Header, theme::accent_fill);
    if (ImGui::BeginTable("tracks", static_cast<int>(columns.size()), flags, {0, height})) {
        ImGui::TableSetupScrollFreeze(0, 1);
        for (const Column& column : columns)
            ImGui::TableSetupColumn(column.title, ImGuiTableColumnFlags_WidthFixed, ui::px(column.width));
        wants_menu = headings(columns, work.list.query());
        // The list is emptied if its store fails as a row is read.
        const std::vector<int>& ids = work.list.ids();
        ImGuiListClipper clipper;
        clipper.Begin(static_cast<int>(ids.size()));
        const auto selected = std::ranges::find(ids, work.selection.id());
        if (selected != ids.end()) clipper.IncludeItemByIndex(static_cast<int>(selected - ids.begin()));
        while (clipper.Step()) {
            for (int index = clipper.DisplayStart; index < clipper.DisplayEnd; ++index) {
                const int id = index < std::ssize(ids) ? ids[static_cast<std::size_t>(index)] : 0;
                if (draw_row(work, columns, id)) clicked = id;
            }
        }
        ImGui::EndTable();
    }
    ImGui::PopStyleColor();
    ImGui::PopStyleVar();
    ImGui::PopFont();
    sort_menu(all, work.list.query(), wants_menu);
    if (clicked != 0) work.view.select_track(clicked);
}

}  // namespace vs::panels
