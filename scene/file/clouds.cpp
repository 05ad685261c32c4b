// [[cloud]] and [fusion].
#include <algorithm>

#include <fmt/ranges.h>

#include "core/stages/fusion.hpp"
#include "scene/file/decimal_comma.hpp"
#include "scene/file/part.hpp"
#include "scene/file/site.hpp"
#include "scene/file/values.hpp"

namespace vs {
namespace {

using namespace toml_text;

constexpr auto colour_names = std::to_array<std::string_view>({"rgb", "height", "intensity", "source"});

SceneCloud read_cloud(const toml::table& table, const Scene& scene) {
    SceneCloud cloud;
    const std::size_t number = scene.clouds.size() + 1;
    const Fields unnamed(table, scene.title(), fmt::format("cloud {}: ", number));
    cloud.name = unnamed.has("name") ? unnamed.text("name") : fmt::format("cloud{}", number);
    const Fields fields(table, scene.title(), fmt::format("cloud \"{}\": ", cloud.name));
    fields.allow_only(std::to_array<std::string_view>(
        {"name", "source", "pose", "position", "rotation", "points", "frame_rate", "time_offset", "heights"}));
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
    cloud.heights = read_heights(fields);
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
    if (values.size() != 6) {
        fields.fail("crop", "must be two corners: [[xmin, ymin, zmin], [xmax, ymax, zmax]]" +
                                decimal_comma_hint(fields.node("crop")));
    }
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
    fields.allow_only(std::to_array<std::string_view>({"crop", "fields", "accumulate", "colours", "point_size"}));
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
    for (const toml::table* cloud : root.tables("cloud", max_clouds - max_depth_cameras))
        scene.clouds.push_back(read_cloud(*cloud, scene));
    if (root.has("fusion")) scene.fusion = read_fusion(root.table("fusion"));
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
    for (std::size_t index = 0; index < scene.clouds.size(); ++index) {
        const SceneCloud& cloud = scene.clouds[index];
        const auto add = [&](decltype(Group::values) values) { groups.push_back({"cloud", index, std::move(values)}); };
        add({{"name", cloud.name == fmt::format("cloud{}", index + 1) ? "" : in_quotes(cloud.name)}});
        add({{"source", paths(cloud.source)}});
        add({{"pose", cloud.pose == Pose{} ? "" : pose_text(cloud.pose)}, {"position", ""}, {"rotation", ""}});
        add({{"points", cloud.points ? std::to_string(*cloud.points) : ""}});
        add({{"frame_rate", unless(cloud.frame_rate, SceneCloud{}.frame_rate)}});
        add({{"time_offset", unless(cloud.time_offset_s, 0)}});
        add({{"heights", heights_text(cloud.heights)}});
    }
    write_fusion(scene.fusion, groups);
}

void for_each_path(Scene& scene, const std::function<void(std::string&)>& change) {
    for (SceneCloud& cloud : scene.clouds) std::ranges::for_each(cloud.source, change);
}

}  // namespace

ScenePart clouds_part() {
    return {.tables = {"cloud", "fusion"}, .read = read, .write = write, .for_each_path = for_each_path};
}

}  // namespace vs
