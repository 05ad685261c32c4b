// One camera's pose, lens, clock and mask.
#include <glm/trigonometric.hpp>

#include "app/panels/panels.hpp"

namespace vs::panels {
namespace {

void chooser(Workspace& work) {
    ImGui::SetNextItemWidth(-ui::px(76));
    const bool open = ui::begin_combo(work.scene.cameras[work.selected].name, rgba(camera_rgb(work.selected)));
    for (std::size_t index = 0; open && index < work.scene.cameras.size(); ++index) {
        if (!ui::option(static_cast<int>(index), work.scene.cameras[index].name, index == work.selected)) continue;
        work.selected = index;
        if (work.through) work.look_through(index);
    }
    if (open) ImGui::EndCombo();

    const bool through = work.through == work.selected;
    ImGui::SameLine();
    if (ui::tool_button(icon::eye, "", "Look through this camera.", "1 to 9", through)) {
        work.look_through(through ? std::nullopt : std::optional(work.selected));
    }
    ImGui::SameLine();
    ImGui::BeginDisabled(work.scene.cameras[work.selected] == work.saved.cameras[work.selected]);
    if (ui::tool_button(icon::undo, "", "Go back to this camera's saved values."))
        work.scene.cameras[work.selected] = work.saved.cameras[work.selected];
    ImGui::EndDisabled();
}

void pose_rows(Pose& pose, double voxel_m) {
    ui::drag_row("Position", "x, y and z in the world, in metres.", {&pose.position.x, 3}, 0.05 * voxel_m, -1e8, 1e8,
                 "%.7g");
    Aim aim = aim_of(pose.camera_from_world);
    const auto angle = [&](const char* label, const char* help, double& value, double limit) {
        if (std::abs(value) < 1e-9) value = 0;  // or rounding shows as -0.000
        if (ui::drag_row(label, help, {&value, 1}, 0.01, -limit, limit, "%.3f\u00B0"))
            pose.camera_from_world = rotation_of(aim);
    };
    angle("Heading", "Clockwise from north, which is +y.", aim.heading, 720);
    angle("Tilt", "Up from the horizon.", aim.tilt, 90);
    angle("Roll", "Clockwise, seen from behind.", aim.roll, 360);
}

void lens_rows(Calibration& lens, glm::ivec2 source_size) {
    const glm::ivec2 size = lens.resolution.value_or(source_size);
    const bool is_fisheye = lens.kind == LensKind::fisheye;
    ui::row_label("Resolution", "The picture size that the values below refer to.");
    ui::text(fmt::format("{} \u00D7 {}{}", size.x, size.y, is_fisheye ? ", fisheye" : ""));

    const Lens made = make_lens(lens, size);
    Intrinsics k = lens.intrinsics.value_or(Intrinsics{made.focal, made.centre});
    const auto focal_for = [&](double fov_deg) {
        return is_fisheye ? size.x / glm::radians(fov_deg) : size.x / 2.0 / std::tan(glm::radians(fov_deg) / 2);
    };
    double fov = glm::degrees(is_fisheye ? size.x / k.focal.x : 2 * std::atan(size.x / 2.0 / k.focal.x));
    if (ui::drag_row("Field of view", "Horizontal, before distortion.", {&fov, 1}, 0.02, 0.1, is_fisheye ? 360 : 170,
                     "%.3f\u00B0")) {
        lens.fov_deg = fov;
        k.focal *= focal_for(fov) / k.focal.x;
        if (lens.intrinsics) lens.intrinsics = k;
    }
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

void camera(Workspace& work) {
    ImGui::Spacing();
    chooser(work);
    SceneCamera& edited = work.scene.cameras[work.selected];
    const SourceInfo& info = (*work.snapshot->sources)[work.selected];
    if (ui::section("Pose")) pose_rows(edited.pose, work.scene.settings.grid.voxel);
    if (ui::section("Lens")) lens_rows(edited.calibration, info.size);
    if (!ui::section("Source")) return;
    ui::drag_row("Time offset", "The scene time of its first frame.", {&edited.time_offset_s, 1}, 0.001, -1e7, 1e7,
                 "%.4f s");
    ui::row_label("Mask", "The part of the picture that is ignored.");
    if (ui::tool_button(icon::brush, "Paint", "Look through this camera, and paint what it should ignore.", "B",
                        work.is_painting() && work.through == work.selected)) {
        if (work.through != work.selected) work.look_through(std::nullopt);
        work.toggle_painting();
    }
    ImGui::SameLine();
    ui::text(edited.mask_is_painted ? "not saved" : (edited.mask.empty() ? "none" : edited.mask), theme::muted);
    ui::wrapped_text(fmt::format("{}{}\n{} \u00D7 {}, {:.5g} frames a second, {:.2f} s\n{}", edited.source[0],
                                 edited.source.size() > 1 ? ", \u2026" : "", info.size.x, info.size.y, info.frame_rate,
                                 info.duration_s, info.format));
}

}  // namespace vs::panels
