#include "app/window/preferences.hpp"

#include <algorithm>
#include <cstdlib>

#include <nlohmann/json.hpp>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "scene/saved_view.hpp"

namespace vs {
namespace {

using Json = nlohmann::json;

constexpr int format = 1;
constexpr std::size_t most_bytes = 1 << 17;
constexpr int deepest = 8;
/// As they are stored, which never changes.
constexpr std::array quantity_names{"cameras", "error", "pixels"};
constexpr std::array time_names{"auto", "elapsed", "utc", "local"};
constexpr std::array lanes_names{"auto", "open", "closed"};

/// Gives each value to `field` with its key, so that reading and writing agree.
template <class Values, class Field>
void for_each_field(Values& values, Field&& field) {
    constexpr Limits side{0, 16384};
    field("width", values.window_size.x, side);
    field("height", values.window_size.y, side);
    field("maximised", values.maximised);
    field("full_screen", values.full_screen);
    field("zoom", values.zoom, Preferences::zoom_limits);
    field("left_panel", values.left, Preferences::left_limits);
    field("right_panel", values.right, Preferences::right_limits);
    field("layout_middle", values.layout.middle, std::span<const char* const>(middle_names));
    field("layout_camera", values.layout.camera);
    field("layout_share", values.layout.share, Limits{WindowLayout::least_share, WindowLayout::most_share});
    field("layout_signal", values.layout.signal, std::span<const char* const>(signal_names));
    for (const LayoutSwitch& one : layout_switches) field(std::string("layout_") + one.key, values.layout.*one.is_on);
    field("tab", values.tab, std::span<const char* const>(tab_names));
    field("closed_sections", values.closed_sections);
    for (const LayerSwitch& layer : all_layers) field(std::string("show_") + layer.key, values.layers.*layer.shown);
    field("brush", values.brush, Preferences::brush_limits);
    field("plan_quantity", values.plan_quantity, std::span<const char* const>(quantity_names));
    field("plan_dots", values.plan_dots);
    field("plan_target_size", values.target_m, Preferences::target_limits);
    field("plan_pixel_error", values.sigma_px, Preferences::sigma_limits);
    field("recent", values.recent);
    field("time", values.time_style, std::span<const char* const>(time_names));
    field("timeline", values.lanes, std::span<const char* const>(lanes_names));
    field("timeline_height", values.lanes_height, side);
}

void take(const Json& json, bool& value) {
    if (json.is_boolean()) value = json.get<bool>();
}

void take(const Json& json, std::string& value) {
    if (json.is_string()) value = json.get<std::string>();
}

template <class Number>
void take(const Json& json, Number& value, Limits limits) {
    if (json.is_number()) value = static_cast<Number>(std::clamp(json.get<double>(), limits.least, limits.most));
}

template <class Choice>
void take(const Json& json, Choice& value, std::span<const char* const> names) {
    for (std::size_t index = 0; index < names.size(); ++index) {
        if (json == names[index]) value = static_cast<Choice>(index);
    }
}

template <class Text>
void take(const Json& json, std::vector<Text>& values) {
    for (const Json& entry : json) {
        if (entry.is_string() && !entry.get_ref<const std::string&>().empty())
            values.emplace_back(entry.get<std::string>());
    }
}

template <class Value>
Json json_of(const Value& value, Limits /*limits*/ = {}) {
    return value;
}

template <class Choice>
Json json_of(Choice value, std::span<const char* const> names) {
    return names[static_cast<std::size_t>(value)];
}

/// Nothing for a newer format.
std::optional<Preferences> read(const Path& path) {
    Preferences values;
    Json json;
    try {
        const auto is_shallow = [](int depth, Json::parse_event_t /*event*/, Json& /*part*/) {
            return depth < deepest;
        };
        json = Json::parse(to_utf8(read_file(path, most_bytes)), is_shallow, false, true);
    } catch (const Error&) {
        return values;
    }
    if (!json.is_object()) return values;
    if (json["format"].is_number() && json["format"].get<double>() > format) return std::nullopt;
    for_each_field(values, [&](const std::string& key, auto& value, auto... rule) { take(json[key], value, rule...); });
    values.recent.resize(std::min(values.recent.size(), Preferences::most_recent));
    return values;
}

}  // namespace

void Preferences::note_recent(const Path& file) {
    std::error_code error;
    const Path whole = weakly_canonical(absolute(file, error), error);
    if (file.empty() || error) return;
    std::erase(recent, whole);
    recent.insert(recent.begin(), whole);
    recent.resize(std::min(recent.size(), most_recent));
}

void Preferences::step_zoom(int steps) {
    zoom = static_cast<float>(std::clamp((std::round(4.0 * zoom) + steps) / 4, zoom_limits.least, zoom_limits.most));
}

std::optional<Path> preferences_path() {
    for (const auto& [name, below] : {std::pair("XDG_CONFIG_HOME", ""), std::pair("HOME", ".config")}) {
        const char* folder = std::getenv(name);
        if (folder != nullptr && folder[0] == '/') return Path(folder) / below / "voxelscope" / "window.json";
    }
    return std::nullopt;
}

PreferenceFile::PreferenceFile(std::optional<Path> path) : path_(std::move(path)) {
    if (path_) stored_ = read(*path_).value_or(Preferences{});
}

void PreferenceFile::store(Preferences& preferences) {
    if (!path_ || preferences == stored_) return;
    const std::optional<Preferences> now = read(*path_);
    for (std::size_t index = now ? now->recent.size() : 0; index-- > 0;) {
        if (std::ranges::count(stored_.recent, now->recent[index]) == 0 &&
            std::ranges::count(preferences.recent, now->recent[index]) == 0)
            preferences.note_recent(now->recent[index]);
    }
    stored_ = preferences;
    if (!now) return;
    Json json{{"format", format}};
    for_each_field(
        stored_, [&](const std::string& key, const auto& value, auto... rule) { json[key] = json_of(value, rule...); });
    std::error_code ignored;
    const Path path = *std::exchange(path_, std::nullopt);  // put back only after success
    create_directories(path.parent_path(), ignored);
    write_file(path, json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
    path_ = path;
}

}  // namespace vs
