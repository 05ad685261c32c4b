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

}  // namespace

bool Handles::drag(SceneEditor& editor, ViewState& view, const Camera& viewpoint, ImVec2 corner) {
    const ImGuiIO& io = ImGui::GetIO();
    const glm::vec2 mouse = ui::in_pixels(io.MousePos - corner);
    if (editor.scene().cameras.empty() || editor.is_waiting()) {
        *this = {};
        return false;
    }
    if (!is_held_) {
        lit_ = Knob::none;
        if (!ImGui::IsItemHovered() || (ImGui::IsItemActive() && !ImGui::IsItemActivated())) return false;
        float nearest = ui::px(knob_px + 3) * ui::density();
        std::size_t pointed = editor.selected();
        const char* help = "";
        for (std::size_t camera = 0; camera < editor.scene().cameras.size(); ++camera) {
            if (!is_placed(editor.scene().cameras[camera])) continue;
            const CameraKnobs knobs = knobs_of(viewpoint, editor.scene().cameras[camera].pose);
            for (const KnobStyle& style : knob_styles) {
                const std::optional<glm::vec2> at = knobs.pixel(style.knob);
                if (!at || (camera != editor.selected() && style.knob != Knob::move)) continue;
                // A bonus for the selected one, which may stand where another does.
                const float distance = glm::distance(*at, mouse) - (camera == editor.selected() ? 1.0F : 0.0F);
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
            if (pointed != editor.selected()) lit_ = Knob::none;
            return !ImGui::IsItemActivated() && io.MouseWheel == 0;
        }
        editor.select(pointed);
        const CameraKnobs knobs = knobs_of(viewpoint, editor.scene().cameras[pointed].pose);
        arm_m_ = knobs.arm_m;
        aim_ = knobs.aim;
        is_held_ = true;
        has_moved_ = false;
    }
    // The pointer's last move may come in the same frame as the release.
    is_held_ = ImGui::IsItemActive();
    has_moved_ = has_moved_ || ui::was_dragged(3);
    if (!has_moved_ || !ImGui::IsMousePosValid()) return true;

    view.navigation().keep_framed(false);
    Pose& pose = editor.scene().cameras[editor.selected()].pose;
    CameraKnobs knobs{viewpoint, pose.position, aim_, arm_m_};
    const glm::vec2 goal = mouse + grip_;
    const double grain_m = arm_m_ / knob_arm_px;
    if (lit_ == Knob::move) {
        slide(knobs, goal, grain_m);
    } else if (lit_ == Knob::lift) {
        chase(knobs, lit_, knobs.position.z, arm_m_ / 4, 1e8, goal);
        knobs.position.z = snapped(knobs.position.z, grain_m);
    } else {
        double& angle = lit_ == Knob::heading ? knobs.aim.heading : knobs.aim.tilt;
        chase(knobs, lit_, angle, 4, lit_ == Knob::heading ? 1e6 : 90, goal);
        angle = snapped(angle, 0.5);
        aim_ = knobs.aim;
        pose.camera_from_world = rotation_of(aim_);
    }
    pose.position = knobs.position;
    return true;
}

void Handles::draw(const SceneEditor& editor, const Camera& viewpoint, ImVec2 corner) const {
    if (editor.scene().cameras.empty() || !is_placed(editor.scene().cameras[editor.selected()])) return;
    CameraKnobs knobs = knobs_of(viewpoint, editor.scene().cameras[editor.selected()].pose);
    if (is_held_) knobs.aim = aim_;
    if (!knobs.pixel(Knob::move)) return;
    knobs.draw(corner, camera_rgb(editor.selected()), lit_);
    if (!is_held_ || !has_moved_) return;
    const glm::dvec3 at = knobs.position;
    const std::array<std::string, 4> readings{fmt::format("{:.6g}, {:.6g} m", at.x, at.y),
                                              fmt::format("Height {:.6g} m", at.z),
                                              fmt::format("Heading {:.1f}\u00B0", glm::mod(knobs.aim.heading, 360.0)),
                                              fmt::format("Tilt {:.1f}\u00B0", knobs.aim.tilt)};
    const std::string& reading = readings[static_cast<std::size_t>(lit_) - 1];
    const ImVec2 low = ImGui::GetMousePos() + ImVec2(ui::px(20), ui::px(16));
    const ImVec2 margin(ui::px(6), ui::px(3));
    ui::draw_plate(low - margin, low + ui::small_text_size(reading) + margin);
    ui::draw_text(low, {0, 0}, reading, theme::text);
}

}  // namespace vs::panels
