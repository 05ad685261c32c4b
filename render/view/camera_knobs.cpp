#include "render/view/camera_knobs.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include <glm/geometric.hpp>

#include "render/text/drawing.hpp"

namespace vs {
namespace {

/// The first place on rings around `wanted` where a knob covers none of those at `taken`.
glm::vec2 clear_of(const std::vector<glm::vec2>& taken, glm::vec2 wanted) {
    const float gap = ui::px(2 * knob_px + 2) * ui::density();
    for (int step = 0; step < 64; ++step) {
        const int ring = (step + 7) / 8;
        const float angle = static_cast<float>(step) * std::numbers::pi_v<float> / 4;
        const glm::vec2 at =
            wanted + 0.4F * gap * static_cast<float>(ring) * glm::vec2(std::cos(angle), std::sin(angle));
        if (std::ranges::none_of(taken, [&](glm::vec2 other) { return glm::distance(at, other) < gap; })) return at;
    }
    return wanted;
}

}  // namespace

glm::dvec3 CameraKnobs::point(Knob knob) const {
    const Pose level{{}, rotation_of({aim.heading})};
    const Pose aimed{{}, rotation_of(aim)};
    if (knob == Knob::lift)
        return position + 0.9 * arm_m * (is_seen_from_above() ? -level.axis(0) : glm::dvec3(0, 0, 1));
    if (knob == Knob::heading) return position - arm_m * level.axis(2);  // behind, like a tripod's lever
    if (knob == Knob::roll) return position + arm_m * (0.6 * aimed.axis(2) + 0.7 * aimed.axis(0));
    return knob == Knob::tilt ? position + 1.3 * arm_m * aimed.axis(2) : position;
}

bool CameraKnobs::is_seen_from_above() const {
    return std::abs(viewpoint.pose.axis(2).z) > 0.94;
}

std::optional<glm::vec2> CameraKnobs::pixel(Knob knob) const {
    return viewpoint.project(point(knob));
}

std::optional<glm::vec2> CameraKnobs::grip(Knob knob) const {
    std::vector<glm::vec2> taken;
    for (const Knob one : {Knob::move, Knob::lift, Knob::heading, Knob::tilt, Knob::roll}) {
        std::optional<glm::vec2> at = pixel(one);
        if (at) at = taken.emplace_back(clear_of(taken, *at));
        if (one == knob) return at;
    }
    return std::nullopt;
}

void CameraKnobs::draw(ImVec2 corner, std::uint32_t rgb, Knob lit) const {
    if (!pixel(Knob::move)) return;
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const auto on_screen = [&](glm::vec2 pixel) { return corner + ImVec2(pixel.x, pixel.y) / ui::density(); };
    const auto stroke = [&](Knob knob) {
        list.PathStroke(lit == knob ? theme::text : rgba(rgb, 0.75), 0, ui::px(lit == knob ? 2 : 1.4F));
    };
    const auto path_to = [&](const CameraKnobs& posed, Knob knob) {
        if (const std::optional<glm::vec2> at = posed.pixel(knob)) list.PathLineTo(on_screen(*at));
    };
    const auto arc = [&](Knob knob, double Aim::*angle, double first, double last) {
        CameraKnobs posed = *this;
        for (int step = 0; step <= 48; ++step) {
            posed.aim.*angle = std::lerp(first, last, step / 48.0);
            path_to(posed, knob);
        }
        stroke(knob);
    };
    arc(Knob::heading, &Aim::heading, 0, 360);
    arc(Knob::tilt, &Aim::tilt, std::max(aim.tilt - 30, -90.0), std::min(aim.tilt + 30, 90.0));
    arc(Knob::roll, &Aim::roll, aim.roll - 35, aim.roll + 35);
    for (const Knob knob : {Knob::lift, Knob::heading, Knob::tilt, Knob::roll}) {
        path_to(*this, Knob::move);
        if (const std::optional<glm::vec2> at = grip(knob)) list.PathLineTo(on_screen(*at));
        stroke(knob);
    }
    for (const KnobStyle& style : knob_styles) {
        if (const std::optional<glm::vec2> at = grip(style.knob))
            draw_knob(on_screen(*at), knob_px, style.icon, lit == style.knob ? theme::text : rgba(rgb));
    }
}

CameraKnobs knobs_of(const Camera& viewpoint, const Pose& pose) {
    const double depth_m = std::max(viewpoint.depth(pose.position), 1e-9);
    return {viewpoint, pose.position, aim_of(pose.camera_from_world),
            depth_m * ui::px(knob_arm_px) * ui::density() / viewpoint.lens.focal.y};
}

void draw_knob(ImVec2 at, float radius_px, const char* icon, std::uint32_t colour) {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.AddCircleFilled(at, ui::px(radius_px + 1.5F), theme::well);
    list.AddCircleFilled(at, ui::px(radius_px), colour);
    ui::draw_text(at, {0.5F, 0.5F}, icon, theme::well);
}

void draw_line(const Camera& viewpoint, ImVec2 corner, glm::dvec3 from, glm::dvec3 to, std::uint32_t colour) {
    constexpr int pieces = 24;
    ImDrawList& list = *ImGui::GetWindowDrawList();
    for (int step = 0; step <= pieces; ++step) {
        const std::optional<glm::vec2> at = viewpoint.project(from + (to - from) * (1.0 * step / pieces));
        const bool is_near = at && std::abs(at->x) + std::abs(at->y) < 1e6F;
        if (is_near) list.PathLineTo(corner + ImVec2(at->x + 0.5F, at->y + 0.5F) / ui::density());
        if (!is_near || step == pieces) list.PathStroke(colour, 0, ui::px(1));
    }
}

double snapped(double value, double grain) {
    const double digit = std::pow(10.0, -std::floor(std::log10(grain)));
    return std::round(value * digit) / digit + 0.0;
}

}  // namespace vs
