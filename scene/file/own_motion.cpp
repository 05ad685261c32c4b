// A camera's own threshold and noise margin, and whether it is used at all.
#include "scene/file/part.hpp"
#include "scene/file/values.hpp"
#include "scene/settings_table.hpp"

namespace vs {
namespace {

void read_camera(const Fields& fields, const Scene& /*scene*/, SceneCamera& camera) {
    if (fields.has("threshold")) camera.threshold = read_number(fields, setting_named("motion.threshold"));
    if (fields.has("sigmas")) camera.sigmas = read_number(fields, setting_named("motion.sigmas"));
    camera.is_enabled = read_flag(fields, "enabled");
}

void write(const Scene& scene, std::vector<Group>& groups) {
    const auto text_of = [](std::optional<double> value) {
        return !value ? "" : (*value == automatic ? toml_text::in_quotes("auto") : toml_text::real(*value));
    };
    for (std::size_t index = 0; index < scene.cameras.size(); ++index) {
        const SceneCamera& camera = scene.cameras[index];
        groups.push_back({"camera", index, {{"threshold", text_of(camera.threshold)}}});
        groups.push_back({"camera", index, {{"sigmas", text_of(camera.sigmas)}}});
        groups.push_back({"camera", index, {{"enabled", camera.is_enabled ? "" : "false"}}});
    }
}

}  // namespace

ScenePart own_motion_part() {
    return {{}, {"threshold", "sigmas", "enabled"}, {}, nullptr, read_camera, write};
}

}  // namespace vs
