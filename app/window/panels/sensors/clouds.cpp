#include <algorithm>

#include <glm/common.hpp>
#include <glm/matrix.hpp>
#include <glm/trigonometric.hpp>

#include "app/window/controls/file_dialog.hpp"
#include "app/window/controls/notices.hpp"
#include "app/window/editing/rig.hpp"
#include "app/window/editing/scene_editor.hpp"
#include "app/window/editing/scene_files.hpp"
#include "app/window/panels/sensors/sensors.hpp"
#include "app/window/preferences.hpp"
#include "app/window/viewing/player_state.hpp"
#include "app/window/viewing/view_state.hpp"
#include "core/results/moment.hpp"
#include "core/stages/fusion.hpp"
#include "render/passes/points_pass.hpp"
#include "render/view/points_and_terrain.hpp"

namespace vs::panels {
namespace {

/// Roll, pitch and yaw in degrees, for world_from_sensor = Rz(yaw) Ry(pitch) Rx(roll).
glm::dvec3 angles_of(const Pose& pose) {
    const glm::dmat3& rows = pose.camera_from_world;  // its columns are the rows of world_from_sensor
    const double level = std::hypot(rows[0].x, rows[1].x);
    const glm::dvec3 angles(level > 1e-9 ? std::atan2(rows[2].y, rows[2].z) : 0, std::atan2(-rows[2].x, level),
                            level > 1e-9 ? std::atan2(rows[1].x, rows[0].x) : std::atan2(-rows[0].y, rows[1].y));
    return glm::round(glm::degrees(angles) * 1e9) / 1e9 + 0.0;
}

glm::dmat3 sensor_from_world(glm::dvec3 degrees) {
    const glm::dvec3 c = glm::cos(glm::radians(degrees));
    const glm::dvec3 s = glm::sin(glm::radians(degrees));
    return glm::dmat3(1, 0, 0, 0, c.x, -s.x, 0, s.x, c.x) * glm::dmat3(c.y, 0, s.y, 0, 1, 0, -s.y, 0, c.y) *
           glm::dmat3(c.z, -s.z, 0, s.z, c.z, 0, 0, 0, 1);
}

/// To the millimetre however far out, as a drag rounds to what is shown.
bool metres_row(const char* label, std::string_view help, glm::dvec3& at, double speed, double limit) {
    const bool has_open_side = !Box{glm::dvec3(-1e9), glm::dvec3(1e9)}.contains(at);
    const char* format = has_open_side ? "%.10g" : (speed < 1e-4 ? "%.5f" : "%.3f");
    return ui::drag_row(label, help, {&at.x, 3}, speed, -limit, limit, format);
}

void height_scale(const PlayerState& latest, const SceneEditor& editor, const ViewState& view) {
    const PointsRequest points = layer_request(latest.moment(), editor.scene().fusion, view.layers(), false).points;
    if (std::ranges::count(points.sources, PointColours::height, &PointsRequest::Source::colours) == 0) return;
    metres_bar(height_colours, ImGui::GetCursorScreenPos(), ImGui::GetContentRegionAvail().x, points.low_m,
               points.high_m);
}

void style_rows(const PlayerState& latest, SceneEditor& editor, ViewState& view) {
    static constexpr auto ways =
        std::to_array<ui::Segment>({{"RGB", "Each point's own colour; its height if it has none."},
                                    {"Height", "From dark below to bright above."},
                                    {"Intensity", "The strength of the return; its height if it has none."},
                                    {"Source", "One colour for each cloud, to see how they align."}});
    FusionSettings& fusion = editor.scene().fusion;
    ui::choose(ways, fusion.colours);
    height_scale(latest, editor, view);
    double size = fusion.point_size;
    if (ui::drag_row("Size", "The side of a point.", {&size, 1}, 0.05, 1, max_point_size, "%.0f px"))
        fusion.point_size = static_cast<int>(std::lround(size));
    ImGui::Checkbox("Show", &view.layers().points);
    ImGui::SameLine();
    ImGui::Checkbox("Accumulate", &fusion.accumulate);
    ui::tooltip("Count the points into the voxels of the volume. With a decay, they add up over time.");
    ImGui::SameLine();
    bool crops = fusion.crop.has_value();
    const Grid& grid = editor.scene().grid();
    if (ImGui::Checkbox("Crop", &crops))
        fusion.crop = crops ? std::optional(Box{grid.corner(), grid.corner() + grid.extent()}) : std::nullopt;
    ui::tooltip("Keep only the points in a box.");
    if (!fusion.crop) return;
    Box& box = *fusion.crop;
    const double speed = 0.25 * grid.voxel;
    if (metres_row("From", "The box's lower corner: x, y and z.", box.low, speed, 1e30))
        box.low = glm::min(box.low, box.high);
    if (metres_row("To", "Its upper corner.", box.high, speed, 1e30)) box.high = glm::max(box.low, box.high);
}

void cloud_rows(SceneCloud& cloud, double voxel_m) {
    metres_row("Position", "Of its origin in the world: x, y and z.", cloud.pose.position, 0.05 * voxel_m, 1e8);
    glm::dvec3 angles = angles_of(cloud.pose);
    if (ui::drag_row("Turn", "Roll, pitch and yaw: about x, then y, then z.", {&angles.x, 3}, 0.05, -360, 360,
                     "%.2f\u00B0"))
        cloud.pose.camera_from_world = sensor_from_world({angles.x, std::clamp(angles.y, -90.0, 90.0), angles.z});
    double most = cloud.points.value_or(0);
    if (ui::drag_row("At most", "Sample it evenly down to this many points. 0 keeps all.", {&most, 1}, 100 + most / 100,
                     0, max_cloud_points, cloud.points ? "%.0f points" : "%.0f (all points)"))
        cloud.points = most >= 1 ? std::optional(static_cast<std::uint32_t>(most)) : std::nullopt;
}

void heading(const Moment& now, std::size_t sensor) {
    const std::vector<ShownPoints::Sensor>& all = now.points.sensors;
    ui::text(ui::shortened(all[sensor].name, ui::px(120)), rgba(sensor_rgb(now, sensor)));
    ui::right_text(fmt::format("{} of {}", all[sensor].end - (sensor > 0 ? all[sensor - 1].end : 0),
                               ui::count_of(all[sensor].given, "point")));
}

}  // namespace

void clouds(Workspace& work) {
    const Moment& now = work.latest.moment();
    std::vector<SceneCloud>& list = work.editor.scene().clouds;
    const std::size_t sensors = now.points.sensors.size();
    if (sensors > 0) style_rows(work.latest, work.editor, work.view);
    for (std::size_t sensor = 0; sensor < sensors; ++sensor) {
        heading(now, sensor);
        // The moment's clouds are not the scene's until the player has opened a new one.
        if (sensor < now.points.depths.size() || now.scene->clouds.size() != list.size()) continue;
        const auto cloud = list.begin() + static_cast<std::ptrdiff_t>(sensor - now.points.depths.size());
        ImGui::PushID(fmt::format("cloud{}", sensor).c_str());
        cloud_rows(*cloud, work.editor.scene().grid().voxel);
        if (ui::tool_button(icon::remove, "Remove", "Take this cloud out of the scene. Its files stay."))
            list.erase(cloud);
        ImGui::PopID();
    }
    if (ui::button(icon::add, "Add a cloud", "A PCD, PLY, LAS, LAZ or KITTI file.")) ask_for_cloud(work);
}

void cloud_list(const PlayerState& latest) {
    const Moment& now = latest.moment();
    for (std::size_t sensor = now.points.depths.size(); sensor < now.points.sensors.size(); ++sensor) {
        const ShownPoints::Sensor& cloud = now.points.sensors[sensor];
        ui::text(ui::shortened(cloud.name, ui::px(110)), rgba(sensor_rgb(now, sensor)));
        ui::right_text(ui::count_of(cloud.given, "point"));
    }
}

void add_cloud(Workspace& work, const Path& file) {
    const bool starts = work.editor.is_demo() || (work.editor.scene().is_empty() && work.editor.scene().file.empty());
    Scene scene = work.editor.is_demo() ? blank_scene() : work.editor.scene();
    if (scene.clouds.size() == max_clouds - max_depth_cameras)
        return work.notices.report_error(fmt::format("A scene has at most {} clouds.", scene.clouds.size()));
    scene.clouds.push_back({file.stem().string(), {as_source(scene, file.string())}});
    if (starts) {
        scene.volume_is_open.fill(true);
        work.files.start_new(std::move(scene));
    } else {
        work.editor.scene().clouds = std::move(scene.clouds);
    }
    work.view.show_section(Tab::sensors, "Points");
}

void ask_for_cloud(Workspace& work) {
    work.dialog.ask({"Add a point cloud", work.files.folder() / "", "", false,
                     [&work](const Path& file) { add_cloud(work, file); }});
}

}  // namespace vs::panels
