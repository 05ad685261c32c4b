#include "app/window/panels/view/zone_handles.hpp"

#include <algorithm>
#include <numeric>

#include <glm/geometric.hpp>

#include "app/window/controls/widgets.hpp"
#include "app/window/editing/zone_editor.hpp"
#include "render/view/camera_knobs.hpp"
#include "render/view/zones.hpp"

namespace vs::panels {
namespace {

using Knob = ZoneHandles::Knob;
using Kind = Knob::Kind;

struct Style {
    const char* icon;
    float radius_px;
    const char* help;
};

// In the order of their kinds.
constexpr auto styles = std::to_array<Style>({{"", 3, "Drag to add a corner"},
                                              {"", 5.5F, "Drag to move this corner, or right-click to remove it"},
                                              {icon::up_down, knob_px, "Drag to raise or lower the zone"},
                                              {icon::left_right, knob_px, "Drag to change the radius"},
                                              {icon::up_down, knob_px, "Drag to raise or lower the bottom"},
                                              {icon::up_down, knob_px, "Drag to raise or lower the top"},
                                              {icon::move, knob_px, "Drag to move the zone"}});

const Style& style_of(const Knob& knob) {
    return styles[static_cast<std::size_t>(knob.kind)];
}

/// All of the selected zone, and one for each other. Where knobs overlap, the later one is in front.
std::vector<Knob> knobs_of(std::span<const Zone> zones, std::optional<std::size_t> selected, const Camera& viewpoint) {
    // Seen from above, heights cannot be dragged.
    const bool has_heights = std::abs(viewpoint.pose.axis(2).z) < 0.94;
    std::vector<Knob> knobs;
    for (std::size_t index = 0; index < zones.size(); ++index) {
        const Zone& zone = zones[index];
        const std::vector<glm::dvec2>& corners = zone.polygon;
        const auto add = [&](Kind kind, glm::dvec3 point, std::size_t corner = 0) {
            if (index == selected || kind == Kind::move) knobs.push_back({kind, index, corner, point});
        };
        if (zone.is_sphere()) {
            if (has_heights) add(Kind::lift, zone.centre + glm::dvec3(0, 0, zone.radius_m));
            add(Kind::radius, zone.centre + zone.radius_m * viewpoint.pose.axis(0));
            add(Kind::move, zone.centre);
            continue;
        }
        for (std::size_t at = 0; at < corners.size(); ++at)
            add(Kind::side, {(corners[at] + corners[(at + 1) % corners.size()]) / 2.0, zone.bottom_m}, at);
        for (std::size_t at = 0; at < corners.size(); ++at) add(Kind::corner, {corners[at], zone.bottom_m}, at);
        const glm::dvec2 middle =
            std::accumulate(corners.begin(), corners.end(), glm::dvec2(0)) / static_cast<double>(corners.size());
        if (has_heights) add(Kind::bottom, {middle, zone.bottom_m});
        if (has_heights) add(Kind::top, {middle, zone.top_m});
        add(Kind::move, {middle, (zone.bottom_m + zone.top_m) / 2});
    }
    return knobs;
}

/// The length that a pixel covers there.
double grain_at(const Camera& viewpoint, glm::dvec3 point) {
    return std::max(viewpoint.depth(point) / viewpoint.lens.focal.y, 1e-6);
}

/// Where the pixel's ray meets a plane; nothing if that is behind the eye, or near the horizon.
std::optional<glm::dvec3> hit(const Camera& viewpoint, glm::vec2 pixel, glm::dvec3 on, glm::dvec3 normal) {
    const glm::dvec3 ray = glm::normalize(viewpoint.ray(pixel).value_or(viewpoint.pose.axis(2)));
    const double slope = glm::dot(ray, normal);
    const double distance = glm::dot(on - viewpoint.pose.position, normal) / slope;
    return distance > 0 && std::abs(slope) > 0.02 ? std::optional(viewpoint.pose.position + distance * ray)
                                                  : std::nullopt;
}

std::optional<glm::dvec2> ground_at(const Camera& viewpoint, glm::vec2 pixel, double ground_m) {
    const std::optional<glm::dvec3> at = hit(viewpoint, pixel, {0, 0, ground_m}, {0, 0, 1});
    if (!at) return std::nullopt;
    const double grain_m = grain_at(viewpoint, *at);
    return glm::dvec2(snapped(at->x, grain_m), snapped(at->y, grain_m));
}

/// The zone with its knob at the pixel `goal`.
Zone dragged(Zone zone, const Knob& knob, const Camera& viewpoint, glm::vec2 goal) {
    const double grain_m = grain_at(viewpoint, knob.point);
    const glm::dvec3 forward = viewpoint.pose.axis(2);
    const glm::dvec3 offset = knob.point - viewpoint.pose.position;
    // From near the knob's own height its level is a line, so it moves across the view alone.
    const bool is_level =
        (knob.kind <= Kind::corner || knob.kind == Kind::move) && std::abs(offset.z) > 0.05 * glm::length(offset);
    glm::dvec3 normal = is_level ? glm::dvec3(0, 0, 1) : glm::normalize(glm::dvec3(forward.x, forward.y, 0));
    if (knob.kind == Kind::radius) normal = forward;
    const glm::dvec3 to = hit(viewpoint, goal, knob.point, normal).value_or(knob.point);
    const auto moved = [&](glm::dvec2 place) {
        place += glm::dvec2(to - knob.point);
        return glm::dvec2(snapped(place.x, grain_m), snapped(place.y, grain_m));
    };
    const auto after = zone.polygon.begin() + static_cast<std::ptrdiff_t>(zone.is_sphere() ? 0 : knob.corner + 1);
    switch (knob.kind) {
        case Kind::side:
            zone.polygon.insert(after, moved(knob.point));
            break;
        case Kind::corner:
            zone.polygon[knob.corner] = moved(knob.point);
            break;
        case Kind::lift:
            zone.centre.z = snapped(to.z - zone.radius_m, grain_m);
            break;
        case Kind::radius:
            zone.radius_m = snapped(glm::distance(to, zone.centre), grain_m);
            break;
        case Kind::bottom:
            zone.bottom_m = snapped(to.z, grain_m);
            break;
        case Kind::top:
            zone.top_m = snapped(to.z, grain_m);
            break;
        case Kind::move:
            if (zone.is_sphere()) zone.centre = {moved(zone.centre), zone.centre.z};
            for (glm::dvec2& corner : zone.polygon) corner = moved(corner);
    }
    return zone;
}

bool is_near(const Camera& viewpoint, glm::dvec3 point, glm::vec2 mouse, float radius_px) {
    const std::optional<glm::vec2> at = viewpoint.project(point);
    return at && glm::distance(*at, mouse) <= ui::px(radius_px + 3) * ui::density();
}

void extend_outline(ZoneEditor& editor, std::vector<glm::dvec2>& outline, const Camera& viewpoint, glm::vec2 mouse) {
    if (!ImGui::IsItemHovered() || !ImGui::IsMouseReleased(ImGuiMouseButton_Left) || !ImGui::IsItemDeactivated() ||
        ui::was_dragged(4))
        return;
    const double ground_m = editor.ground_m();
    // A double click ends on the last corner.
    if (!outline.empty() && (is_near(viewpoint, {outline.front(), ground_m}, mouse, 6) ||
                             is_near(viewpoint, {outline.back(), ground_m}, mouse, 2)))
        return editor.finish_outline();
    const std::optional<glm::dvec2> at = ground_at(viewpoint, mouse, ground_m);
    if (at && outline.size() < max_zone_corners) outline.push_back(*at);
}

void draw_outline(std::vector<glm::dvec2> outline, double ground_m, const Camera& viewpoint, ImVec2 corner) {
    const std::optional<glm::dvec2> pointed =
        ground_at(viewpoint, ui::in_pixels(ImGui::GetMousePos() - corner), ground_m);
    if (pointed && ImGui::IsWindowHovered()) outline.push_back(*pointed);
    std::vector<ImVec2> places;
    for (const glm::dvec2 point : outline) {
        if (const std::optional<glm::vec2> at = viewpoint.project({point, ground_m}))
            places.push_back(corner + ImVec2(at->x, at->y) / ui::density());
    }
    ImGui::GetWindowDrawList()->AddPolyline(places.data(), static_cast<int>(places.size()), rgba(zone_rgb), 0,
                                            ui::px(2));
    for (const ImVec2 place : places) draw_knob(place, 4, "", rgba(zone_rgb));
}

}  // namespace

bool ZoneHandles::grab(ZoneEditor& editor, std::span<const Zone> zones, const Camera& viewpoint, glm::vec2 mouse) {
    lit_.reset();
    if (!ImGui::IsItemHovered() || (ImGui::IsItemActive() && !ImGui::IsItemActivated())) return false;
    for (const Knob& knob : knobs_of(zones, editor.selected(), viewpoint)) {
        if (is_near(viewpoint, knob.point, mouse, style_of(knob).radius_px)) lit_ = knob;
    }
    if (!lit_) return false;
    ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
    ui::tooltip(style_of(*lit_).help);
    if (!ImGui::IsItemActivated()) return ImGui::GetIO().MouseWheel == 0;
    editor.select(lit_->zone);
    grabbed_ = zones[lit_->zone];
    grip_ = viewpoint.project(lit_->point).value_or(mouse) - mouse;
    is_held_ = ImGui::IsMouseDown(ImGuiMouseButton_Left);
    has_moved_ = false;
    if (ImGui::IsMouseDown(ImGuiMouseButton_Right) && lit_->kind == Kind::corner && grabbed_.polygon.size() > 3) {
        grabbed_.polygon.erase(grabbed_.polygon.begin() + static_cast<std::ptrdiff_t>(lit_->corner));
        editor.change(grabbed_);
    }
    return true;
}

bool ZoneHandles::drag(ZoneEditor& editor, std::span<const Zone> zones, const Camera& viewpoint, ImVec2 corner) {
    const glm::vec2 mouse = ui::in_pixels(ImGui::GetMousePos() - corner);
    if (std::optional<std::vector<glm::dvec2>>& outline = editor.outline()) {
        extend_outline(editor, *outline, viewpoint, mouse);
        return false;
    }
    if (!is_held_ || !lit_) return grab(editor, zones, viewpoint, mouse);
    // The pointer's last move may come in the same frame as the release.
    is_held_ = ImGui::IsItemActive();
    has_moved_ = has_moved_ || ui::was_dragged(3);
    if (has_moved_ && ImGui::IsMousePosValid()) editor.change(dragged(grabbed_, *lit_, viewpoint, mouse + grip_));
    return true;
}

void ZoneHandles::draw(ZoneEditor& editor, std::span<const Zone> zones, const Camera& viewpoint, ImVec2 corner) const {
    if (const auto& outline = editor.outline()) return draw_outline(*outline, editor.ground_m(), viewpoint, corner);
    for (const Knob& knob : knobs_of(zones, editor.selected(), viewpoint)) {
        const std::optional<glm::vec2> at = viewpoint.project(knob.point);
        if (!at) continue;
        const bool is_lit = lit_ && lit_->kind == knob.kind && lit_->zone == knob.zone && lit_->corner == knob.corner;
        const ImU32 colour = rgba(zone_rgb, knob.zone == editor.selected() ? 1 : 0.5);
        draw_knob(corner + ImVec2(at->x, at->y) / ui::density(), style_of(knob).radius_px, style_of(knob).icon,
                  is_lit ? theme::text : colour);
    }
}

}  // namespace vs::panels
