// Known points, and marking them in a camera's picture.
#include <algorithm>

#include <imgui.h>
#include <imgui_stdlib.h>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "app/window/alignment/alignment_state.hpp"
#include "app/window/controls/file_dialog.hpp"
#include "app/window/controls/forms.hpp"
#include "app/window/controls/notices.hpp"
#include "app/window/editing/scene_editor.hpp"
#include "app/window/editing/scene_files.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/viewing/camera_pictures.hpp"
#include "app/window/viewing/view_state.hpp"

namespace vs::panels {
namespace {

constexpr ImU32 mark_colour = rgba(0xFFE14D);

std::string name_of(const Landmark& landmark) {
    const glm::dvec3 at = landmark.position;
    return landmark.label.empty() ? fmt::format("{:.6g}, {:.6g}, {:.6g}", at.x, at.y, at.z) : landmark.label;
}

/// Whether the camera's pose says anything of where a landmark should show.
bool is_anchored(const Scene& scene, std::size_t camera) {
    return is_placed(scene.cameras[camera]) && scene.rig.knows_scale && scene.rig.knows_north;
}

/// Offers the points that other cameras have, so that each is typed once.
void known_points_row(const SceneEditor& editor, Landmark& edited) {
    std::vector<const Landmark*> known;
    for (const Landmark& other : editor.landmarks()) {
        const auto is_there = [&](const Landmark& one) { return one.position == other.position; };
        const auto is_marked = [&](const Landmark& one) { return one.camera == edited.camera && is_there(one); };
        if (std::ranges::none_of(editor.landmarks(), is_marked) &&
            std::ranges::none_of(known, [&](const Landmark* one) { return is_there(*one); }))
            known.push_back(&other);
    }
    if (known.empty()) return;
    ui::row_label("Same as", "A point that another camera has already.");
    if (!ui::begin_combo("Choose\u2026", theme::muted)) return;
    for (int index = 0; const Landmark* other : known) {
        if (ui::option(index++, name_of(*other), false))
            edited = {edited.camera, other->label, edited.pixel, other->position};
    }
    ImGui::EndCombo();
}

/// An `index` past the last one is for a new landmark.
void ask_about(SceneEditor& editor, Forms& forms, std::size_t index, const Landmark& landmark) {
    const auto draw = [&editor, index, edited = landmark, by_location = editor.scene().site.has_value()]() mutable {
        const bool is_new = index >= editor.landmarks().size();
        known_points_row(editor, edited);
        ui::row_label("Name", "For your own use. It may stay empty.");
        if (ImGui::IsWindowAppearing() && is_new) ImGui::SetKeyboardFocusHere();
        ImGui::InputText("##label", &edited.label);
        if (editor.scene().site) place_form_row(by_location);
        if (editor.scene().site && by_location) {
            Geodetic place = editor.scene().site->to_geodetic(edited.position);
            if (place_rows(place, editor.scene().site->heights)) edited.position = editor.scene().site->to_world(place);
        } else {
            ui::drag_row("Position", "x (east), y (north) and z (up), in metres.", {&edited.position.x, 3}, 0.02, -1e8,
                         1e8, "%.7g");
        }
        ui::drag_row("Pixel", "Right and down from the middle of the top-left pixel.", {&edited.pixel.x, 2}, 0.05, -0.5,
                     max_picture_side, "%.2f");
        const ui::Answer answer = ui::accept_or_cancel(is_new ? "Add" : "Change");
        if (answer == ui::Answer::accept)
            (is_new ? editor.landmarks().emplace_back() : editor.landmarks()[index]) = edited;
        return answer != ui::Answer::none;
    };
    forms.ask({"Landmark", draw, 420});
}

void draw_cross(ImVec2 at, float inner, float outer, ImU32 colour) {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    at -= ImVec2(0.5F, 0.5F);  // ImGui adds this to lines
    for (const ImVec2 way : {ImVec2(1, 0), ImVec2(-1, 0), ImVec2(0, 1), ImVec2(0, -1)}) {
        list.AddLine(at + way * inner, at + way * outer, rgba(0, 0.5), ui::px(4));
        list.AddLine(at + way * inner, at + way * outer, colour, ui::px(2));
    }
}

/// `scale` is that of the picture in the view.
void draw_magnifier(CameraPictures& pictures, const ViewState& view, glm::vec2 pixel, glm::vec2 pixels, float scale) {
    const float radius = ui::px(72);
    const ImVec2 mouse = ImGui::GetMousePos();
    const ImVec2 far = ImGui::GetWindowPos() + ImGui::GetWindowSize();
    const float reach = radius + ui::px(18);
    const ImVec2 middle = mouse + ImVec2(mouse.x + reach + radius > far.x ? -reach : reach,
                                         mouse.y - reach - radius < ImGui::GetWindowPos().y ? reach : -reach);
    const float zoom = std::max(4 * scale, ui::px(5));
    const ImVec2 low = middle - ImVec2(pixel.x + 0.5F, pixel.y + 0.5F) * zoom;
    const ImVec2 half(radius, radius);
    // A window of its own, so that it lies over the view's labels.
    ImGui::SetNextWindowPos(middle - half);
    ImGui::SetNextWindowSize(half * 2);
    ImGui::Begin("magnifier", nullptr,
                 ImGuiWindowFlags_Tooltip | ImGuiWindowFlags_NoInputs | ImGuiWindowFlags_NoDecoration |
                     ImGuiWindowFlags_NoBackground | ImGuiWindowFlags_NoFocusOnAppearing);
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.PushClipRect(middle - half, middle + half);
    list.AddRectFilled(middle - half, middle + half, theme::well);
    list.AddImage(pictures.picture_texture(*view.through()), low, low + ImVec2(pixels.x, pixels.y) * zoom);
    draw_cross(middle, ui::px(5), ui::px(26), mark_colour);
    const std::string reading = fmt::format("{:.1f}, {:.1f}", pixel.x, pixel.y);
    ui::draw_plate(middle + ImVec2(-radius - ui::px(4), radius - ui::px(18)),
                   middle + half + ImVec2(ui::px(4), ui::px(4)));
    ui::draw_text(middle + ImVec2(0, radius - ui::px(9)), {0.5F, 0.5F}, reading, theme::text);
    list.AddRect(middle - half, middle + half, theme::text, 0, 0, ui::px(2));
    list.PopClipRect();
    ImGui::End();
    pictures.note_size(*view.through(), std::max(pixels.x, pixels.y));
}

void list_row(SceneEditor& editor, Forms& forms, std::size_t index) {
    const Landmark landmark = editor.landmarks()[index];
    const bool has_pose = is_anchored(editor.scene(), editor.selected());
    const std::optional<glm::vec2> expected = editor.cameras()[editor.selected()].project(landmark.position);
    const float miss_px = expected ? glm::distance(*expected, glm::vec2(landmark.pixel)) : INFINITY;
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const ImVec2 size(std::max(ImGui::GetContentRegionAvail().x - ui::px(38), 1.0F), ImGui::GetFrameHeight());
    ImGui::PushID(static_cast<int>(index));
    if (ImGui::Selectable("##landmark", false, 0, size)) ask_about(editor, forms, index, landmark);
    ui::tooltip("How far the mark is from where the camera's pose puts this point.", "Click to edit");
    ImGui::SameLine();
    if (ui::tool_button(icon::remove, "", "Remove this landmark."))
        editor.landmarks().erase(editor.landmarks().begin() + static_cast<std::ptrdiff_t>(index));
    ImGui::PopID();
    const float taken =
        ui::draw_text(corner + size * ImVec2(1, 0.5F), {1, 0.5F},
                      !has_pose ? "" : (expected ? fmt::format("{:.1f} px off", miss_px) : "out of view"),
                      miss_px < 3 ? theme::muted : theme::caution)
            .x;
    const std::string name = fmt::format("{}  {}", icon::pin, name_of(landmark));
    ui::draw_text(corner + size * ImVec2(0, 0.5F), {0, 0.5F}, ui::shortened(name, size.x - taken - ui::px(8), true),
                  theme::text);
}

}  // namespace

void landmark_rows(Workspace& work) {
    const SceneRig& rig = work.editor.scene().rig;
    ui::wrapped_text(
        rig.knows_scale && rig.knows_north
            ? "Mark points whose place you know. Two fix a camera's aim, and four or more its position too."
            : "Mark three points whose places you know, each in two cameras. They move the rig as a whole.");
    camera_combo(work.editor, work.view, -ui::px(130));
    const SceneCamera& camera = work.editor.scene().cameras[work.editor.selected()];
    ImGui::SameLine(0, ui::px(4));
    ImGui::BeginDisabled(camera.source.empty());
    if (ui::tool_button(icon::pin, "Mark", "Look through this camera, and click on landmarks.", {},
                        work.view.is_marking()))
        work.view.toggle_marking();
    ImGui::EndDisabled();
    ImGui::SameLine(0, ui::px(2));
    if (ui::tool_button("", "Load", "Read landmarks from a CSV file with the columns camera, u, v, x, y and z.")) {
        work.dialog.ask({"Load landmarks", work.files.folder() / "", ".csv", false, [&work](const Path& file) {
                             work.notices.attempt([&] { work.files.load_landmarks(file); });
                         }});
    }
    for (std::size_t index = 0; index < work.editor.landmarks().size(); ++index) {
        if (work.editor.landmarks()[index].camera == camera.name) list_row(work.editor, work.forms, index);
    }
    ImGui::BeginDisabled(work.editor.landmarks().empty());
    if (ui::button(icon::aim, "Solve", "Move and turn each camera that has landmarks until they fit."))
        work.alignment.solve_for_landmarks();
    ImGui::SameLine(0, ui::px(12));
    ImGui::Checkbox("Focal length too##landmarks", &work.alignment.landmarks_set_focal());
    ImGui::EndDisabled();
}

void landmark_marks(Workspace& work, ImVec2 corner, ImVec2 size) {
    const Camera& camera = work.editor.cameras()[*work.view.through()];
    const std::string& name = work.editor.scene().cameras[*work.view.through()].name;
    const glm::vec2 pixels = camera.lens.size;
    const float scale = size.x / pixels.x;
    const auto on_screen = [&](glm::vec2 pixel) { return corner + ImVec2(pixel.x + 0.5F, pixel.y + 0.5F) * scale; };
    const ImVec2 pointer = (ImGui::GetMousePos() - corner) / scale;
    const glm::vec2 exact = glm::vec2(pointer.x, pointer.y) - 0.5F;
    const glm::vec2 pixel = glm::clamp(exact, glm::vec2(0), pixels - 1.0F);

    std::size_t nearest = work.editor.landmarks().size();
    float least_px = ui::px(9) / scale;
    for (std::size_t index = 0; index < work.editor.landmarks().size(); ++index) {
        const Landmark& landmark = work.editor.landmarks()[index];
        if (landmark.camera != name) continue;
        const ImVec2 at = on_screen(landmark.pixel);
        if (const std::optional<glm::vec2> expected = camera.project(landmark.position);
            expected && is_anchored(work.editor.scene(), *work.view.through()) &&
            glm::distance(*expected, glm::vec2(landmark.pixel)) < 4 * pixels.x) {
            ImGui::GetWindowDrawList()->AddLine(at, on_screen(*expected), theme::danger, ui::px(1.2F));
            ImGui::GetWindowDrawList()->AddCircle(on_screen(*expected), ui::px(3), theme::danger, 0, ui::px(1.2F));
        }
        draw_cross(at, ui::px(4), ui::px(10), mark_colour);
        if (!landmark.label.empty()) {
            const ImVec2 low = at + ImVec2(ui::px(12), ui::px(6));
            const ImVec2 margin(ui::px(4), ui::px(1));
            ui::draw_plate(low - margin, low + ui::small_text_size(landmark.label) + margin);
            ui::draw_text(low, {0, 0}, landmark.label, mark_colour);
        }
        const float distance_px = glm::distance(glm::vec2(landmark.pixel), exact);
        if (std::exchange(least_px, std::min(least_px, distance_px)) > distance_px) nearest = index;
    }

    const bool released = ImGui::IsItemDeactivated() && ImGui::IsMouseReleased(ImGuiMouseButton_Left);
    const bool held = ImGui::IsItemActive() && ImGui::IsMouseDown(ImGuiMouseButton_Left);
    const bool points = ImGui::IsItemHovered() && in_image(camera.lens, exact);
    if (!work.view.is_marking() || ImGui::GetIO().KeyShift || !ImGui::IsMousePosValid()) return;
    int& grasped = *ImGui::GetStateStorage()->GetIntRef(ImGui::GetID("grasped"));
    if (ImGui::IsItemActivated()) grasped = static_cast<int>(nearest);
    const auto index = static_cast<std::size_t>(grasped);
    const glm::dvec2 kept = glm::round(100.0 * glm::dvec2(pixel)) / 100.0;
    if (index >= work.editor.landmarks().size()) {
        if (released && points) ask_about(work.editor, work.forms, work.editor.landmarks().size(), {name, "", kept});
    } else if (ui::was_dragged(0)) {
        if (held || released) work.editor.landmarks()[index].pixel = kept;
    } else if (released) {
        ask_about(work.editor, work.forms, index, work.editor.landmarks()[index]);
    }
    if (!points && !held) return;
    draw_magnifier(work.pictures, work.view, pixel, pixels, scale);
}

}  // namespace vs::panels
