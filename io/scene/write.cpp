// Saving edits the text that was read, so that the user's comments and layout survive.
#include <algorithm>
#include <list>

#include <fmt/format.h>

#include "core/error.hpp"
#include "io/demo/demo.hpp"
#include "io/exports.hpp"
#include "io/mask.hpp"
#include "io/scene.hpp"
#include "io/scene/document.hpp"

namespace vs {
namespace {

/// Keys that are written together or not at all. An empty value is a key to leave out.
struct Group {
    std::string table;
    std::optional<std::size_t> camera;
    std::vector<std::pair<std::string, std::string>> values;
    bool operator==(const Group&) const = default;
};

std::string real(double value) {
    const std::string text = fmt::format("{:.13g}", value + 0.0);
    return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string angle(double degrees) {
    return real(std::round(degrees * 1e8) / 1e8);
}

/// Without short escapes such as \t, which in a path would read as a separator.
std::string in_quotes(const std::string& text) {
    std::string quoted = "\"";
    for (const char letter : text) {
        const auto code = static_cast<unsigned char>(letter);
        if (letter == '"' || letter == '\\') quoted += '\\';
        quoted += code < 0x20 || code == 0x7F ? fmt::format("\\u{:04X}", code) : std::string{letter};
    }
    return quoted + '"';
}

template <class Value>
std::string list(const std::vector<Value>& values, std::string (*write)(Value)) {
    std::vector<std::string> words(values.size());
    std::transform(values.begin(), values.end(), words.begin(), write);
    return fmt::format("[{}]", fmt::join(words, ", "));
}

std::string setting_value(const Setting& setting, const Settings& settings) {
    std::vector<std::string> words;
    for (int index = 0; index < setting.count; ++index) {
        const double value = setting.get(settings, index);
        if (setting.kind == Setting::Kind::choice) return in_quotes(setting.choices[static_cast<std::size_t>(value)]);
        if (setting.kind == Setting::Kind::number_or_auto && value == automatic) return in_quotes("auto");
        words.push_back(setting.kind == Setting::Kind::integer ? fmt::format("{:.0f}", value) : real(value));
    }
    return setting.count == 1 ? words[0] : fmt::format("[{}]", fmt::join(words, ", "));
}

void add_camera(std::vector<Group>& groups, const SceneCamera& camera, std::size_t index) {
    const auto add = [&](decltype(Group::values) values) { groups.push_back({"camera", index, std::move(values)}); };
    const auto path = [](std::string text) { return in_quotes(text); };  // NOLINT(performance-unnecessary-value-param)
    add({{"name", in_quotes(camera.name)}});
    const std::size_t paths = camera.source.size();
    add({{"source",
          paths == 0 ? "" : (paths == 1 ? in_quotes(camera.source[0]) : list<std::string>(camera.source, path))}});
    add({{"frame_rate", camera.frame_rate ? real(*camera.frame_rate) : ""}});
    add({{"time_offset", camera.time_offset_s != 0 ? real(camera.time_offset_s) : ""}});

    const glm::dvec3 at = camera.pose.position;
    const Aim aim = aim_of(camera.pose.camera_from_world);
    add({{"position", list({at.x, at.y, at.z}, real)},
         {"heading", angle(aim.heading > 360 - 1e-8 ? 0 : aim.heading)},
         {"tilt", angle(aim.tilt)},
         {"roll", angle(aim.roll < 1e-8 - 180 ? 180 : aim.roll)},
         {"rotation", ""},
         {"look_at", ""},
         {"pose", ""}});

    const Calibration& lens = camera.calibration;
    const Intrinsics k = lens.intrinsics.value_or(Intrinsics{});
    add({{"resolution", lens.resolution ? fmt::format("[{}, {}]", lens.resolution->x, lens.resolution->y) : ""}});
    add({{"intrinsics", lens.intrinsics ? list({k.focal.x, k.focal.y, k.centre.x, k.centre.y}, real) : ""},
         {"fov", lens.intrinsics ? "" : real(lens.fov_deg)}});
    add({{"skew", lens.skew != 0 ? real(lens.skew) : ""}});
    add({{"lens", lens.kind == LensKind::fisheye ? in_quotes("fisheye") : ""},
         {"distortion", lens.distortion.empty() ? "" : list(lens.distortion, real)}});
    add({{"mask", camera.mask.empty() ? "" : in_quotes(camera.mask)}});
}

/// The cameras come first, as the volume's defaults depend on them.
std::vector<Group> groups_of(const Scene& scene) {
    std::vector<Group> groups;
    for (std::size_t index = 0; index < scene.cameras.size(); ++index) add_camera(groups, scene.cameras[index], index);
    for (const Setting& setting : all_settings()) {
        groups.push_back({setting.table, std::nullopt, {{setting.key, setting_value(setting, scene.settings)}}});
    }
    return groups;
}

std::string fresh_text(const std::vector<Group>& groups) {
    std::string settings = "format = 1\n";
    std::string cameras;
    const Group* last = nullptr;
    for (const Group& group : groups) {
        std::string& text = group.camera ? cameras : settings;
        if (last == nullptr || last->table != group.table || last->camera != group.camera) {
            text += group.camera ? "\n[[camera]]\n" : fmt::format("\n[{}]\n", group.table);
        }
        for (const auto& [key, value] : group.values) text += value.empty() ? "" : fmt::format("{} = {}\n", key, value);
        last = &group;
    }
    return settings + cameras;
}

/// Lines and columns count from 1, and columns count code points.
std::size_t offset_of(const std::string& text, toml::source_position place) {
    std::size_t at = 0;
    for (unsigned line = 1; line < place.line; ++line) at = std::min(text.find('\n', at), text.size() - 1) + 1;
    for (unsigned column = 1; column < place.column && at < text.size(); ++column) {
        while (++at < text.size() && (static_cast<unsigned char>(text[at]) & 0xC0U) == 0x80U) {
        }
    }
    return at;
}

void set_key(std::string& text, const Group& group, const std::string& key, const std::string& value) {
    const std::string newline = text.find("\r\n") == std::string::npos ? "\n" : "\r\n";
    if (!text.ends_with('\n')) text += newline;
    const toml::table document = parse_document(text, "");
    const toml::table* table = (group.camera ? document["camera"][*group.camera] : document[group.table]).as_table();
    const std::string line = fmt::format("{} = {}{}", key, value, newline);
    if (table == nullptr) {
        text += fmt::format("{0}[{1}]{0}{2}", newline, group.table, line);
    } else if (const toml::node* old = table->get(key)) {
        toml::source_region region = old->source();
        if (value.empty()) region = {{region.begin.line, 1}, {region.end.line + 1, 1}};
        const std::size_t begin = offset_of(text, region.begin);
        text.replace(begin, offset_of(text, region.end) - begin, value);
    } else if (!value.empty()) {
        unsigned last = table->source().begin.line;
        for (const auto& entry : *table) last = std::max(last, entry.second.source().end.line);
        text.insert(offset_of(text, {last + 1, 1}), line);
    }
}

/// What `text` says; nothing if it does not open.
std::vector<Group> groups_in(const std::string& text) {
    try {
        return groups_of(parse_scene(text, {}));
    } catch (const Error&) {
        return {};
    }
}

/// Nothing if the text has a shape that editing by lines breaks, such as inline tables.
std::optional<std::string> edited_text(std::string text, const std::vector<Group>& wanted) {
    std::vector<Group> written = groups_in(text);
    for (std::size_t index = 0; index < wanted.size() && written.size() == wanted.size(); ++index) {
        const Group& group = wanted[index];
        const Group old = written[index];
        const std::string before = text;
        // First just the keys that differ: a camera that is only moved keeps its rotation as it was written.
        for (const bool all_keys : {false, true}) {
            if (written.size() == wanted.size() && written[index] == group) break;
            text = before;
            try {
                for (std::size_t at = 0; at < group.values.size(); ++at) {
                    const auto& [key, value] = group.values[at];
                    if (all_keys || value != old.values[at].second) set_key(text, group, key, value);
                }
            } catch (const Error&) {
                return std::nullopt;
            }
            written = groups_in(text);
        }
    }
    return written == wanted ? std::optional(text) : std::nullopt;
}

/// `written`, for a scene file in `folder`.
std::string rebased(const Scene& scene, const std::string& written, const Path& folder) {
    std::error_code error;
    if (written.starts_with(demo::source_prefix) || written.find("://") != std::string::npos ||
        Path(written).is_absolute() || equivalent(scene.resolve("."), folder, error)) {
        return written;
    }
    const Path path = absolute(scene.resolve(written));
    return (proximate(path.parent_path(), folder, error) / path.filename()).lexically_normal().string();
}

}  // namespace

Scene save_scene(const Scene& scene, const Path& file) {
    OutputFile output(file);
    Scene moved = scene;
    for (SceneCamera& camera : moved.cameras) {
        for (std::string& path : camera.source) path = rebased(scene, path, absolute(file).parent_path());
        if (!camera.mask.empty()) camera.mask = rebased(scene, camera.mask, absolute(file).parent_path());
    }
    moved.file = file;
    std::list<OutputFile> masks;
    for (SceneCamera& camera : moved.cameras) {
        if (!std::exchange(camera.mask_is_painted, false)) continue;
        camera.mask = camera.mask_picture ? name_for_mask(moved, camera) : "";
        if (camera.mask_picture) write_png(masks.emplace_back(file.parent_path() / camera.mask), *camera.mask_picture);
    }
    const std::vector<Group> groups = groups_of(moved);
    const std::string text = edited_text(scene.text, groups).value_or(fresh_text(groups));
    const Scene reread = with_context("not saved, as it would not open again", [&] { return parse_scene(text, file); });
    output.write(text);
    // The masks first, so that the scene never names a file that is not there.
    for (OutputFile& mask : masks) mask.commit();
    output.commit();
    moved.text = text;
    moved.volume_line = reread.volume_line;
    for (std::size_t index = 0; index < moved.cameras.size(); ++index) {
        moved.cameras[index].line = reread.cameras[index].line;
        moved.cameras[index].mask_line = reread.cameras[index].mask_line;
    }
    return moved;
}

}  // namespace vs
