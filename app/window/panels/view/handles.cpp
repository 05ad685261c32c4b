#include "app/window/panels/view/handles.hpp"

#include <algorithm>

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "app/window/controls/widgets.hpp"
#include "app/window/editing/scene_editor.hpp"
#include "app/window/viewing/view_state.hpp"
#include "render/view/scenery.hpp"

namespace vs::panels {
namespace {

/// Changes `value`, which is one of the knobs' own members, until the knob is as near to `goal` as it gets.
void chase(const CameraKnobs& knobs, Knob knob, double& value, double step, double limit, glm::vec2 goal) {
    const auto miss = [&] {
        const std::optional<glm::vec2> at = knobs.viewpoint.project(knobs.point(knob));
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

void slide(CameraKnobs& knobs, glm::vec2 goal, double grain_m) {
    const Pose& eye = knobs.viewpoint.pose;
    const glm::dvec3 ray = knobs.viewpoint.ray(goal).value_or(eye.axis(2));
    const glm::dvec3 offset = knobs.position - eye.position;
    // From near the camera's own height its plane is a line, so it moves across the view alone.
    const bool is_edge_on = std::abs(offset.z) < 0.03 * glm::length(offset);
    const double distance = is_edge_on ? glm::dot(offset, eye.axis(2)) / glm::dot(ray, eye.axis(2)) : offset.z / ray.z;
    if (!(distance > 0) || (!is_edge_on && std::abs(ray.z) < 0.04)) return;
    for (const int axis : {0, 1}) knobs.position[axis] = snapped(eye.position[axis] + distance * ray[axis], grain_m);
}

double Aim::*angle_of(Knob knob) {
    return knob == Knob::heading ? &Aim::heading : (knob == Knob::tilt ? &Aim::tilt : &Aim::roll);
}

/// How far the knob moves in the view for each degree, when its angle is `degrees` more.
glm::vec2 slope_of(CameraKnobs knobs, Knob knob, double degrees = 0) {
    knobs.aim.*angle_of(knob) += degrees - 1;
    const std::optional<glm::vec2> from = knobs.pixel(knob);
    knobs.aim.*angle_of(knob) += 2;
    const std::optional<glm::vec2> to = knobs.pixel(knob);
    return from && to ? 0.5F * (*to - *from) : glm::vec2(0);
}

/// Whether its ring is seen so nearly from the edge that the knob cannot follow the pointer around it.
bool is_edge_on(const CameraKnobs& knobs, Knob knob) {
    const glm::vec2 a = slope_of(knobs, knob);
    const glm::vec2 b = slope_of(knobs, knob, 90);
    return std::abs(a.x * b.y - a.y * b.x) <= 0.25F * (glm::dot(a, a) + glm::dot(b, b));
}

/// The way in the view in which a drag raises the angle.
glm::vec2 way_of(const CameraKnobs& knobs, Knob knob) {
    const glm::vec2 slope = slope_of(knobs, knob);
    if (glm::length(slope) > 0.2F * glm::length(slope_of(knobs, knob, 90))) return glm::normalize(slope);
    return knob == Knob::tilt ? glm::vec2(0, -1) : glm::vec2(1, 0);
}

bool has_knobs(const SceneEditor& editor, const ViewState& view, std::size_t index) {
    const SceneCamera& camera = editor.scene().cameras[index];
    return view.layers().cameras && is_placed(camera) && camera.poses.empty() && view.through() != index;
}

}  // namespace

bool drags_finely(ViewState& view) {
    return ImGui::GetIO().KeyAlt || (view.posing().is_on && view.posing().is_fine);
}

void draw_drag_reading(std::string_view words) {
    const ImVec2 size = ui::small_text_size(words);
    const ImVec2 margin(ui::px(6), ui::px(3));
    const ImVec2 last = ImGui::GetWindowPos() + ImGui::GetWindowSize() - size - margin;
    const ImVec2 beside = ImGui::GetMousePos() + ImVec2(ui::px(20), ui::px(16));
    const ImVec2 low(std::min(beside.x, last.x), std::min(beside.y, last.y));
    ui::draw_plate(low - margin, low + size + margin);
    ui::draw_text(low, {0, 0}, words, theme::text);
}

std::size_t Handles::point_at(const SceneEditor& editor, const ViewState& view, const Camera& viewpoint,
                              glm::vec2 mouse) {
    float nearest = ui::px(knob_px + 3) * ui::density();
    std::size_t pointed = editor.selected();
    for (std::size_t camera = 0; camera < editor.scene().cameras.size(); ++camera) {
        if (!has_knobs(editor, view, camera)) continue;
        const CameraKnobs knobs = knobs_of(viewpoint, editor.scene().cameras[camera].pose);
        for (const KnobStyle& style : knob_styles) {
            if (camera != editor.selected() && style.knob != Knob::move) continue;
            const std::optional<glm::vec2> at = knobs.grip(style.knob);
            if (!at) continue;
            // A bonus for the selected one, which may stand where another does.
            const float distance = glm::distance(*at, mouse) - (camera == editor.selected() ? 1.0F : 0.0F);
            if (distance > nearest) continue;
            nearest = distance;
            pointed = camera;
            lit_ = style.knob;
        }
    }
    return pointed;
}

void Handles::move(Pose& pose, const Camera& viewpoint, glm::vec2 mouse) {
    const CameraKnobs start{viewpoint, anchor_.position, anchor_.aim, arm_m_};
    const float share = anchor_.is_fine ? 0.01F : 1;
    const glm::vec2 way = share * (mouse - anchor_.mouse);
    const glm::vec2 goal = start.pixel(lit_).value_or(anchor_.mouse) + way;
    const double px_m = arm_m_ / (ui::px(knob_arm_px) * ui::density());
    CameraKnobs knobs{viewpoint, pose.position, aim_, arm_m_};
    if (lit_ == Knob::move) {
        slide(knobs, goal, share * px_m);
    } else if (lit_ == Knob::lift) {
        if (knobs.is_seen_from_above()) {
            knobs.position.z = start.position.z - way.y * px_m;
        } else {
            chase(knobs, lit_, knobs.position.z, share * arm_m_ / 4, 1e8, goal);
        }
        knobs.position.z = snapped(knobs.position.z, share * px_m);
    } else {
        const double limit = lit_ == Knob::tilt ? 90 : 1e6;
        double& angle = knobs.aim.*angle_of(lit_);
        if (anchor_.is_fine || is_edge_on(start, lit_)) {
            const double degrees = glm::dot(way, way_of(start, lit_)) / (ui::px(100) * ui::density() / 100);
            angle = std::clamp(start.aim.*angle_of(lit_) + (anchor_.is_fine ? degrees : degrees / 2), -limit, limit);
        } else {
            chase(knobs, lit_, angle, 4, limit, goal);
        }
        angle = snapped(angle, 0.5 * share);
        aim_ = knobs.aim;
        pose.camera_from_world = rotation_of(aim_);
    }
    pose.position = knobs.position;
}

bool Handles::drag(SceneEditor& editor, ViewState& view, const Camera& viewpoint, ImVec2 corner) {
    const ImGuiIO& io = ImGui::GetIO();
    const glm::vec2 mouse = ui::in_pixels(io.MousePos - corner);
    if (editor.scene().cameras.empty() || editor.is_waiting() ||
        (is_held_ && !has_knobs(editor, view, editor.selected()))) {
        *this = {};
        return false;
    }
    if (!is_held_) {
        lit_ = Knob::none;
        if (!ImGui::IsItemHovered() || (ImGui::IsItemActive() && !ImGui::IsItemActivated())) return false;
        const std::size_t pointed = point_at(editor, view, viewpoint, mouse);
        if (lit_ == Knob::none) return false;
        ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
        ui::tooltip(std::ranges::find(knob_styles, lit_, &KnobStyle::knob)->help, "Alt drags finely");
        if (!ImGui::IsItemActivated() || !ImGui::IsMouseDown(ImGuiMouseButton_Left)) {
            if (pointed != editor.selected()) lit_ = Knob::none;
            return !ImGui::IsItemActivated() && io.MouseWheel == 0;
        }
        editor.select(pointed);
        const CameraKnobs knobs = knobs_of(viewpoint, editor.scene().cameras[pointed].pose);
        arm_m_ = knobs.arm_m;
        aim_ = knobs.aim;
        anchor_ = {mouse, knobs.position, aim_, drags_finely(view)};
        is_held_ = true;
        has_moved_ = false;
    }
    // The pointer's last move may come in the same frame as the release.
    is_held_ = ImGui::IsItemActive();
    has_moved_ = has_moved_ || ui::was_dragged(3);
    if (!has_moved_ || !ImGui::IsMousePosValid()) return true;

    view.navigation().keep_framed(false);
    Pose& pose = editor.scene().cameras[editor.selected()].pose;
    if (mouse != anchor_.mouse) move(pose, viewpoint, mouse);
    if (anchor_.is_fine != drags_finely(view)) anchor_ = {mouse, pose.position, aim_, !anchor_.is_fine};
    return true;
}

void Handles::draw(const SceneEditor& editor, const ViewState& view, const Camera& viewpoint, ImVec2 corner) const {
    if (editor.scene().cameras.empty() || !has_knobs(editor, view, editor.selected())) return;
    CameraKnobs knobs = knobs_of(viewpoint, editor.scene().cameras[editor.selected()].pose);
    if (is_held_) knobs.aim = aim_;
    if (!knobs.pixel(Knob::move)) return;
    knobs.draw(corner, camera_rgb(editor.selected()), lit_);
    if (!is_held_ || !has_moved_) return;
    const glm::dvec3 at = knobs.position;
    const int decimals = anchor_.is_fine ? 2 : 1;
    const std::array<std::string, 5> readings{
        fmt::format("{:.7g}, {:.7g} m", at.x, at.y), fmt::format("Height {:.7g} m", at.z),
        fmt::format("Heading {:.{}f}\u00B0", glm::mod(knobs.aim.heading, 360.0), decimals),
        fmt::format("Tilt {:.{}f}\u00B0", knobs.aim.tilt, decimals),
        fmt::format("Roll {:.{}f}\u00B0", std::remainder(knobs.aim.roll, 360.0), decimals)};
    draw_drag_reading(readings[static_cast<std::size_t>(lit_) - 1]);
}

}  // namespace vs::panels
