#include "app/window/panels/handles.hpp"

#include <algorithm>

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "app/window/widgets.hpp"

namespace vs::panels {
namespace {

using Knob = Handles::Knob;

constexpr float arm_px = 54;
constexpr float knob_px = 10;

struct KnobStyle {
    Knob knob;
    const char* icon;
    const char* help;
};

// Where knobs overlap, the later one is in front.
constexpr auto styles = std::to_array<KnobStyle>({{Knob::lift, icon::up_down, "Drag to raise or lower the camera"},
                                                  {Knob::heading, icon::turn, "Drag to turn the camera"},
                                                  {Knob::tilt, icon::aim, "Drag to tilt the camera"},
                                                  {Knob::move, icon::move, "Drag to move the camera"}});

/// A camera's knobs as the view shows them.
struct Gizmo {
    const Camera& viewpoint;
    glm::dvec3 position;
    Aim aim;
    double arm_m;

    [[nodiscard]] glm::dvec3 point(Knob knob) const {
        const auto towards = [](const Aim& way) { return Pose{{}, rotation_of(way)}.axis(2); };
        if (knob == Knob::lift) return position + glm::dvec3(0, 0, 0.9 * arm_m);
        if (knob == Knob::heading) return position - arm_m * towards({aim.heading});  // behind, like a tripod's lever
        return knob == Knob::tilt ? position + 1.3 * arm_m * towards(aim) : position;
    }

    [[nodiscard]] std::optional<glm::vec2> pixel(Knob knob) const {
        const std::optional<glm::vec2> at = viewpoint.project(point(knob));
        // Seen from above, the height cannot be dragged.
        return knob == Knob::lift && std::abs(viewpoint.pose.axis(2).z) > 0.94 ? std::nullopt : at;
    }

    /// Changes one of its own members until the knob is as near to `goal` as it gets.
    void chase(Knob knob, double& value, double step, double limit, glm::vec2 goal) const {
        const auto miss = [&] {
            const std::optional<glm::vec2> at = viewpoint.project(point(knob));
            return at ? glm::distance(*at, goal) : INFINITY;
        };
        float least = miss();
        for (int tries = 0, turns = 0; tries < 400 && turns < 24; ++tries) {
            const double before = std::exchange(value, std::clamp(value + step, -limit, limit));
            if (miss() < least) {
                least = miss();
            } else {
                value = before;
                step *= ++turns % 2 == 0 ? -0.5 : -1;
            }
        }
    }
};

double arm_at(const Camera& viewpoint, glm::dvec3 position) {
    return std::max(viewpoint.pose.to_camera(position).z, 1e-9) * ui::px(arm_px) * ui::density() /
           viewpoint.lens.focal.y;
}

Gizmo gizmo_of(const Camera& viewpoint, const Pose& pose) {
    return {viewpoint, pose.position, aim_of(pose.camera_from_world), arm_at(viewpoint, pose.position)};
}

/// To the power of ten below `grain`, as the value ends up in a scene file.
double snapped(double value, double grain) {
    const double digit = std::pow(10.0, -std::floor(std::log10(grain)));
    return std::round(value * digit) / digit + 0.0;
}

void slide(Gizmo& gizmo, glm::vec2 goal, double grain_m) {
    const Pose& eye = gizmo.viewpoint.pose;
    const glm::dvec3 ray = gizmo.viewpoint.ray(goal).value_or(eye.axis(2));
    const glm::dvec3 offset = gizmo.position - eye.position;
    // From near the camera's own height its plane is a line, so it moves across the view alone.
    const bool is_edge_on = std::abs(offset.z) < 0.03 * glm::length(offset);
    const double distance = is_edge_on ? glm::dot(offset, eye.axis(2)) / glm::dot(ray, eye.axis(2)) : offset.z / ray.z;
    if (!(distance > 0) || (!is_edge_on && std::abs(ray.z) < 0.04)) return;
    for (const int axis : {0, 1}) gizmo.position[axis] = snapped(eye.position[axis] + distance * ray[axis], grain_m);
}

}  // namespace

bool Handles::drag(Workspace& work, const Camera& viewpoint, ImVec2 corner) {
    const ImGuiIO& io = ImGui::GetIO();
    const glm::vec2 mouse = ui::in_pixels(io.MousePos - corner);
    if (work.scene.cameras.empty() || work.is_waiting()) {
        *this = {};
        return false;
    }
    if (!is_held_) {
        lit_ = Knob::none;
        if (!ImGui::IsItemHovered() || (ImGui::IsItemActive() && !ImGui::IsItemActivated())) return false;
        float nearest = ui::px(knob_px + 3) * ui::density();
        std::size_t pointed = work.selected;
        const char* help = "";
        for (std::size_t camera = 0; camera < work.scene.cameras.size(); ++camera) {
            const Gizmo gizmo = gizmo_of(viewpoint, work.scene.cameras[camera].pose);
            for (const KnobStyle& style : styles) {
                const std::optional<glm::vec2> at = gizmo.pixel(style.knob);
                if (!at || (camera != work.selected && style.knob != Knob::move)) continue;
                // A bonus for the selected one, which may stand where another does.
                const float distance = glm::distance(*at, mouse) - (camera == work.selected ? 1.0F : 0.0F);
                if (distance > nearest) continue;
                nearest = distance;
                pointed = camera;
                lit_ = style.knob;
                help = style.help;
                grip_ = *at - mouse;
            }
        }
        if (lit_ == Knob::none) return false;
        ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
        ui::tooltip(help);
        if (!ImGui::IsItemActivated() || !ImGui::IsMouseDown(ImGuiMouseButton_Left)) {
            if (pointed != work.selected) lit_ = Knob::none;
            return !ImGui::IsItemActivated() && io.MouseWheel == 0;
        }
        work.selected = pointed;
        const Gizmo gizmo = gizmo_of(viewpoint, work.scene.cameras[pointed].pose);
        arm_m_ = gizmo.arm_m;
        aim_ = gizmo.aim;
        is_held_ = true;
        has_moved_ = false;
    }
    // The pointer's last move may come in the same frame as the release.
    is_held_ = ImGui::IsItemActive();
    has_moved_ = has_moved_ || ui::was_dragged(3);
    if (!has_moved_ || !ImGui::IsMousePosValid()) return true;

    work.keep_framed = false;
    Pose& pose = work.scene.cameras[work.selected].pose;
    Gizmo gizmo{viewpoint, pose.position, aim_, arm_m_};
    const glm::vec2 goal = mouse + grip_;
    const double grain_m = arm_m_ / arm_px;
    if (lit_ == Knob::move) {
        slide(gizmo, goal, grain_m);
    } else if (lit_ == Knob::lift) {
        gizmo.chase(lit_, gizmo.position.z, arm_m_ / 4, 1e8, goal);
        gizmo.position.z = snapped(gizmo.position.z, grain_m);
    } else {
        double& angle = lit_ == Knob::heading ? gizmo.aim.heading : gizmo.aim.tilt;
        gizmo.chase(lit_, angle, 4, lit_ == Knob::heading ? 1e6 : 90, goal);
        angle = snapped(angle, 0.5);
        aim_ = gizmo.aim;
        pose.camera_from_world = rotation_of(aim_);
    }
    pose.position = gizmo.position;
    return true;
}

void Handles::draw(const Workspace& work, const Camera& viewpoint, ImVec2 corner) const {
    if (work.scene.cameras.empty()) return;
    Gizmo gizmo = gizmo_of(viewpoint, work.scene.cameras[work.selected].pose);
    if (is_held_) gizmo.aim = aim_;
    if (!gizmo.pixel(Knob::move)) return;
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const std::uint32_t rgb = camera_rgb(work.selected);
    const auto on_screen = [&](glm::vec2 pixel) { return corner + ImVec2(pixel.x, pixel.y) / ui::density(); };
    const auto stroke = [&](Knob knob) {
        list.PathStroke(lit_ == knob ? theme::text : rgba(rgb, 0.75), 0, ui::px(lit_ == knob ? 2 : 1.4F));
    };
    const auto path_to = [&](const Gizmo& posed, Knob knob) {
        if (const std::optional<glm::vec2> at = posed.pixel(knob)) list.PathLineTo(on_screen(*at));
    };
    const auto arc = [&](Knob knob, double Aim::*angle, double first, double last) {
        Gizmo posed = gizmo;
        for (int step = 0; step <= 48; ++step) {
            posed.aim.*angle = std::lerp(first, last, step / 48.0);
            path_to(posed, knob);
        }
        stroke(knob);
    };
    arc(Knob::heading, &Aim::heading, 0, 360);
    arc(Knob::tilt, &Aim::tilt, std::max(gizmo.aim.tilt - 30, -90.0), std::min(gizmo.aim.tilt + 30, 90.0));
    for (const Knob knob : {Knob::lift, Knob::heading, Knob::tilt}) {
        path_to(gizmo, Knob::move);
        path_to(gizmo, knob);
        stroke(knob);
    }
    for (const KnobStyle& style : styles) {
        const std::optional<glm::vec2> at = gizmo.pixel(style.knob);
        if (!at) continue;
        list.AddCircleFilled(on_screen(*at), ui::px(knob_px + 1.5F), theme::well);
        list.AddCircleFilled(on_screen(*at), ui::px(knob_px), lit_ == style.knob ? theme::text : rgba(rgb));
        ui::draw_text(on_screen(*at), {0.5F, 0.5F}, style.icon, theme::well);
    }
    if (!is_held_ || !has_moved_) return;
    const glm::dvec3 at = gizmo.position;
    const std::array<std::string, 4> readings{fmt::format("{:.6g}, {:.6g} m", at.x, at.y),
                                              fmt::format("Height {:.6g} m", at.z),
                                              fmt::format("Heading {:.1f}\u00B0", glm::mod(gizmo.aim.heading, 360.0)),
                                              fmt::format("Tilt {:.1f}\u00B0", gizmo.aim.tilt)};
    const std::string& reading = readings[static_cast<std::size_t>(lit_) - 1];
    const ImVec2 low = ImGui::GetMousePos() + ImVec2(ui::px(20), ui::px(16));
    const ImVec2 margin(ui::px(6), ui::px(3));
    ui::draw_plate(low - margin, low + ui::small_text_size(reading) + margin);
    ui::draw_text(low, {0, 0}, reading, theme::text);
}

}  // namespace vs::panels
