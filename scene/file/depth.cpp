// [depth], and a camera's depth and poses.
#include <algorithm>

#include "scene/file/part.hpp"
#include "scene/file/values.hpp"

namespace vs {
namespace {

using namespace toml_text;

DepthFilter read_filter(const Fields& fields) {
    fields.allow_only(std::to_array<std::string_view>({"patch", "threshold", "blend"}));
    DepthFilter filter;
    if (fields.has("patch")) filter.patch = static_cast<int>(fields.number("patch", 1, max_depth_patch, true));
    if (filter.patch % 2 == 0) fields.fail("patch", "must be odd, as it is the side of a square around the pixel");
    if (fields.has("threshold")) filter.threshold_m = fields.number("threshold", 0, 1e6);
    if (fields.has("blend")) filter.blend = fields.number("blend", 0, 1);
    return filter;
}

void read(const Fields& root, Scene& scene) {
    if (root.has("depth")) scene.depth_filter = read_filter(root.table("depth"));
}

void read_camera(const Fields& fields, const Scene& /*scene*/, SceneCamera& camera) {
    if (fields.has("poses")) camera.poses = read_path(fields, "poses");
    if (fields.has("depth")) camera.depth.source = read_paths(fields, "depth");
    if (fields.has("depth") && !fields.has("source")) camera.line = fields.line("depth");
    for (const char* key : {"depth_scale", "depth_offset"}) {
        if (fields.has(key) && !fields.has("depth")) fields.fail(key, "needs a depth source");
    }
    if (fields.has("depth_scale")) camera.depth.scale = fields.number("depth_scale", -1e6, 1e6);
    if (camera.depth.scale == 0) fields.fail("depth_scale", "must not be 0");
    if (fields.has("depth_offset")) camera.depth.offset_m = fields.number("depth_offset", -1e6, 1e6);
}

void write(const Scene& scene, std::vector<Group>& groups) {
    const DepthFilter& filter = scene.depth_filter;
    for (std::size_t index = 0; index < scene.cameras.size(); ++index) {
        const SceneCamera& camera = scene.cameras[index];
        const SceneDepth depth = camera.depth.source.empty() ? SceneDepth{} : camera.depth;
        groups.push_back({"camera", index, {{"depth", paths(depth.source)}}});
        groups.push_back({"camera", index, {{"depth_scale", unless(depth.scale, SceneDepth{}.scale)}}});
        groups.push_back({"camera", index, {{"depth_offset", unless(depth.offset_m, 0)}}});
        groups.push_back({"camera", index, {{"poses", path_text(camera.poses)}}});
    }
    const DepthFilter usual;
    groups.push_back({"depth", {}, {{"patch", filter.patch == usual.patch ? "" : std::to_string(filter.patch)}}});
    groups.push_back({"depth", {}, {{"threshold", unless(filter.threshold_m, usual.threshold_m)}}});
    groups.push_back({"depth", {}, {{"blend", unless(filter.blend, usual.blend)}}});
}

void for_each_path(Scene& scene, const std::function<void(std::string&)>& change) {
    for (SceneCamera& camera : scene.cameras) {
        std::ranges::for_each(camera.depth.source, change);
        change(camera.poses);
    }
}

}  // namespace

ScenePart depth_part() {
    return {
        {"depth"},    {"depth", "depth_scale", "depth_offset", "poses"}, {"depth", "poses"}, read, read_camera, write,
        for_each_path};
}

}  // namespace vs
