// How well the cameras are known, alone and together, and how their clocks and shutters run.
#include <array>

#include <fmt/format.h>

#include "scene/file/part.hpp"
#include "scene/file/values.hpp"

namespace vs {
namespace {

void read(const Fields& root, Scene& scene) {
    if (!root.has("rig")) return;
    const Fields fields = root.table("rig");
    fields.allow_only(std::to_array<std::string_view>({"scale_known", "north_known", "shape_error", "follow"}));
    scene.rig.knows_scale = read_flag(fields, "scale_known");
    scene.rig.knows_north = read_flag(fields, "north_known");
    scene.rig.is_followed = read_flag(fields, "follow");
    if (fields.has("shape_error")) scene.rig.shape_error_deg = fields.number("shape_error", 0, 180);
}

void read_camera(const Fields& fields, const Scene& /*scene*/, SceneCamera& camera) {
    if (fields.has("clock_rate")) camera.clock_rate = fields.number("clock_rate", 0.9, 1.1);
    if (fields.has("readout")) camera.readout_s = fields.number("readout", -1, 1);
    if (fields.has("position_error")) camera.position_error_m = fields.number("position_error", 0, 1e6);
    if (fields.has("aim_error")) camera.aim_error_deg = fields.number("aim_error", 0, 180);
}

void write(const Scene& scene, std::vector<Group>& groups) {
    const auto if_any = [](std::optional<double> value) { return value ? toml_text::real(*value) : ""; };
    const auto unless = [](double value, double usual) { return value != usual ? toml_text::real(value) : ""; };
    for (std::size_t index = 0; index < scene.cameras.size(); ++index) {
        const SceneCamera& camera = scene.cameras[index];
        groups.push_back({"camera", index, {{"clock_rate", unless(camera.clock_rate, 1)}}});
        groups.push_back({"camera", index, {{"readout", unless(camera.readout_s, 0)}}});
        groups.push_back({"camera", index, {{"position_error", if_any(camera.position_error_m)}}});
        groups.push_back({"camera", index, {{"aim_error", if_any(camera.aim_error_deg)}}});
    }
    const SceneRig& rig = scene.rig;
    groups.push_back({"rig", {}, {{"scale_known", rig.knows_scale ? "" : "false"}}});
    groups.push_back({"rig", {}, {{"north_known", rig.knows_north ? "" : "false"}}});
    groups.push_back({"rig", {}, {{"shape_error", if_any(rig.shape_error_deg)}}});
    groups.push_back({"rig", {}, {{"follow", rig.is_followed ? "" : "false"}}});
}

}  // namespace

ScenePart rig_part() {
    return {{"rig"}, {"clock_rate", "readout", "position_error", "aim_error"}, {}, read, read_camera, write};
}

}  // namespace vs
