// What lies over a picture of the wall.
#include <algorithm>
#include <tuple>
#include <utility>

#include <glm/geometric.hpp>

#include "app/window/editing/scene_editor.hpp"
#include "app/window/panels/wall/tile.hpp"
#include "app/window/reviewing/selection.hpp"
#include "app/window/viewing/camera_pictures.hpp"
#include "app/window/viewing/player_state.hpp"
#include "app/window/viewing/view_state.hpp"
#include "render/view/trails.hpp"
#include "scene/calibrated.hpp"

namespace vs::panels {
namespace {

constexpr std::uint32_t line_rgb = 0x7CFFB2;
constexpr ImU32 shadow = rgba(0, 0.55);

bool is_in_sight(ImVec2 at, float reach) {
    const ImDrawList& list = *ImGui::GetWindowDrawList();
    const ImVec2 low = list.GetClipRectMin();
    const ImVec2 high = list.GetClipRectMax();
    return at.x > low.x - reach && at.y > low.y - reach && at.x < high.x + reach && at.y < high.y + reach;
}

/// It shows against any picture.
void draw_ring(ImVec2 at, float radius, ImU32 colour, float width) {
    ImGui::GetWindowDrawList()->AddCircle(at, radius, shadow, 0, width + ui::px(1.5F));
    ImGui::GetWindowDrawList()->AddCircle(at, radius, colour, 0, width);
}

void draw_label(ImVec2 at, std::string_view words, ImU32 colour) {
    const ImVec2 size = ui::small_text_size(words);
    const ImVec2 corner(std::round(at.x), std::round(at.y - size.y));
    ui::draw_plate(corner - ImVec2(ui::px(3), 0), corner + size + ImVec2(ui::px(3), 0));
    ui::draw_text(corner, {0, 0}, words, colour);
}

float ring_radius(const Tile& tile, const CameraSpots::Spot& spot) {
    return ui::px(4) + 2 * spot.radius_px * tile.scale();
}

/// It is drawn in the picture's pixels, and then moved to where those are.
void draw_mask(Workspace& work, const Tile& tile) {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const int first = list.VtxBuffer.Size;
    const glm::vec2 size = tile.place.picture;
    mask_tint(work.pictures, work.editor, work.view, tile.camera, {0, 0}, {size.x, size.y});
    for (ImDrawVert& vertex : std::span(list.VtxBuffer.begin() + first, list.VtxBuffer.end()))
        vertex.pos = tile.on_screen({vertex.pos.x - 0.5F, vertex.pos.y - 0.5F});
}

/// Those of tracks are left to draw_tracks(). Amber ones have come as far as being compared with other cameras.
void draw_spots(const Moment& now, const Tile& tile, std::size_t count) {
    constexpr float most_in_all = 2000;
    const CameraSpots& all = spots_of(now, tile.camera);
    const bool is_crowd =
        static_cast<float>(all.spots.size() * count) / square(tile.place.zoom.magnification) > most_in_all;
    // The trails of clutter would hide the picture.
    constexpr int most_trails = 40;
    const bool is_tangle =
        std::ranges::count_if(all.spots, [&](const CameraSpots::Spot& spot) {
            return spot.fate != Fate::lone && spot.fate != Fate::tracked && is_in_sight(tile.on_screen(spot.pixel), 0);
        }) > most_trails;
    ImDrawList& list = *ImGui::GetWindowDrawList();
    std::size_t trail_end = 0;
    for (const CameraSpots::Spot& spot : all.spots) {
        const std::size_t trail_start = std::exchange(trail_end, spot.trail_end);
        const ImVec2 at = tile.on_screen(spot.pixel);
        const float radius = ring_radius(tile, spot);
        if (spot.fate == Fate::tracked || (is_crowd && spot.fate < Fate::unmatched) || !is_in_sight(at, radius))
            continue;
        const ImU32 colour =
            spot.fate >= Fate::unmatched ? theme::caution : rgba(0xDDE2EB, spot.fate == Fate::lone ? 0.45 : 0.8);
        const auto stroke = [&](ImU32 with, float width) {
            for (std::size_t index = trail_start; index < trail_end && !is_tangle; ++index)
                list.PathLineTo(tile.on_screen(all.trails[index]));
            list.PathStroke(with, 0, ui::px(width));
            list.AddCircle(at, radius, with, 0, ui::px(width));
        };
        if (!is_crowd && !is_tangle) stroke(rgba(0, 0.3), 2.5F);  // for a bright sky
        stroke(colour, 1);
    }
}

void draw_tracks(Workspace& work, const Tile& tile, std::size_t count) {
    const Moment& now = work.selection.moment();
    const Camera& camera = work.editor.cameras()[tile.camera];
    const std::vector<TrackPoint> targets = present_targets(now);
    constexpr std::size_t segments_in_all = 8000, most_labels = 40;
    const std::size_t segments = std::clamp<std::size_t>(segments_in_all / (targets.size() * count + 1), 2, 90);
    ImDrawList& list = *ImGui::GetWindowDrawList();
    for (const TrackRecord& track : now.records) {
        const bool is_selected = track.id() == work.selection.id();
        const std::span<const TrackPoint> points = track.between(now.time_s - track_trail_s, now.time_s);
        const auto stroke = [&] {
            list.PathStroke(rgba(track_rgb(track.id()), 0.85), 0, ui::px(is_selected ? 2.5F : 1.4F));
        };
        const std::size_t stride = points.size() / segments + 1;
        for (std::size_t back = 0; back < points.size(); back += stride) {
            const std::optional<glm::vec2> pixel = camera.project(points[points.size() - 1 - back].position);
            pixel&& glm::length(*pixel) < 1e5F ? list.PathLineTo(tile.on_screen(*pixel)) : stroke();
        }
        stroke();
    }
    std::vector<std::pair<ImVec2, const TrackPoint*>> seen;
    for (const TrackPoint& target : targets) {
        const std::optional<glm::vec2> pixel = camera.project(target.position);
        if (pixel && is_in_sight(tile.on_screen(*pixel), 0)) seen.emplace_back(tile.on_screen(*pixel), &target);
    }
    const glm::vec2 room = glm::vec2(tile.place.room) / (ui::density() * ui::px(60));
    const bool is_crowd = seen.size() > std::min(most_labels, static_cast<std::size_t>(room.x * room.y));
    for (const auto& [at, target] : seen) {
        const bool is_selected = target->id == work.selection.id();
        const bool agrees = target->cameras[tile.camera];
        const float radius = std::max(ui::px(is_selected ? 10 : (is_crowd ? 4 : 7)), 4 * tile.scale());
        const std::uint32_t rgb = track_rgb(target->id);
        draw_ring(at, radius, rgba(rgb, agrees ? 1 : 0.4), ui::px(1.4F));
        if (work.view.layers().labels && (is_selected || !is_crowd))
            draw_label(at + ImVec2(0.75F * radius + ui::px(4), -0.6F * radius), std::to_string(target->id), rgba(rgb));
    }
}

/// With how far the nearest spot is from it. For a spot of a track that this camera sees, only those of tracks count.
void draw_line_of(Workspace& work, const Tile& tile, const WallState::Pick& pick) {
    const Moment& now = work.latest.moment();
    const std::vector<Camera>& cameras = work.editor.cameras();
    const std::vector<std::vector<glm::vec2>> line =
        line_of_sight(cameras[pick.camera], pick.pixel, cameras[tile.camera]);
    ImDrawList& list = *ImGui::GetWindowDrawList();
    for (const std::vector<glm::vec2>& run : line) {
        for (const auto& [colour, width] : {std::pair(shadow, 3.0F), std::pair(rgba(line_rgb), 1.2F)}) {
            for (const glm::vec2 pixel : run) list.PathLineTo(tile.on_screen(pixel));
            list.PathStroke(colour, 0, ui::px(width));
        }
    }
    if (pick.time_s != now.time_s) return;
    float least_px = 0.03F * static_cast<float>(tile.place.picture.x);
    const CameraSpots::Spot* picked = spot_near(now, pick.camera, pick.pixel, 0.01F);
    const bool is_shared = picked != nullptr && picked->fate == Fate::tracked && picked->partners[tile.camera];
    const CameraSpots::Spot* nearest = nullptr;
    for (const CameraSpots::Spot& spot : spots_of(now, tile.camera).spots) {
        if (is_shared && spot.fate != Fate::tracked) continue;
        if (const float distance = distance_to(line, spot.pixel); distance < least_px)
            std::tie(least_px, nearest) = std::pair(distance, &spot);
    }
    if (nearest == nullptr) return;
    const ImVec2 at = tile.on_screen(nearest->pixel);
    const float radius = ring_radius(tile, *nearest) + ui::px(6);
    draw_ring(at, radius, rgba(line_rgb), ui::px(1.2F));
    draw_label(at + ImVec2(radius + ui::px(4), radius + ui::px(10)), fmt::format("{:.1f} px off", least_px),
               rgba(line_rgb));
}

void draw_pick(Workspace& work, const Tile& tile, const WallState::Pick& pick) {
    const std::vector<SceneCamera>& cameras = work.editor.scene().cameras;
    if (pick.camera != tile.camera) {
        if (is_calibrated(cameras[pick.camera]) && is_calibrated(cameras[tile.camera])) draw_line_of(work, tile, pick);
        return;
    }
    const ImVec2 at = tile.on_screen(pick.pixel);
    for (const ImVec2 way : {ImVec2(1, 0), ImVec2(0, 1), ImVec2(-1, 0), ImVec2(0, -1)}) {
        ImGui::GetWindowDrawList()->AddLine(at + way * ui::px(8), at + way * ui::px(18), shadow, ui::px(3.5F));
        ImGui::GetWindowDrawList()->AddLine(at + way * ui::px(8), at + way * ui::px(18), rgba(line_rgb), ui::px(1.5F));
    }
}

/// Around the pixel that is read out, where pixels can be told apart.
void draw_probe(const Tile& tile, const std::optional<CameraPixel>& probe) {
    if (!probe || probe->camera != tile.camera || tile.scale() < ui::px(6)) return;
    const ImVec2 at = tile.on_screen(probe->pixel);
    const ImVec2 half(tile.scale() / 2, tile.scale() / 2);
    ImGui::GetWindowDrawList()->AddRect(at - half, at + half, shadow, 0, 0, ui::px(3));
    ImGui::GetWindowDrawList()->AddRect(at - half, at + half, theme::text, 0, 0, ui::px(1));
}

}  // namespace

void tile_marks(Workspace& work, const Tile& tile, std::size_t count) {
    const Layers& layers = work.view.layers();
    draw_mask(work, tile);
    if (layers.detections) draw_spots(work.latest.moment(), tile, count);
    if (layers.tracks && is_calibrated(work.editor.scene().cameras[tile.camera])) draw_tracks(work, tile, count);
    if (const std::optional<WallState::Pick>& pick = work.view.wall().pick) draw_pick(work, tile, *pick);
    draw_probe(tile, work.pictures.wishes().probe);
}

}  // namespace vs::panels
