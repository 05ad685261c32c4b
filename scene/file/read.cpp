#include <algorithm>
#include <array>

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

#include "core/base/error.hpp"
#include "core/pictures/frame.hpp"
#include "core/settings.hpp"
#include "scene/address.hpp"
#include "scene/calibrated.hpp"
#include "scene/file/decimal_comma.hpp"
#include "scene/file/format.hpp"
#include "scene/file/part.hpp"
#include "scene/file/site.hpp"
#include "scene/file/values.hpp"
#include "scene/settings_table.hpp"

namespace vs {
namespace {

constexpr auto basic_camera_keys = std::to_array<std::string_view>(
    {"name", "source", "frame_rate", "time_offset", "position", "location", "rotation", "heading", "tilt", "roll",
     "look_at", "pose", "resolution", "intrinsics", "fov", "skew", "distortion", "lens", "mask"});

glm::dvec3 read_position(const Fields& fields, const std::optional<GeoSite>& site) {
    if (!fields.has("location")) return read_point(fields, "position");
    if (!site) fields.fail("location", "needs a [site] table with an origin: latitude, longitude and height");
    const glm::dvec3 position = site->to_world(read_geodetic(fields, "location"));
    if (glm::length(position) > farthest_m) fields.fail("location", "is too far from the site's origin");
    return position;
}

/// The axes that a camera's angles are measured from.
glm::dmat3 world_from_local(const Fields& fields, const std::optional<GeoSite>& site) {
    return fields.has("location") && site ? site->world_from_local(read_position(fields, site)) : glm::dmat3(1);
}

bool has_any(const Fields& fields, std::initializer_list<std::string_view> keys) {
    return std::ranges::any_of(keys, [&](std::string_view key) { return fields.has(key); });
}

/// What is not given is that of a level camera at the origin, which looks north.
Pose read_pose(const Fields& fields, const std::optional<GeoSite>& site) {
    if (fields.has("pose")) return read_pose_matrix(fields);
    if (fields.has("poses") && !has_any(fields, {"position", "location"})) return {};
    const glm::dvec3 position =
        has_any(fields, {"position", "location", "look_at"}) ? read_position(fields, site) : glm::dvec3(0);
    if (fields.has("rotation")) return {position, read_rotation(fields)};

    const auto angle = [&](std::string_view key) { return fields.has(key) ? fields.number(key, -720, 720) : 0; };
    const glm::dmat3 local_from_world = glm::transpose(world_from_local(fields, site));
    Aim aim{angle("heading"), angle("tilt"), 0};
    if (fields.has("look_at")) {
        const glm::dvec3 direction = read_point(fields, "look_at") - position;
        if (glm::length(direction) < 1e-9) fields.fail("look_at", "is the camera's own position");
        aim = aim_of(rotation_towards(local_from_world * direction));
    } else if (fields.has("roll") && !has_any(fields, {"heading", "tilt"})) {
        fields.fail("roll", "needs heading and tilt, or look_at");
    }
    aim.roll = angle("roll");
    return {position, rotation_of(aim) * local_from_world};
}

std::vector<double> read_distortion(const Fields& fields, bool is_fisheye) {
    std::vector<double> values = fields.numbers("distortion", 0, -1e6, 1e6);
    const toml::array& list = *fields.node("distortion").as_array();
    const std::size_t count = values.size();
    if (count != 0 && (count < 4 || count > (is_fisheye ? 4 : 14))) {
        fields.fail("distortion", fmt::format("must have {} values, not {}{}", is_fisheye ? "4" : "4 to 14", count,
                                              decimal_comma_hint(list)));
    }
    if (const auto halves = split_fraction_in(list)) {
        fields.fail("distortion", fmt::format("has {0},{1}, which looks like a decimal comma; write each value with a "
                                              "point, such as 0.5, and as {0:.1f}, {2} if these are two",
                                              halves->first, halves->second, toml_text::real(halves->second)));
    }
    return values;
}

Calibration read_calibration(const Fields& fields, const Format& format) {
    Calibration calibration;
    if (fields.has("lens")) {
        constexpr auto kinds = std::to_array<std::string_view>({"pinhole", "fisheye"});
        calibration.kind = static_cast<LensKind>(fields.choice("lens", kinds));
    }
    const bool is_fisheye = calibration.kind == LensKind::fisheye;
    if (fields.has("resolution")) {
        const std::vector<double> size = fields.numbers("resolution", 2, 1, max_picture_side, true);
        calibration.resolution = glm::ivec2(size[0], size[1]);
    }
    if (fields.has("intrinsics")) {
        const std::vector<double> values = fields.numbers("intrinsics", 4, -1e7, 1e7);
        if (values[0] < 1 || values[1] < 1)
            fields.fail("intrinsics", "must start with two focal lengths in pixels, each at least 1");
        calibration.intrinsics = {{values[0], values[1]}, {values[2], values[3]}};
    } else if (fields.has("fov")) {
        calibration.fov_deg = fields.number("fov", 0.01, is_fisheye ? 360 : 179);
    } else {
        calibration.fov_deg = format.fov_deg;
    }
    if (fields.has("skew")) calibration.skew = fields.number("skew", -1e5, 1e5);
    if (fields.has("distortion")) calibration.distortion = read_distortion(fields, is_fisheye);
    return calibration;
}

SceneCamera read_camera(const toml::table& table, const Scene& scene, const Format& format) {
    SceneCamera camera;
    const Fields unnamed(table, scene.title(), fmt::format("camera {}: ", scene.cameras.size() + 1));
    camera.name = unnamed.has("name") ? unnamed.text("name") : fmt::format("cam{}", scene.cameras.size() + 1);
    for (const SceneCamera& other : scene.cameras) {
        if (other.name == camera.name)
            unnamed.fail("name", fmt::format("\"{}\" is taken by an earlier camera", camera.name));
    }
    const Fields fields(table, scene.title(), fmt::format("camera \"{}\": ", camera.name));
    std::vector<std::string_view> camera_keys(basic_camera_keys.begin(), basic_camera_keys.end());
    for (const ScenePart& part : scene_parts())
        camera_keys.insert(camera_keys.end(), part.camera_keys.begin(), part.camera_keys.end());
    fields.allow_only(camera_keys);
    for (const std::string_view key : camera_keys) {
        for (const std::string_view rival : rival_keys(key)) {
            if (fields.has(key) && fields.has(rival))
                fields.fail(rival, fmt::format("and {} are alternatives; keep one", key));
        }
    }
    camera.line = fields.line("source");
    if (fields.has("source")) camera.source = read_paths(fields, "source");
    if (fields.has("frame_rate")) camera.frame_rate = fields.number("frame_rate", 1e-3, 1e6);
    if (fields.has("time_offset")) camera.time_offset_s = fields.number("time_offset", -1e7, 1e7);
    if (fields.has("mask")) {
        camera.mask = fields.text("mask");
        camera.mask_line = fields.line("mask");
        if (camera.mask.find('\0') != std::string::npos) fields.fail("mask", "must be a path");
    }
    camera.pose = read_pose(fields, scene.site);
    camera.has_position = has_any(fields, {"position", "location", "pose", "poses"});
    camera.has_aim = has_any(fields, {"rotation", "heading", "tilt", "look_at", "pose", "poses"});
    camera.by_location = fields.has("location");
    camera.calibration = read_calibration(fields, format);
    for (const ScenePart& part : scene_parts()) {
        if (part.read_camera != nullptr) part.read_camera(fields, scene, camera);
    }
    return camera;
}

void read_setting(const Fields& fields, const Setting& setting, Settings& settings) {
    using Kind = Setting::Kind;
    const bool whole = setting.is_whole();
    if (setting.kind == Kind::choice) {
        const std::vector<std::string_view> choices(setting.choices.begin(), setting.choices.end());
        setting.set(settings, 0, static_cast<double>(fields.choice(setting.key, choices)));
    } else if (setting.count > 1 && setting.may_be_automatic() && fields.node(setting.key).is_string()) {
        if (fields.text(setting.key) != "auto") fields.fail(setting.key, "must be \"auto\", or a list without quotes");
        setting.set(settings, 0, automatic);
    } else if (setting.count == 1) {
        setting.set(settings, 0, read_number(fields, setting));
    } else {
        const auto count = static_cast<std::size_t>(setting.count);
        int index = 0;
        for (const double value : fields.numbers(setting.key, count, setting.min, setting.max, whole)) {
            setting.set(settings, index++, value);
        }
    }
}

void read_table(const Fields& root, std::string_view name, Scene& scene) {
    const Fields fields = root.table(name);
    std::vector<std::string_view> keys;
    for (const Setting& setting : all_settings()) {
        if (setting.table == name) keys.emplace_back(setting.key);
    }
    if (name == "volume") keys.emplace_back("source");  // world.cpp reads it
    fields.allow_only(keys);
    for (const Setting& setting : all_settings()) {
        if (setting.table == name && fields.has(setting.key)) read_setting(fields, setting, *scene.settings);
    }
    if (name == "volume") scene.volume_line = fields.line("size");
}

/// Fills in what the file leaves open, so that the volume covers the space that the cameras share.
void complete_grid(const toml::table& document, Scene& scene) {
    const auto is_given = [&](std::string_view key) { return static_cast<bool>(document["volume"][key]); };
    scene.volume_is_open = {!is_given("center"), !is_given("size"), !is_given("voxel")};
    if (!is_given("outside")) scene.settings->targets.keeps_to_volume = is_given("center") || is_given("size");
    fit_volume_to_cameras(scene);
}

}  // namespace

Scene parse_scene(std::string text, const Path& file, std::span<const std::string> overrides, IfEmpty if_empty) {
    Scene scene;
    scene.file = file;
    scene.text = clean_text(std::move(text), scene.title());
    toml::table document = parse_document(scene.text, scene.title());
    const Fields root(document, scene.title(), "");
    const Format format = read_format(root);
    const PoseReader pose_of = [&](const toml::table& camera) {
        const Fields fields(camera, scene.title(), "");
        const std::optional<GeoSite> site = read_site(root);
        const Pose pose = read_pose(fields, site);
        return Pose{pose.position, pose.camera_from_world * world_from_local(fields, site)};
    };
    for (const std::string& assignment : overrides) {
        with_context("--set " + shown_address(assignment), [&] { apply_override(document, assignment, pose_of); });
    }

    std::vector<std::string_view> tables;
    for (const Setting& setting : all_settings()) {
        if (tables.empty() || tables.back() != setting.table) tables.emplace_back(setting.table);
    }
    std::vector<std::string_view> keys = tables;
    keys.insert(keys.end(), {"camera", "format"});
    for (const ScenePart& part : scene_parts()) keys.insert(keys.end(), part.tables.begin(), part.tables.end());
    root.allow_only(keys);
    if (root.has("view") && root.node("view").is_array())
        root.fail("view",
                  "must be a table: write [view] for how the volume is drawn, or [[named_view]] for a viewpoint");
    for (const std::string_view name : tables) {
        if (root.has(name)) read_table(root, name, scene);
    }

    for (const ScenePart& part : scene_parts()) {
        if (part.read != nullptr) part.read(root, scene);
    }
    for (const toml::table* camera : root.tables("camera", max_cameras))
        scene.cameras.push_back(read_camera(*camera, scene, format));
    if (scene.is_empty() && if_empty == IfEmpty::refuse)
        throw Error("{}: the scene has no camera; add a [[camera]] table for each, or a [[cloud]]", scene.title());
    complete_grid(document, scene);
    return scene;
}

}  // namespace vs
