// One camera's name, source, pose and lens.
#include <glm/trigonometric.hpp>

#include "app/window/editing/rig.hpp"
#include "app/window/editing/scene_editor.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/viewing/player_state.hpp"
#include "app/window/viewing/view_state.hpp"
#include "render/view/scenery.hpp"
#include "scene/points.hpp"

namespace vs::panels {
namespace {

constexpr double widest_pinhole_deg = 170;
constexpr const char* fov_help =
    "Horizontal, before distortion. A camera's data sheet gives it. Only a fisheye's can be 180\u00B0 or more.";

/// The lens in pixels of the size that its values refer to.
Intrinsics intrinsics_of(const Calibration& lens, glm::ivec2 size) {
    const Lens made = make_lens(lens, size);
    return lens.intrinsics.value_or(Intrinsics{made.focal, made.centre});
}

void field_of_view_row(Calibration& lens, glm::ivec2 size, bool is_planning) {
    const bool is_fisheye = lens.kind == LensKind::fisheye;
    Intrinsics k = intrinsics_of(lens, size);
    double fov = glm::degrees(is_fisheye ? size.x / k.focal.x : 2 * std::atan(size.x / 2.0 / k.focal.x));
    if (ui::drag_row("Field of view", fov_help, {&fov, 1}, is_planning ? 0.2 : 0.02, 0.1,
                     is_fisheye ? 360 : widest_pinhole_deg, "%.3f\u00B0")) {
        lens.fov_deg = fov;
        k.focal *=
            (is_fisheye ? size.x / glm::radians(fov) : size.x / 2.0 / std::tan(glm::radians(fov) / 2)) / k.focal.x;
        if (lens.intrinsics) lens.intrinsics = k;
    }
}

/// The field is empty and is typed into, so that no stand-in becomes the lens by a slip of the mouse.
void unknown_lens_rows(SceneCamera& camera) {
    Calibration& lens = camera.calibration;
    if (double fov = NAN; ui::typed_row("Field of view", fov_help, fov) && fov >= 0.1 && fov <= 360) {
        lens.fov_deg = fov;
        if (fov > widest_pinhole_deg && lens.kind != LensKind::fisheye) {
            lens.kind = LensKind::fisheye;
            lens.distortion.clear();
        }
    }
    if (has_source(camera) && !is_placed(camera)) return ui::wrapped_text("Finding the cameras finds it too.");
    ui::remark(
        icon::warning, theme::caution,
        has_source(camera)
            ? "The lens is unknown, so this camera is left out. Type its field of view in degrees, import a "
              "calibration, or find it under Align."
            : fmt::format("The lens is unknown. It is drawn as {:g}\u00B0 until you type its field of view in degrees.",
                          stand_in_fov_deg));
}

void shutter_rows(SceneCamera& camera) {
    ui::drag_row("Clock rate", "Scene seconds in a second of its own clock.", {&camera.clock_rate, 1}, 1e-6, 0.9, 1.1,
                 "%.6f");
    if (double readout_ms = 1e3 * camera.readout_s;
        ui::drag_row("Readout", "From its first row to its last. It is 0 for a global shutter.", {&readout_ms, 1}, 0.05,
                     -1e3, 1e3, "%.1f ms"))
        camera.readout_s = readout_ms / 1e3;
}

void lens_rows(Calibration& lens, glm::ivec2 source_size) {
    static constexpr auto kinds =
        std::to_array<ui::Segment>({{"Pinhole", "An ordinary lens, which keeps straight lines nearly straight."},
                                    {"Fisheye", "An equidistant lens, as in action and all-sky cameras."}});
    ui::row_label("Kind", "The lens model. Changing it drops the distortion.");
    const LensKind before = lens.kind;
    ui::choose(kinds, lens.kind);
    const bool is_fisheye = lens.kind == LensKind::fisheye;
    if (lens.kind != before) {
        lens.distortion.clear();
        if (lens.fov_deg && !is_fisheye) lens.fov_deg = std::min(*lens.fov_deg, widest_pinhole_deg);
    }
    if (!lens.is_known()) return;
    Intrinsics k = intrinsics_of(lens, lens.resolution.value_or(source_size));
    if (ui::drag_row("Focal length", "fx and fy, in pixels.", {&k.focal.x, 2}, 0.25, 1, 1e7, "%.2f"))
        lens.intrinsics = k;
    if (ui::drag_row("Centre", "cx and cy, in pixels.", {&k.centre.x, 2}, 0.1, -1e7, 1e7, "%.2f")) lens.intrinsics = k;
    ui::drag_row("Skew", "The second entry of the camera matrix's first row, in pixels.", {&lens.skew, 1}, 0.01, -1e5,
                 1e5, "%.3f");

    // OpenCV's order, in rows: the first value of each, how many, and their names.
    struct Row {
        std::size_t first, count;
        const char* names;
    };
    const std::array<Row, 7> rows{{{0, 2, "k1, k2"},
                                   {2, 2, is_fisheye ? "k3, k4" : "p1, p2"},
                                   {4, 1, "k3"},
                                   {5, 3, "k4, k5, k6"},
                                   {8, 2, "s1, s2"},
                                   {10, 2, "s3, s4"},
                                   {12, 2, "Sensor tilt"}}};
    for (const Row& row : rows) {
        if (row.first >= std::max<std::size_t>(lens.distortion.size(), is_fisheye ? 4 : 5)) break;
        std::vector<double> values = lens.distortion;
        values.resize(std::max({values.size(), row.first + row.count, std::size_t{4}}));
        if (ui::drag_row(row.names, "Distortion, as OpenCV defines it.",
                         std::span(values).subspan(row.first, row.count), 2e-4, -1e3, 1e3, "%.5f")) {
            lens.distortion = values;
        }
    }
}

}  // namespace

void camera_combo(SceneEditor& editor, ViewState& view, float width) {
    ImGui::SetNextItemWidth(width);
    if (!ui::begin_combo(editor.scene().cameras[editor.selected()].name, rgba(camera_rgb(editor.selected())))) return;
    for (std::size_t index = 0; index < editor.scene().cameras.size(); ++index) {
        if (!ui::option(static_cast<int>(index), editor.scene().cameras[index].name, index == editor.selected()))
            continue;
        editor.select(index);
        if (view.through()) view.look_through(index);
    }
    ImGui::EndCombo();
}

bool camera_chooser(Workspace& work) {
    ImGui::Spacing();
    if (work.editor.scene().cameras.empty()) {
        add_camera_menu(work, ui::button(icon::add, "Add a camera", {}));
        return false;
    }
    camera_combo(work.editor, work.view, -ui::px(98));
    const bool through = work.view.through() == work.editor.selected();
    ImGui::SameLine(0, ui::px(4));
    if (ui::tool_button(icon::eye, "", "Look through this camera.", "1 to 9", through))
        work.view.look_through(through ? std::nullopt : std::optional(work.editor.selected()));
    ImGui::SameLine(0, ui::px(2));
    add_camera_menu(work, ui::tool_button(icon::add, "", "Add a camera."));
    ImGui::SameLine(0, ui::px(2));
    if (ui::tool_button(icon::remove, "", "Remove this camera from the scene."))
        remove_camera(work.editor, work.notices);
    return true;
}

void outline_lens_rows(const PlayerState& latest, SceneEditor& editor, const ViewState& view) {
    SceneCamera& camera = editor.scene().cameras[editor.selected()];
    Calibration& lens = camera.calibration;
    const glm::ivec2 size = lens.resolution.value_or(latest.moment().states[editor.selected()].source.size);
    lens.is_known() ? field_of_view_row(lens, size, view.is_planning()) : unknown_lens_rows(camera);
    if ((!camera.source.empty() && !gives_points(camera)) || lens.intrinsics) {
        return ui::value_row("Resolution", "The picture size that the lens's values refer to.",
                             fmt::format("{} \u00D7 {}", size.x, size.y));
    }
    glm::dvec2 planned = size;
    if (ui::drag_row("Resolution", "The width and height of the pictures that it will take.", {&planned.x, 2}, 4, 16,
                     max_picture_side, "%.0f"))
        lens.resolution = planned;
}

void camera(Workspace& work) {
    if (camera_chooser(work)) {
        ImGui::PushID(static_cast<int>(work.editor.selected()));
        SceneCamera& edited = work.editor.scene().cameras[work.editor.selected()];
        if (std::string name = edited.name; ui::text_row("Name", "Each camera has its own.", name))
            rename_camera(work.editor, work.notices, name);
        if (ui::section("Source")) source_rows(work);
        if (ui::section("Pose")) {
            pose_rows(work.editor, true);
            compass_row(work.editor, work.forms);
        }
        if (ui::section("Lens")) {
            outline_lens_rows(work.latest, work.editor, work.view);
            lens_rows(edited.calibration, work.latest.moment().states[work.editor.selected()].source.size);
        }
        if (!edited.source.empty() && ui::section("Clock and shutter")) shutter_rows(edited);
        if (edited.poses.empty() && ui::section("Error of the pose")) doubt_rows(edited);
        ImGui::PopID();
    }
    if (ui::section("Site")) site_rows(work.editor, work.forms);
}

}  // namespace vs::panels
