// One picture of the wall, and what the mouse does in it.
#include "app/window/panels/wall/tile.hpp"

#include <algorithm>

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "app/window/editing/scene_editor.hpp"
#include "app/window/exporting/exports.hpp"
#include "app/window/viewing/camera_pictures.hpp"
#include "app/window/viewing/player_state.hpp"
#include "app/window/viewing/view_state.hpp"
#include "core/settings.hpp"
#include "render/passes/march_request.hpp"
#include "render/view/scenery.hpp"
#include "scene/calibrated.hpp"

namespace vs::panels {
namespace {

constexpr float caption_height = 21, histogram_height = 50;
/// How wide a pixel can be made, before scaling.
constexpr float widest_pixel = 64;

ImVec2 from_pixels(glm::vec2 at) {
    return ImVec2(at.x, at.y) / ui::density();
}

/// The part of a texture from `low` to `high`, which has `size` texels that `map` puts in the picture.
void draw_quad(const Tile& tile, std::uint64_t texture, const PictureMap& map, glm::vec2 size, ImVec2 low,
               ImVec2 high) {
    const auto corner = [&](float x, float y) {
        const glm::vec2 at = tile.map.to_pane(map.to_picture(x, y));
        return from_pixels(glm::round(at));
    };
    ImGui::GetWindowDrawList()->AddImageQuad(texture, corner(0, 0), corner(size.x, 0), corner(size.x, size.y),
                                             corner(0, size.y), low, {high.x, low.y}, high, {low.x, high.y});
}

/// Filling what a picture then covers would cost a GPU that is made for computing as much as the picture.
void fill_around(ImVec2 low, ImVec2 high, ImVec2 hole_low, ImVec2 hole_high) {
    const auto fill = [](ImVec2 from, ImVec2 to) {
        if (to.x > from.x && to.y > from.y) ImGui::GetWindowDrawList()->AddRectFilled(from, to, theme::well);
    };
    fill(low, {high.x, hole_low.y});
    fill({low.x, hole_high.y}, high);
    fill(low, {hole_low.x, high.y});
    fill({hole_high.x, low.y}, high);
}

std::string why_no_signal(const Moment& now, std::size_t index, Signal signal) {
    const SceneCamera& camera = now.scene->cameras[index];
    const bool is_depth = signal == Signal::raw_depth || signal == Signal::depth;
    if (is_depth && !has_depth(camera)) return "No depth";
    if (!takes_part(camera)) return "Left out, so it has only its frame";
    if (has_depth(camera)) return "Its depth is searched, not its colour";
    const MotionModel model = motion_model_in_use(*now.scene->settings);
    if (signal == Signal::noise && model != MotionModel::background) return "Only the background model has noise";
    if (signal == Signal::background && model == MotionModel::none) return "This model has no background";
    return "Its picture is not searched here";
}

/// What was painted last may be of another part, while the picture is being moved.
void draw_pane(Workspace& work, const Tile& tile, const Pane& wanted) {
    const Moment& now = work.latest.moment();
    const Inspection::Painted* painted = painted_pane(now, tile.camera);
    const ImVec2 low = from_pixels(wanted.corner);
    const ImVec2 size = from_pixels(wanted.size);
    const bool is_current = painted != nullptr && painted->pane == wanted;
    if (!is_current || !painted->has_values) ImGui::GetWindowDrawList()->AddRectFilled(low, low + size, IM_COL32_BLACK);
    if (wanted.signal == Signal::frame && !is_current)
        draw_quad(tile, work.pictures.picture_texture(tile.camera), {}, tile.place.picture, {0, 0}, {1, 1});
    const auto say = [&](std::string_view words) {
        // At the bottom, as trails cross the middle.
        ui::draw_text(low + ImVec2(size.x / 2, size.y - ui::px(6)), {0.5F, 1}, ui::shortened(words, size.x, true),
                      theme::muted);
    };
    if (painted == nullptr || painted->pane.signal != wanted.signal) {
        // The engine has gone on, and no longer has the moment that is held.
        if (wanted.signal != Signal::frame && now.is_live && !work.latest.status().playing)
            say("Play or step to see it");
        return;
    }
    if (!painted->has_values) return say(why_no_signal(now, tile.camera, wanted.signal));
    const Pane& pane = painted->pane;
    const auto share = [&](glm::vec2 texel) { return from_pixels(texel) / from_pixels(now.inspection->canvas); };
    draw_quad(tile, work.pictures.extra_texture(now.inspection->image), pane.map, pane.size, share(pane.corner),
              share(pane.corner + pane.size));
}

void zoom_by(PicturePlace& place, float factor, glm::vec2 about) {
    const glm::ivec2 turned = turned_size(place.picture, place.turns);
    const float most = ui::px(widest_pixel) * ui::density() * place.map().step() * place.zoom.magnification;
    place.zoom.zoom(factor, about, turned, place.room, std::max(most, 1.0F));
}

void navigate(PicturePlace& place) {
    const ImGuiIO& io = ImGui::GetIO();
    if (ImGui::IsItemHovered() && io.MouseWheel != 0)
        zoom_by(place, std::pow(1.4F, io.MouseWheel), ui::in_pixels(io.MousePos) - glm::vec2(place.corner));
    const bool drags = ImGui::IsItemActive() && !ImGui::IsItemActivated();
    // Also without a drag, which keeps the picture in a tile that has changed its size.
    place.zoom.pan(drags ? ui::in_pixels(io.MouseDelta) : glm::vec2(0), turned_size(place.picture, place.turns),
                   place.room);
}

void point(Workspace& work, const Tile& tile) {
    const Moment& now = work.latest.moment();
    const glm::vec2 pixel = tile.pixel_at(ImGui::GetIO().MousePos);
    const glm::ivec2 whole = glm::floor(pixel + 0.5F);
    const bool is_inside = whole == glm::clamp(whole, glm::ivec2(0), tile.place.picture - 1);
    const CameraSpots::Spot* spot = is_inside ? spot_near(now, tile.camera, pixel, ui::px(9) / tile.scale()) : nullptr;
    if (is_inside) work.pictures.wishes().probe = {tile.camera, whole};
    if (spot != nullptr) ui::tooltip(describe_fate(now, *spot), "Click to draw its line in the other pictures");
    std::optional<WallState::Pick>& pick = work.view.wall().pick;
    if (ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)) return work.view.toggle_alone(tile.camera);
    if (!ImGui::IsItemDeactivated() || !ImGui::IsMouseReleased(ImGuiMouseButton_Left) || ui::was_dragged(4) ||
        ImGui::GetIO().MouseClickedLastCount[ImGuiMouseButton_Left] > 1)
        return;
    work.editor.select(tile.camera);
    // A click elsewhere only chooses the camera, unless it is meant as a place.
    if (spot != nullptr || (is_inside && ImGui::GetIO().KeyCtrl))
        pick = {tile.camera, spot != nullptr && !ImGui::GetIO().KeyCtrl ? spot->pixel : pixel, now.time_s};
}

void menu(Workspace& work, std::size_t camera, PicturePlace& place) {
    if (!ImGui::BeginPopupContextItem("menu")) return;
    WallState::Picture& own = work.view.wall().pictures[camera];
    const std::span<const ui::Segment> signals = signals_of(work.editor.scene());
    const Signal shown = own.signal.value_or(work.view.layout().signal);
    for (std::size_t index = 0; index < signals.size(); ++index) {
        const auto signal = static_cast<Signal>(index);
        if (ui::menu_item(signal == shown ? icon::check : "", signals[index].label))
            own.signal = signal == work.view.layout().signal ? std::nullopt : std::optional(signal);
    }
    ImGui::Separator();
    if (ui::menu_item(icon::redo, "Turn right")) own.turns = (own.turns + 1) % 4;
    if (ui::menu_item(icon::undo, "Turn left")) own.turns = (own.turns + 3) % 4;
    if (ui::menu_item("", "One pixel to a pixel", {}, place.map().step() * place.zoom.magnification > 1))
        zoom_by(place, place.map().step(), 0.5F * glm::vec2(place.room - 1));
    if (ui::menu_item(icon::frame, "Whole picture", "F")) place.zoom = {};
    ImGui::Separator();
    if (ui::menu_item(icon::eye, "Look through it")) work.view.look_through(camera);
    bool& is_enabled = work.editor.scene().cameras[camera].is_enabled;
    if (ui::menu_item(icon::quit, is_enabled ? "Switch it off" : "Switch it on")) is_enabled = !is_enabled;
    ImGui::EndPopup();
}

std::string describe_view(const Tile& tile, std::optional<Signal> own_signal) {
    std::string words;
    if (own_signal) words += fmt::format("  \u2022  {}", signal_choices[static_cast<std::size_t>(*own_signal)].label);
    if (tile.place.zoom.magnification > 1) words += fmt::format("  \u2022  {:.0f} %", 100 / tile.map.step());
    return words;
}

}  // namespace

std::span<const ui::Segment> signals_of(const Scene& scene) {
    const bool with_depth = std::ranges::any_of(scene.cameras, has_depth);
    return std::span(signal_choices)
        .first(with_depth ? signal_choices.size() : static_cast<std::size_t>(Signal::raw_depth));
}

int turns_of(Workspace& work, std::size_t camera) {
    const bool turns_up = work.view.layout().upright && work.editor.scene().cameras[camera].has_aim;
    return (work.view.wall().pictures[camera].turns +
            (turns_up ? upright_turns(work.editor.cameras()[camera].pose) : 0)) %
           4;
}

float tile_margin(const WindowLayout& layout) {
    return ui::px(caption_height) + (layout.histograms ? ui::px(histogram_height) : 0);
}

const Inspection::Painted* painted_pane(const Moment& now, std::size_t camera) {
    if (!now.inspection) return nullptr;
    const auto found =
        std::ranges::find(now.inspection->panes, camera, [](const auto& one) { return one.pane.camera; });
    return found != now.inspection->panes.end() ? &*found : nullptr;
}

const CameraSpots::Spot* spot_near(const Moment& now, std::size_t camera, glm::vec2 pixel, float reach_px) {
    const CameraSpots::Spot* nearest = nullptr;
    float least_px = INFINITY;
    for (const CameraSpots::Spot& spot : spots_of(now, camera).spots) {
        // A large spot, such as a blade's, is hit in its middle and on its ring. Most of what lies between is not its.
        constexpr float widest_middle_px = 12;
        const float distance = glm::distance(spot.pixel, pixel);
        const float ring_px = 2 * spot.radius_px;
        const bool is_hit =
            distance < std::min(ring_px, widest_middle_px) + reach_px || std::abs(distance - ring_px) < reach_px;
        if (!is_hit || distance >= least_px) continue;
        least_px = distance;
        nearest = &spot;
    }
    return nearest;
}

const CameraSpots& spots_of(const Moment& now, std::size_t camera) {
    static const CameraSpots none;
    return now.inspection ? now.inspection->spots[camera] : none;
}

void tile(Workspace& work, std::size_t camera, ImVec2 low, ImVec2 high, std::size_t count) {
    const Moment& now = work.latest.moment();
    const WindowLayout& layout = work.view.layout();
    WallState::Picture& own = work.view.wall().pictures[camera];
    const ImVec2 room(high.x - low.x, high.y - low.y - tile_margin(layout));
    if (room.x < 2 || room.y < 2) return;
    const glm::ivec2 corner = glm::round(ui::in_pixels(low));
    PicturePlace place{corner, glm::max(glm::ivec2(glm::round(ui::in_pixels(low + room))) - corner, 1),
                       now.rig.cameras[camera].lens.size, turns_of(work, camera), own.zoom};
    ImGui::SetCursorScreenPos(low);
    ImGui::InvisibleButton("picture", room, ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonMiddle);
    const bool is_clean = work.exports.is_capturing();
    const bool is_hovered = ImGui::IsItemHovered() && !is_clean;
    navigate(place);
    if (is_hovered) point(work, {camera, place, place.map()});
    menu(work, camera, place);
    own.zoom = place.zoom;

    const Tile shown{camera, place, place.map()};
    Pane pane = place.pane();
    pane.camera = camera;
    pane.signal = own.signal.value_or(layout.signal);
    pane.stretch = layout.stretch;
    pane.motion_rgb = work.view.layers().motion ? motion_rgb : 0;
    work.pictures.wishes().panes.push_back(pane);
    work.pictures.wishes().spots.set(camera);

    ImDrawList& list = *ImGui::GetWindowDrawList();
    if (is_absent(now.states[camera])) {
        list.AddRectFilled(low, low + room, theme::well);
        draw_absence(now, camera, low, room);
    } else {
        const ImVec2 pane_low = from_pixels(pane.corner);
        const ImVec2 pane_high = from_pixels(pane.corner + pane.size);
        fill_around(low, low + room, pane_low, pane_high);
        ImGui::PushClipRect(pane_low, pane_high, true);
        draw_pane(work, shown, pane);
        const Inspection::Painted* painted = painted_pane(now, camera);
        if (painted == nullptr || painted->has_values) tile_marks(work, shown, count);
        ImGui::PopClipRect();
    }
    draw_live_figures(now.states[camera], low, room);
    if (work.editor.selected() == camera && count > 1 && !is_clean)
        list.AddRect(low, low + room, rgba(camera_rgb(camera)), 0, 0, ui::px(1.5F));
    draw_caption(work, camera, low + ImVec2(0, room.y), room.x, describe_view(shown, own.signal));
    if (!layout.histograms) return;
    ImGui::SetCursorScreenPos(low + ImVec2(0, room.y + ui::px(caption_height)));
    change_histogram(work, camera, {room.x, ui::px(histogram_height - 2)});
}

}  // namespace vs::panels
