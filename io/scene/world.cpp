// [depth], [[cloud]], [fusion] and [terrain], the volume's source, and a camera's depth and poses.
#include <algorithm>

#include <fmt/format.h>
#include <glm/matrix.hpp>

#include "core/world/fusion.hpp"
#include "io/scene/part.hpp"
#include "io/scene/values.hpp"

namespace vs {
namespace {

using namespace toml_text;

constexpr auto colour_names = std::to_array<std::string_view>({"rgb", "height", "intensity", "source"});

template <class... Keys>
void allow(const Fields& fields, Keys... keys) {
    fields.allow_only(std::array{std::string_view(keys)...});
}

std::string read_path(const Fields& fields, std::string_view key) {
    std::string path = fields.text(key);
    if (path.empty() || path.find('\0') != std::string::npos) fields.fail(key, "must be a path");
    return path;
}

DepthFilter read_filter(const Fields& fields) {
    allow(fields, "patch", "threshold", "blend");
    DepthFilter filter;
    if (fields.has("patch")) filter.patch = static_cast<int>(fields.number("patch", 1, max_depth_patch, true));
    if (filter.patch % 2 == 0) fields.fail("patch", "must be odd, as it is the side of a square around the pixel");
    if (fields.has("threshold")) filter.threshold_m = fields.number("threshold", 0, 1e6);
    if (fields.has("blend")) filter.blend = fields.number("blend", 0, 1);
    return filter;
}

SceneCloud read_cloud(const toml::table& table, const Scene& scene) {
    SceneCloud cloud;
    const std::size_t number = scene.world.clouds.size() + 1;
    const Fields unnamed(table, scene.title(), fmt::format("cloud {}: ", number));
    cloud.name = unnamed.has("name") ? unnamed.text("name") : fmt::format("cloud{}", number);
    const Fields fields(table, scene.title(), fmt::format("cloud \"{}\": ", cloud.name));
    allow(fields, "name", "source", "pose", "position", "rotation", "points", "frame_rate", "time_offset");
    cloud.source = read_paths(fields, "source");
    cloud.line = fields.line("source");
    for (const char* part : {"position", "rotation"}) {
        if (fields.has("pose") && fields.has(part)) fields.fail(part, "and pose are alternatives; keep one");
    }
    if (fields.has("pose")) cloud.pose = read_pose_matrix(fields);
    if (fields.has("position")) cloud.pose.position = read_point(fields, "position");
    if (fields.has("rotation")) cloud.pose.camera_from_world = read_rotation(fields);
    if (fields.has("points"))
        cloud.points =
            static_cast<std::uint32_t>(std::min<double>(fields.number("points", 1, 1e18, true), max_cloud_points));
    if (fields.has("frame_rate")) cloud.frame_rate = fields.number("frame_rate", 1e-3, 1e6);
    if (fields.has("time_offset")) cloud.time_offset_s = fields.number("time_offset", -1e7, 1e7);
    return cloud;
}

Box read_crop(const Fields& fields) {
    const toml::array* rows = fields.node("crop").as_array();
    std::vector<double> values;
    for (std::size_t row = 0; rows != nullptr && rows->size() == 2 && row < 2; ++row) {
        const toml::array* corner = (*rows)[row].as_array();
        for (std::size_t axis = 0; corner != nullptr && corner->size() == 3 && axis < 3; ++axis) {
            const double value = (*corner)[axis].value_or(std::nan(""));
            if (!std::isnan(value)) values.push_back(std::clamp(value, Box{}.low.x, Box{}.high.x));
        }
    }
    if (values.size() != 6) fields.fail("crop", "must be two corners: [[xmin, ymin, zmin], [xmax, ymax, zmax]]");
    const Box box{{values[0], values[1], values[2]}, {values[3], values[4], values[5]}};
    if (!box.contains(box.low)) fields.fail("crop", "must have its lower corner first, on every axis");
    return box;
}

std::vector<std::string> read_names(const Fields& fields) {
    std::vector<std::string> names;
    if (const toml::array* list = fields.node("fields").as_array()) {
        for (const toml::node& name : *list) names.push_back(name.value_or(std::string()));
    } else {
        names.push_back(fields.node("fields").value_or(std::string()));
    }
    if (std::ranges::count(names, "") != 0)
        fields.fail("fields", R"(must be a list of names, such as ["rgb", "ring"])");
    return names;
}

FusionSettings read_fusion(const Fields& fields) {
    allow(fields, "crop", "fields", "accumulate", "colours", "point_size");
    FusionSettings fusion;
    if (fields.has("crop")) fusion.crop = read_crop(fields);
    if (fields.has("fields")) fusion.fields = read_names(fields);
    if (fields.has("accumulate")) {
        if (!fields.node("accumulate").is_boolean()) fields.fail("accumulate", "must be true or false");
        fusion.accumulate = fields.node("accumulate").value_or(false);
    }
    if (fields.has("colours")) fusion.colours = static_cast<PointColours>(fields.choice("colours", colour_names));
    if (fields.has("point_size"))
        fusion.point_size = static_cast<int>(fields.number("point_size", 1, max_point_size, true));
    return fusion;
}

void read(const Fields& root, Scene& scene) {
    SceneWorld& world = scene.world;
    if (root.has("depth")) world.depth = read_filter(root.table("depth"));
    for (const toml::table* cloud : root.tables("cloud", max_clouds - max_cameras))
        world.clouds.push_back(read_cloud(*cloud, scene));
    if (root.has("fusion")) world.fusion = read_fusion(root.table("fusion"));
    if (root.has("volume") && root.table("volume").has("source"))
        world.volume.source = read_path(root.table("volume"), "source");
    if (!root.has("terrain")) return;
    const Fields fields = root.table("terrain");
    allow(fields, "source", "image");
    // Saving leaves an empty table behind when the terrain is removed.
    if (fields.has("source") || fields.has("image"))
        world.terrain = {read_path(fields, "source"), fields.has("image") ? read_path(fields, "image") : "",
                         fields.line("source")};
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

std::string pose_text(const Pose& pose) {
    std::vector<std::string> rows;
    for (int row = 0; row < 3; ++row) {
        const glm::dvec3 turn = pose.camera_from_world[row];
        rows.push_back(fmt::format("[{}, {}, {}, {}]", real(turn.x, 12), real(turn.y, 12), real(turn.z, 12),
                                   real(pose.position[row])));
    }
    return fmt::format("[{}]", fmt::join(rows, ", "));
}

/// Empty for the default.
std::string unless(double value, double usual) {
    return value == usual ? "" : real(value);
}

std::string path_text(const std::string& path) {
    return path.empty() ? "" : in_quotes(path);
}

void write_fusion(const FusionSettings& fusion, std::vector<Group>& groups) {
    const auto add = [&](const char* key, std::string value) {
        groups.push_back({"fusion", {}, {{key, std::move(value)}}});
    };
    const auto corner = [](glm::dvec3 at) { return reals({at.x, at.y, at.z}); };
    const FusionSettings usual;
    std::vector<std::string> names = fusion.fields.value_or(std::vector<std::string>());
    std::ranges::transform(names, names.begin(), in_quotes);
    add("crop", fusion.crop ? fmt::format("[{}, {}]", corner(fusion.crop->low), corner(fusion.crop->high)) : "");
    add("fields", fusion.fields ? fmt::format("[{}]", fmt::join(names, ", ")) : "");
    add("accumulate", fusion.accumulate ? "true" : "");
    add("colours", fusion.colours == usual.colours
                       ? ""
                       : in_quotes(std::string(colour_names.at(static_cast<std::size_t>(fusion.colours)))));
    add("point_size", fusion.point_size == usual.point_size ? "" : std::to_string(fusion.point_size));
}

void write(const Scene& scene, std::vector<Group>& groups) {
    const SceneWorld& world = scene.world;
    for (std::size_t index = 0; index < scene.cameras.size(); ++index) {
        const SceneCamera& camera = scene.cameras[index];
        const SceneDepth depth = camera.depth.source.empty() ? SceneDepth{} : camera.depth;
        groups.push_back({"camera", index, {{"depth", paths(depth.source)}}});
        groups.push_back({"camera", index, {{"depth_scale", unless(depth.scale, SceneDepth{}.scale)}}});
        groups.push_back({"camera", index, {{"depth_offset", unless(depth.offset_m, 0)}}});
        groups.push_back({"camera", index, {{"poses", path_text(camera.poses)}}});
    }
    const DepthFilter usual;
    groups.push_back(
        {"depth", {}, {{"patch", world.depth.patch == usual.patch ? "" : std::to_string(world.depth.patch)}}});
    groups.push_back({"depth", {}, {{"threshold", unless(world.depth.threshold_m, usual.threshold_m)}}});
    groups.push_back({"depth", {}, {{"blend", unless(world.depth.blend, usual.blend)}}});
    for (std::size_t index = 0; index < world.clouds.size(); ++index) {
        const SceneCloud& cloud = world.clouds[index];
        const auto add = [&](decltype(Group::values) values) { groups.push_back({"cloud", index, std::move(values)}); };
        add({{"name", cloud.name == fmt::format("cloud{}", index + 1) ? "" : in_quotes(cloud.name)}});
        add({{"source", paths(cloud.source)}});
        add({{"pose", cloud.pose == Pose{} ? "" : pose_text(cloud.pose)}, {"position", ""}, {"rotation", ""}});
        add({{"points", cloud.points ? std::to_string(*cloud.points) : ""}});
        add({{"frame_rate", unless(cloud.frame_rate, SceneCloud{}.frame_rate)}});
        add({{"time_offset", unless(cloud.time_offset_s, 0)}});
    }
    write_fusion(world.fusion, groups);
    groups.push_back({"volume", {}, {{"source", path_text(world.volume.source)}}});
    groups.push_back(
        {"terrain", {}, {{"source", path_text(world.terrain.source)}, {"image", path_text(world.terrain.image)}}});
}

void for_each_path(Scene& scene, const std::function<void(std::string&)>& change) {
    for (SceneCamera& camera : scene.cameras) {
        std::ranges::for_each(camera.depth.source, change);
        change(camera.poses);
    }
    for (SceneCloud& cloud : scene.world.clouds) std::ranges::for_each(cloud.source, change);
    change(scene.world.terrain.source);
    change(scene.world.terrain.image);
    change(scene.world.volume.source);
}

}  // namespace

ScenePart world_part() {
    return {{"depth", "cloud", "fusion", "terrain"},
            {"depth", "depth_scale", "depth_offset", "poses"},
            {"depth", "poses", "image"},
            read,
            read_camera,
            write,
            for_each_path};
}

}  // namespace vs
