// Saving edits the text that was read, so that the user's comments and layout survive.
#include <algorithm>
#include <map>

#include <fmt/ranges.h>

#include "core/base/error.hpp"
#include "scene/file/editor.hpp"
#include "scene/file/format.hpp"
#include "scene/file/part.hpp"
#include "scene/file/site.hpp"
#include "scene/settings_table.hpp"

namespace vs {
namespace {

using namespace toml_text;
using Values = decltype(Group::values);

std::string setting_value(const Setting& setting, const Settings& settings) {
    std::vector<std::string> words;
    for (int index = 0; index < setting.count; ++index) {
        const double value = setting.get(settings, index);
        if (setting.kind == Setting::Kind::choice) return in_quotes(setting.choices[static_cast<std::size_t>(value)]);
        if (setting.may_be_automatic() && value == automatic) return in_quotes("auto");
        words.push_back(setting.is_whole() ? fmt::format("{:.0f}", value) : real(value));
    }
    return setting.count == 1 ? words[0] : fmt::format("[{}]", fmt::join(words, ", "));
}

Group setting_group(const Setting& setting, const Settings& settings) {
    return {setting.table, std::nullopt, {{setting.key, setting_value(setting, settings)}}};
}

std::vector<Group> setting_groups(const Settings& settings, const Setting& left_out) {
    std::vector<Group> groups;
    for (const Setting& setting : all_settings()) {
        if (&setting != &left_out) groups.push_back(setting_group(setting, settings));
    }
    return groups;
}

Values position_values(const Scene& scene, const SceneCamera& camera) {
    const glm::dvec3 at = camera.pose.position;
    if (!camera.has_position) return {{"position", ""}, {"location", ""}};
    if (camera.by_location && scene.site)
        return {{"position", ""}, {"location", geodetic_text(scene.site->to_geodetic(at))}};
    return {{"position", reals({at.x, at.y, at.z})}, {"location", ""}};
}

Values aim_values(const Scene& scene, const SceneCamera& camera, PoseForm form) {
    if (!camera.has_aim) return {{"heading", ""}, {"tilt", ""}, {"roll", ""}, {"rotation", ""}, {"look_at", ""}};
    if (form == PoseForm::matrix) {
        return {{"heading", ""},
                {"tilt", ""},
                {"roll", ""},
                {"rotation", rotation(camera.pose.camera_from_world)},
                {"look_at", ""}};
    }
    const Aim aim = scene.aim_of(camera);
    return {{"heading", real(aim.heading > 360 - 1e-8 ? 0 : aim.heading, 8)},
            {"tilt", real(aim.tilt, 8)},
            {"roll", real(aim.roll < 1e-8 - 180 ? 180 : aim.roll, 8)},
            {"rotation", ""},
            {"look_at", ""}};
}

void add_camera(std::vector<Group>& groups, const Scene& scene, std::size_t index, PoseForm form) {
    const SceneCamera& camera = scene.cameras[index];
    const bool is_matrix = form == PoseForm::matrix;
    const auto add = [&](Values values, bool is_explicit = false) {
        groups.push_back({"camera", index, std::move(values), is_explicit});
    };
    add({{"name", in_quotes(camera.name)}});
    add({{"source", paths(camera.source)}});
    add({{"frame_rate", camera.frame_rate ? real(*camera.frame_rate) : ""}});
    add({{"time_offset", camera.time_offset_s != 0 || is_matrix ? real(camera.time_offset_s) : ""}}, is_matrix);
    add(position_values(scene, camera), is_matrix);
    add(aim_values(scene, camera, form), is_matrix);

    const Calibration& lens = camera.calibration;
    const Intrinsics k = lens.intrinsics.value_or(Intrinsics{});
    add({{"resolution", lens.resolution ? fmt::format("[{}, {}]", lens.resolution->x, lens.resolution->y) : ""}});
    add({{"intrinsics", lens.intrinsics ? reals({k.focal.x, k.focal.y, k.centre.x, k.centre.y}) : ""},
         {"fov", lens.intrinsics || !lens.fov_deg ? "" : real(*lens.fov_deg)}});
    add({{"skew", lens.skew != 0 ? real(lens.skew) : ""}});
    add({{"lens", lens.kind == LensKind::fisheye ? in_quotes("fisheye") : ""},
         {"distortion", lens.distortion.empty() ? "" : reals(lens.distortion)}});
    add({{"mask", camera.mask.empty() ? "" : in_quotes(camera.mask)}});
}

/// All but the settings.
std::vector<Group> groups_of(const Scene& scene, PoseForm form) {
    std::vector<Group> groups;
    for (std::size_t index = 0; index < scene.cameras.size(); ++index) add_camera(groups, scene, index, form);
    for (const ScenePart& part : scene_parts()) {
        if (part.write != nullptr) part.write(scene, groups);
    }
    return groups;
}

/// Writes what differs from `written`, which is what the editor's text says.
void write_changes(Editor& editor, const std::vector<Group>& wanted, const std::vector<Group>& written) {
    const auto old_of = [&](const Group& group) {
        const auto found = std::ranges::find_if(written, [&](const Group& old) {
            return old.table == group.table && old.index == group.index && old.values[0].first == group.values[0].first;
        });
        return found == written.end() ? nullptr : &*found;
    };
    const auto differs = [&](const Group& group) {
        const auto is_missing = [&](const auto& one) { return !one.second.empty() && !editor.has(group, one.first); };
        return old_of(group) == nullptr || old_of(group)->values != group.values ||
               (group.is_explicit && std::ranges::any_of(group.values, is_missing));
    };
    for (auto group = wanted.begin(); group != wanted.end(); ++group) {
        // `pose` stands for two groups, the position and the aim after it, and gives way to both.
        if (group->table == "camera" && group->values[0].first == "position" && editor.has(*group, "pose") &&
            (differs(group[0]) || differs(group[1]))) {
            editor.set(*group, "pose", "");
            for (const Group& half : {group[0], group[1]}) {
                for (const auto& [key, value] : half.values) editor.set(half, key, value);
            }
        }
        if (!differs(*group)) continue;
        const Group* old = old_of(*group);
        const auto gives_way = [&](const auto& one) { return one.second.empty() && editor.has(*group, one.first); };
        const bool all_keys = old == nullptr || group->is_explicit || std::ranges::any_of(group->values, gives_way);
        for (std::size_t at = 0; at < group->values.size(); ++at) {
            const auto& [key, value] = group->values[at];
            if (all_keys || value != old->values[at].second) editor.set(*group, key, value);
        }
    }
}

/// For each camera, the one in `old` that it is a later state of.
std::vector<std::optional<std::size_t>> match_cameras(const Scene& scene, const Scene& old) {
    std::multimap<int, std::pair<std::size_t, std::size_t>, std::greater<>> pairs;
    for (std::size_t now = 0; now < scene.cameras.size(); ++now) {
        for (std::size_t was = 0; was < old.cameras.size(); ++was) {
            const SceneCamera& a = scene.cameras[now];
            const SceneCamera& b = old.cameras[was];
            const int likeness = (a.name == b.name ? 4 : 0) + (a.line == b.line ? 3 : 0) +
                                 (!a.source.empty() && a.source == b.source ? 2 : 0) +
                                 (a.pose.position == b.pose.position ? 2 : 0);
            if (likeness > 0) pairs.insert({likeness, {now, was}});
        }
    }
    std::vector<std::optional<std::size_t>> order(scene.cameras.size());
    for (const auto& [likeness, pair] : pairs) {
        if (!order[pair.first] && std::ranges::count(order, std::optional(pair.second)) == 0)
            order[pair.first] = pair.second;
    }
    return order;
}

/// Cuts each list of tables but the cameras to the length that is wanted.
void shorten_lists(Editor& editor, const std::vector<Group>& wanted) {
    for (const ScenePart& part : scene_parts()) {
        for (const std::string_view name : part.tables) {
            std::vector<std::optional<std::size_t>> kept;
            for (const Group& group : wanted) {
                if (group.table == name && group.index == kept.size() && kept.size() < editor.count(name))
                    kept.emplace_back(kept.size());
            }
            editor.arrange(name, kept);
        }
    }
}

std::string edited_text(const std::string& text, const Scene& scene, PoseForm form) {
    Editor editor(text);
    const auto reread = [&] { return parse_scene(editor.text(), scene.file, {}, IfEmpty::allow); };
    // Before the migration moves the lines by which the cameras are matched.
    const Scene old = reread();
    migrate(editor);
    const std::vector<std::optional<std::size_t>> order = match_cameras(scene, old);
    std::vector<Group> written;
    for (Group& group : groups_of(old, form)) {
        if (group.table == "camera") {
            const auto now = static_cast<std::size_t>(std::ranges::find(order, group.index) - order.begin());
            // A default name goes with the place in the list.
            if (now == order.size() || (now != group.index && group.values[0].first == "name")) continue;
            group.index = now;
        }
        written.push_back(std::move(group));
    }
    const std::vector<Group> wanted = groups_of(scene, form);
    editor.arrange("camera", order);
    shorten_lists(editor, wanted);
    write_changes(editor, wanted, written);
    // One value may change what another means, as a position does look_at, and the cameras do the volume's defaults.
    write_changes(editor, wanted, groups_of(reread(), form));
    const Setting& outside = setting_named("volume.outside");
    write_changes(editor, setting_groups(*scene.settings, outside), setting_groups(*reread().settings, outside));
    // Last, as a fitted box that has just been written would pass for the user's own, and so for a limit.
    write_changes(editor, {setting_group(outside, *scene.settings)}, {setting_group(outside, *reread().settings)});
    return editor.text();
}

std::string text_of(const Scene& scene, PoseForm form) {
    const std::string start = fmt::format("format = {}\n", newest_format);
    try {
        return edited_text(scene.text.empty() ? start : scene.text, scene, form);
    } catch (const Error&) {
        // Inline and dotted tables cannot be cut or moved by lines, so the file starts afresh below its comments.
        std::string comments;
        for (const std::string& comment : comments_in(scene.text)) comments += comment + "\n";
        return edited_text(comments + start, scene, form);
    }
}

/// `written`, for a scene file in `folder`.
std::string rebased(const Scene& scene, const std::string& written, const Path& folder) {
    std::error_code error;
    if (written.empty() || written.starts_with(demo_source_prefix) || written.find("://") != std::string::npos ||
        Path(written).is_absolute() || equivalent(scene.resolve("."), folder, error)) {
        return written;
    }
    const Path path = absolute(scene.resolve(written));
    return (proximate(path.parent_path(), folder, error) / path.filename()).lexically_normal().string();
}

}  // namespace

Scene moved_scene(const Scene& scene, const Path& file) {
    Scene moved = scene;
    if (file == scene.file) return moved;
    const auto rebase = [&](std::string& path) { path = rebased(scene, path, absolute(file).parent_path()); };
    for (SceneCamera& camera : moved.cameras) {
        std::ranges::for_each(camera.source, rebase);
        rebase(camera.mask);
    }
    for (const ScenePart& part : scene_parts()) {
        if (part.for_each_path != nullptr) part.for_each_path(moved, rebase);
    }
    moved.file = file;
    return moved;
}

Scene with_text(Scene scene, PoseForm form) {
    for (SceneCamera& camera : scene.cameras)
        camera.by_location = camera.by_location && scene.site && form != PoseForm::matrix;
    const Scene reread = parse_scene(text_of(scene, form), scene.file, {}, IfEmpty::allow);
    scene.text = reread.text;
    scene.volume_line = reread.volume_line;
    for (std::size_t index = 0; index < scene.cameras.size(); ++index) {
        scene.cameras[index].line = reread.cameras[index].line;
        scene.cameras[index].mask_line = reread.cameras[index].mask_line;
    }
    return scene;
}

}  // namespace vs
