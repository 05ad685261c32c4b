#include "app/window/panels/view/posing.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include <imgui_internal.h>
#include <glm/geometric.hpp>

#include "app/window/controls/widgets.hpp"
#include "app/window/editing/scene_editor.hpp"
#include "app/window/viewing/player_state.hpp"
#include "app/window/viewing/view_state.hpp"
#include "core/geometry/turns.hpp"
#include "render/view/scenery.hpp"
#include "render/view/trails.hpp"

namespace vs::panels {
namespace {

ImVec2 on_screen(ImVec2 corner, glm::vec2 pixel) {
    return corner + ImVec2(pixel.x + 0.5F, pixel.y + 0.5F) / ui::density();
}

std::string describe(const CameraMiss& miss) {
    return miss.median_px ? fmt::format("{:.{}f} px off", *miss.median_px, *miss.median_px < 10 ? 1 : 0) : "no spots";
}

ImU32 colour_of(const CameraMiss& miss) {
    if (!miss.median_px) return theme::muted;
    return *miss.median_px <= 1.5 ? theme::good : (*miss.median_px <= 5 ? theme::caution : theme::danger);
}

void draw_tag(ImVec2 at, ImVec2 pivot, std::string_view words, ImU32 colour) {
    const ImVec2 size = ui::small_text_size(words);
    const ImVec2 margin(ui::px(5), ui::px(1));
    ui::draw_plate(at - pivot * size - margin, at - pivot * size + size + margin);
    ui::draw_text(at, pivot, words, colour);
}

/// The other cameras' rays, and a line from each of this one's spots to where those put it.
void draw_guides(std::span<const CameraMiss> misses, std::size_t through, const Camera& camera, const Camera& viewpoint,
                 ImVec2 corner) {
    constexpr std::size_t most_rays = 48;
    std::size_t rays = 0;
    for (std::size_t other = 0; other < misses.size(); ++other) {
        if (other == through || (rays += misses[other].rays.size()) > most_rays) continue;
        for (const CameraMiss::Ray& ray : misses[other].rays)
            draw_line(viewpoint, corner, ray.from, ray.to, rgba(camera_rgb(other), 0.5));
    }
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const float scale = viewpoint.lens.focal.x / camera.lens.focal.x;
    for (const CameraMiss::Pair& pair : misses[through].pairs) {
        const std::optional<glm::vec2> expected = viewpoint.project(pair.expected);
        if (!expected) continue;
        const ImVec2 spot = on_screen(corner, (pair.spot - camera.lens.centre) * scale + viewpoint.lens.centre);
        list.AddCircle(spot, ui::px(7), theme::text, 0, ui::px(1));
        list.AddLine(spot, on_screen(corner, *expected), theme::danger, ui::px(1));
        list.AddCircleFilled(on_screen(corner, *expected), ui::px(2), theme::danger);
    }
}

/// Below the view's buttons, as the cameras themselves are mostly out of sight.
void list_misses(std::span<const CameraMiss> misses, const Scene& scene, std::size_t through, ImVec2 corner) {
    constexpr std::string_view help = "Drag to aim, with Ctrl to roll, with Shift to move";
    const float line = ui::small_text_size(help).y + ui::px(3);
    ImVec2 at = corner + ImVec2(ui::px(16), ui::px(54));
    draw_tag(at, {0, 0}, help, theme::muted);
    const auto words = [&](std::size_t index) {
        return describe(misses[index]) + (index == through ? "  (this one)" : "");
    };
    float names = 0;
    float figures = 0;
    for (std::size_t index = 0; index < misses.size(); ++index) {
        names = std::max(names, ui::small_text_size(scene.cameras[index].name).x + ui::px(10));
        figures = std::max(figures, ui::small_text_size(words(index)).x);
    }
    at.y += line + ui::px(4);
    const ImVec2 margin(ui::px(5), ui::px(2));
    ui::draw_plate(at - margin, at + ImVec2(names + figures, line * static_cast<float>(misses.size())) + margin);
    for (std::size_t index = 0; index < misses.size(); ++index, at.y += line) {
        ui::draw_text(at, {0, 0}, scene.cameras[index].name, rgba(camera_rgb(index)));
        ui::draw_text(at + ImVec2(names, 0), {0, 0}, words(index), colour_of(misses[index]));
    }
}

/// Where tags would cover each other, the selected camera's shows, and then that of the worse miss.
void tag_cameras(std::span<const CameraMiss> misses, const SceneEditor& editor, const Camera& viewpoint,
                 ImVec2 corner) {
    std::vector<std::size_t> order(misses.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t index) {
        return std::pair(index == editor.selected(), misses[index].median_px);
    });
    std::vector<ImRect> taken;
    for (const std::size_t index : order) {
        const std::optional<glm::vec2> at = viewpoint.project(editor.cameras()[index].pose.position);
        if (!at || !is_placed(editor.scene().cameras[index])) continue;
        const std::string words = describe(misses[index]);
        ImVec2 middle = on_screen(corner, *at) + ImVec2(0, ui::px(33));
        // Below the selected one's knobs.
        const CameraKnobs knobs = knobs_of(viewpoint, editor.cameras()[index].pose);
        for (const KnobStyle& style : knob_styles) {
            if (const std::optional<glm::vec2> grip =
                    index == editor.selected() ? knobs.grip(style.knob) : std::nullopt)
                middle.y = std::max(middle.y, on_screen(corner, *grip).y + ui::px(2 * knob_px + 2));
        }
        const ImVec2 half = ui::small_text_size(words) / 2 + ImVec2(ui::px(3), 0);
        const ImRect place(middle - half, middle + half);
        if (std::ranges::any_of(taken, [&](const ImRect& other) { return other.Overlaps(place); })) continue;
        taken.push_back(place);
        draw_tag(middle, {0.5F, 0.5F}, words, colour_of(misses[index]));
    }
}

}  // namespace

/// The world stays in place and the picture follows the pointer, until it is let go.
bool Posing::drag_picture(Workspace& work, const Camera& viewpoint, ImVec2 corner) {
    const ImGuiIO& io = ImGui::GetIO();
    const std::optional<std::size_t> through = work.view.through();
    SceneCamera* camera = through && !work.editor.is_waiting() ? &work.editor.scene().cameras[*through] : nullptr;
    if (camera == nullptr || !is_placed(*camera) || !camera->poses.empty()) {
        grip_.reset();
        return false;
    }
    if (ImGui::IsItemActivated() && ImGui::IsMouseDown(ImGuiMouseButton_Left)) {
        grip_ = ui::in_pixels(io.MousePos - corner);
        return true;
    }
    if (!grip_) return false;
    const glm::vec2 from = *grip_;
    const glm::vec2 way = ui::in_pixels(io.MouseDelta) * (drags_finely(work.view) ? 0.1F : 1.0F);
    grip_ = ImGui::IsItemActive() ? std::optional(from + way) : std::nullopt;
    const std::optional<glm::dvec3> held = viewpoint.ray(from);
    const std::optional<glm::dvec3> wanted = viewpoint.ray(from + way);
    if (way == glm::vec2(0) || !held || !wanted) return true;

    Pose& pose = camera->pose;
    Navigation& navigation = work.view.navigation();
    navigation.stop_following();
    const glm::dvec3 turn = glm::cross(*held, *wanted);
    if (io.KeyCtrl) {
        // About the optical axis, by the angle that the pointer sweeps around it.
        const glm::dvec2 arm = from - viewpoint.lens.centre;
        const double angle = (arm.x * way.y - arm.y * way.x) / std::max(glm::dot(arm, arm), 1e4);
        turn_by(pose, angle * pose.axis(2));
        return true;
    }
    if (io.KeyShift) {
        // So that what is as far away as the middle of the volume follows.
        pose.position += (*wanted - *held) * glm::distance(pose.position, work.editor.scene().grid().center);
    } else if (const double sine = glm::length(turn); sine > 0) {
        turn_by(pose, turn * (std::atan2(sine, glm::dot(*held, *wanted)) / sine));
    }
    PictureZoom& zoom = navigation.picture_zoom();
    const glm::vec4 place = zoom.rect(work.editor.cameras()[*through].lens.size, viewpoint.lens.size);
    zoom.middle -= way / glm::vec2(place.z, place.w);
    return true;
}

bool Posing::drag(Workspace& work, const Camera& viewpoint, ImVec2 corner, bool in_full) {
    if (!in_full) {
        box_ = {};
        grip_.reset();
    }
    if (grip_) return drag_picture(work, viewpoint, corner);
    if (!box_.is_held() && handles_.drag(work.editor, work.view, viewpoint, corner)) {
        box_ = {};
        return true;
    }
    return in_full && ((work.view.layers().box && box_.drag(work.editor, work.view, viewpoint, corner)) ||
                       drag_picture(work, viewpoint, corner));
}

void Posing::update_misses(const Workspace& work) {
    if (serial_ == work.latest.showing().serial && cameras_ == work.editor.cameras()) return;
    serial_ = work.latest.showing().serial;
    cameras_ = work.editor.cameras();
    std::vector<glm::dvec3> targets;
    for (const TrackPoint& target : present_targets(work.latest.moment())) targets.push_back(target.position);
    misses_ = find_misses(cameras_, work.latest.moment().observations, work.editor.scene().grid(), targets);
}

void Posing::draw(Workspace& work, const Camera& viewpoint, ImVec2 corner, bool in_full) {
    if (in_full && work.view.layers().box) box_.draw(work.editor, viewpoint, corner);
    if (in_full && work.latest.has_sources()) {
        update_misses(work);
        const Scene& scene = work.editor.scene();
        if (const std::optional<std::size_t> through = work.view.through()) {
            draw_guides(misses_, *through, cameras_[*through], viewpoint, corner);
            list_misses(misses_, scene, *through, corner);
        } else if (work.view.layers().cameras) {
            tag_cameras(misses_, work.editor, viewpoint, corner);
        }
    }
    handles_.draw(work.editor, work.view, viewpoint, corner);
}

}  // namespace vs::panels
