// The selected track: where it is, what each camera sees there, and its height and speed.
#include <algorithm>

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "app/window/editing/scene_editor.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/panels/tracks/tracks.hpp"
#include "app/window/reviewing/reviewer.hpp"
#include "app/window/reviewing/selection.hpp"
#include "app/window/viewing/camera_pictures.hpp"
#include "app/window/viewing/player_state.hpp"
#include "app/window/viewing/view_state.hpp"
#include "core/results/moment.hpp"
#include "core/settings.hpp"
#include "render/view/trails.hpp"
#include "render/view/zones.hpp"

namespace vs::panels {
namespace {

/// Draws the picture around the target. Returns why not, if it cannot.
const char* draw_crop(Workspace& work, std::size_t index, const TrackPoint& point, ImVec2 corner, ImVec2 size) {
    const Moment& now = work.latest.moment();
    const Camera& camera = now.rig.cameras[index];
    if (!now.states[index].present) return "No frame";
    const glm::dvec3 at = point.position + point.velocity * now.states[index].lag_s;
    const std::optional<glm::vec2> pixel = camera.project(at);
    if (!pixel || !in_image(camera.lens, *pixel)) return "Out of view";

    const glm::vec2 pixels = camera.lens.size;
    const double target_px =
        now.scene->settings->targets.assumed_size() * camera.lens.focal.x / glm::distance(at, camera.pose.position);
    const float scale = size.y / static_cast<float>(std::clamp(1.5 * target_px, 24.0, 240.0));
    const ImVec2 middle = corner + size / 2;
    const ImVec2 low = middle - ImVec2(pixel->x + 0.5F, pixel->y + 0.5F) * scale;
    const ImVec2 extent = ImVec2(pixels.x, pixels.y) * scale;
    work.pictures.note_size(
        index, std::max(pixels.x, pixels.y) * std::min(scale * ImGui::GetIO().DisplayFramebufferScale.x, 1.0F));
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.PushClipRect(corner, corner + size, true);
    list.AddImage(work.pictures.picture_texture(index), low, low + extent);
    mask_tint(work.pictures, work.editor, work.view, index, low, extent);
    // Ticks, which leave the target itself clear.
    for (const ImVec2 way : {ImVec2(1, 0), ImVec2(-1, 0), ImVec2(0, 1), ImVec2(0, -1)})
        list.AddLine(middle + way * (0.34F * size.y), middle + way * (0.46F * size.y), rgba(0xFFFFFF, 0.85),
                     ui::px(1.5F));
    list.PopClipRect();
    return nullptr;
}

void evidence(Workspace& work, const std::optional<TrackPoint>& point) {
    const float gap = ui::px(6);
    const float room = ImGui::GetContentRegionAvail().x + gap;
    const auto across = static_cast<std::size_t>(std::max(room / ui::px(96), 1.0F));
    const float width = std::max(std::floor(room / static_cast<float>(across) - gap), 1.0F);
    const ImVec2 size(width, std::round(0.8F * width));
    ImDrawList& list = *ImGui::GetWindowDrawList();
    for (std::size_t index = 0; index < work.editor.scene().cameras.size(); ++index) {
        if (index % across != 0) ImGui::SameLine(0, gap);
        const ImVec2 corner = ImGui::GetCursorScreenPos();
        const bool agrees = point && point->cameras[index];
        ImGui::PushID(static_cast<int>(index));
        if (ImGui::InvisibleButton("crop", size + ImVec2(0, ui::px(18))))
            work.view.look_through(work.view.through() == index ? std::nullopt : std::optional(index));
        ImGui::PopID();
        if (!ImGui::IsItemVisible()) continue;
        ui::tooltip(agrees ? "This camera agrees at this moment." : "This camera gave no evidence at this moment.",
                    "Click to look through it");
        list.AddRectFilled(corner, corner + size, theme::well);
        if (const char* why_not = point ? draw_crop(work, index, *point, corner, size) : "")
            ui::draw_text(corner + size / 2, {0.5F, 0.5F}, why_not, theme::muted);
        list.AddRect(corner, corner + size, agrees ? theme::good : theme::edge, 0, 0, ui::px(1.5F));
        const std::string name =
            fmt::format("{} {}", agrees ? icon::done : icon::close, work.editor.scene().cameras[index].name);
        ui::draw_text(corner + ImVec2(0, size.y + ui::px(2)), {0, 0}, ui::shortened(name, size.x, true),
                      agrees ? theme::good : theme::muted);
    }
}

void plot(Workspace& work, const TrackRecord& track, const char* name, const char* unit,
          double (*value)(const TrackPoint&)) {
    const auto when = [&](double time_s) { return work.list.time_scale().full(time_s + work.list.offset_s()); };
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const ImVec2 size(std::max(ImGui::GetContentRegionAvail().x, ui::px(80)), ui::px(92));
    const bool clicked = ImGui::InvisibleButton(name, size);
    const ImVec2 low = corner + ImVec2(ui::px(42), ui::px(26));
    const ImVec2 high = corner + size - ImVec2(ui::px(8), ui::px(20));
    const std::span<const TrackPoint> points = track.points();
    const std::size_t stride = points.size() / 1000 + 1;
    double least = value(points.back());
    double most = least;
    for (std::size_t index = 0; index < points.size(); index += stride) {
        least = std::min(least, value(points[index]));
        most = std::max(most, value(points[index]));
    }
    // A steady value should look steady, and not like its own noise.
    const double margin = std::max(0.2 * std::abs(most) - (most - least), 0.0) / 2;
    least -= margin;
    most += margin;
    least = std::floor(10 * least) / 10;
    most = std::max(std::ceil(10 * most) / 10, least + 0.1);
    const double length_s = std::max(track.end_s() - track.start_s(), 1e-9);
    const auto place = [&](const TrackPoint& point) {
        const double x = std::min((point.time_s - track.start_s()) / length_s, 1.0);
        const double y = std::clamp((most - value(point)) / (most - least), 0.0, 1.0);
        return low + (high - low) * ImVec2(static_cast<float>(x), static_cast<float>(y));
    };

    ImDrawList& list = *ImGui::GetWindowDrawList();
    const ImU32 colour = rgba(track_rgb(track.id()));
    list.AddRectFilled(corner, corner + size, theme::well, ui::px(4));
    ui::draw_text(corner + ImVec2(ui::px(6), ui::px(3)), {0, 0}, name, theme::text);
    for (const auto& [y, level] : {std::pair{low.y, most}, {high.y, least}}) {
        list.AddLine({low.x, y}, {high.x, y}, theme::edge);
        ui::draw_text({low.x - ui::px(5), y}, {1, 0.5F}, fmt::format("{:.1f}", level), theme::muted);
    }
    ui::draw_text({low.x, high.y + ui::px(3)}, {0, 0}, when(track.start_s()), theme::muted);
    ui::draw_text({high.x, high.y + ui::px(3)}, {1, 0}, when(track.end_s()), theme::muted);
    for (std::size_t index = 0; index + 1 < points.size(); index += stride) list.PathLineTo(place(points[index]));
    list.PathLineTo(place(points.back()));
    list.PathStroke(colour, 0, ui::px(1.5F));
    if (const std::optional<TrackPoint> now = track.at(work.selection.cursor_s())) {
        list.AddCircleFilled(place(*now), ui::px(3.5F), theme::text);
        ui::draw_text({high.x, corner.y + ui::px(3)}, {1, 0}, fmt::format("{:.2f} {}", value(*now), unit), colour);
    }

    if (!ImGui::IsItemHovered()) return;
    const double share = std::clamp((ImGui::GetMousePos().x - low.x) / (high.x - low.x), 0.0F, 1.0F);
    const TrackPoint& pointed = track.between(-INFINITY, track.start_s() + share * length_s).back();
    list.AddCircle(place(pointed), ui::px(3.5F), theme::text);
    ui::tooltip(fmt::format("{:.2f} {} at {}", value(pointed), unit, when(pointed.time_s)), "Click to go there");
    if (clicked) work.selection.go_to(pointed.time_s);
}

void heading(Workspace& work) {
    const int id = work.selection.id();
    ImGui::AlignTextToFramePadding();
    ImGui::PushFont(theme::bold_font(), 0);
    ui::text(fmt::format("Track {}", id), rgba(track_rgb(id)));
    ImGui::PopFont();
    ImGui::SameLine(ImGui::GetContentRegionAvail().x - ui::px(142));
    if (ui::tool_button(icon::up, "", "Go to the track before.", "P, Up")) work.reviewer.step(false);
    ImGui::SameLine(0, 0);
    if (ui::tool_button(icon::down, "", "Go to the next track.", "N, Down")) work.reviewer.step(true);
    ImGui::SameLine(0, 0);
    Navigation& navigation = work.view.navigation();
    if (ui::tool_button("", "Follow", "Keep it in the middle of the view.", {}, navigation.follows_track()))
        navigation.follows_track() ? navigation.stop_following() : work.view.select_track(id);
    ImGui::SameLine(0, ui::px(2));
    if (ui::tool_button(icon::close, "", "Select no track.", "Esc")) work.view.select_track(0);
}

/// What holds for all of it.
void facts(const TrackList::Row& row, const TimeScale& scale) {
    const TrackSummary& sum = row.track.summary;
    std::string words =
        fmt::format("{:.1f} m in {:.2f} s from {}", sum.length_m, sum.end_s - sum.start_s, scale.full(sum.start_s));
    if (sum.span_m > 0) words += fmt::format(", {:.2f} m across", sum.span_m);
    if (sum.wingbeat_hz > 0) words += fmt::format(", {:.1f} wingbeats a second", sum.wingbeat_hz);
    ui::wrapped_text(words, theme::text);
    for (const Approach& approach : row.approaches) {
        ui::wrapped_text(approach.distance_m == 0
                             ? fmt::format("Entered {} at {}", approach.zone, scale.full(approach.time_s))
                             : fmt::format("Came within {:.2f} m of {} at {}", approach.distance_m, approach.zone,
                                           scale.full(approach.time_s)),
                         approach.distance_m == 0 ? rgba(zone_rgb) : theme::muted);
    }
}

/// Where it is at this moment, and what each camera shows there.
void present(Workspace& work, const TrackRecord& track) {
    const double time_s = work.selection.moment().time_s;
    const std::optional<TrackPoint> point = track.at(time_s);
    ImGui::PushFont(nullptr, theme::small_font_size);
    if (point) {
        const glm::dvec3 at = point->position;
        ui::text(fmt::format("Now at {:.2f}, {:.2f}, {:.2f} m \u00B1 {:.2g} m", at.x, at.y, at.z, point->error_m));
        ui::text(point->cameras.none() ? "Not seen at this moment: this place is predicted"
                                       : fmt::format("{} cameras agree, {}", point->cameras.count(),
                                                     work.latest.describe_score(point->score)),
                 theme::muted);
    } else {
        ui::text(time_s < track.start_s() ? "It has not begun at this time" : "It has ended");
        ui::text(work.list.has_footage() ? "Click its row or a plot to go to it" : "", theme::muted);
    }
    ImGui::PopFont();
    if (work.list.has_footage() || (point && work.latest.has_sources())) evidence(work, point);
}

}  // namespace

void track_details(Workspace& work) {
    heading(work);
    review_buttons(work);
    const TrackRecord* selected = work.view.track();
    if (selected == nullptr) return;
    // Copies, as a click below may move the selection.
    const TrackRecord track = *selected;
    const TrackList::Row row = work.selection.row();
    ImGui::BeginChild("details");
    if (!row.track.label.empty()) ui::remark(icon::label, theme::accent, row.track.label);
    if (!row.track.note.empty()) ui::remark(icon::note, theme::accent, row.track.note);
    film_strips(work);
    ImGui::PushFont(nullptr, theme::small_font_size);
    facts(row, work.list.time_scale());
    ImGui::PopFont();
    present(work, track);
    plot(work, track, "Height", "m", [](const TrackPoint& one) { return one.position.z; });
    plot(work, track, "Speed", "m/s", [](const TrackPoint& one) { return glm::length(one.velocity); });
    ImGui::EndChild();
}

}  // namespace vs::panels
