// [[named_view]].
#include <algorithm>

#include <fmt/ranges.h>

#include "scene/file/part.hpp"
#include "scene/file/values.hpp"
#include "scene/saved_view.hpp"

namespace vs {
namespace {

using namespace toml_text;

constexpr const char* table_name = "named_view";

std::vector<LayerSwitch> hideable_layers() {
    std::vector<LayerSwitch> layers(all_layers.begin(), all_layers.end());
    layers.insert(layers.end(),
                  {{"points", "", &Layers::points}, {"terrain", "", &Layers::terrain}, {"drape", "", &Layers::drape}});
    return layers;
}

void read_switch(const Fields& fields, std::string_view key, bool& value) {
    if (!fields.has(key)) return;
    if (!fields.node(key).is_boolean()) fields.fail(key, "must be true or false");
    value = fields.node(key).value_or(false);
}

template <class Choice, std::size_t count>
void read_choice(const Fields& fields, std::string_view key, const std::array<const char*, count>& names,
                 Choice& value) {
    const std::vector<std::string_view> choices(names.begin(), names.end());
    if (fields.has(key)) value = static_cast<Choice>(fields.choice(key, choices));
}

/// `keys` mean nothing unless `applies`.
void refuse_unless(bool applies, const Fields& fields, std::initializer_list<const char*> keys, const char* cause) {
    for (const char* key : keys) {
        if (!applies && fields.has(key)) fields.fail(key, cause);
    }
}

void read_viewpoint(const Fields& fields, SavedView& view) {
    refuse_unless(fields.has("through"), fields, {"magnification", "center"}, "needs a camera in through");
    refuse_unless(!fields.has("through"), fields, {"heading", "tilt", "target", "distance", "orthographic"},
                  "is for an orbit, but through names a camera; keep one of the two");
    refuse_unless(fields.has("target"), fields, {"distance"}, "needs a target");
    if (fields.has("through")) view.through = fields.text("through");
    if (fields.has("magnification")) view.magnification = fields.number("magnification", 1, 64);
    if (fields.has("center")) {
        const std::vector<double> shares = fields.numbers("center", 2, 0, 1);
        view.middle = {shares[0], shares[1]};
    }
    if (fields.has("heading")) view.heading_deg = fields.number("heading", -360, 360);
    if (fields.has("tilt")) view.tilt_deg = fields.number("tilt", -90, 90);
    if (fields.has("target")) {
        view.target = read_point(fields, "target");
        view.distance_m = fields.number("distance", 1e-5, 1e10);
    }
    read_switch(fields, "orthographic", view.is_orthographic);
}

void read_layers(const Fields& fields, Layers& layers) {
    if (!fields.has("hide")) return;
    const std::vector<LayerSwitch> known = hideable_layers();
    std::vector<std::string_view> keys;
    keys.reserve(known.size());
    for (const LayerSwitch& layer : known) keys.emplace_back(layer.key);
    const toml::array* list = fields.node("hide").as_array();
    if (list == nullptr || !(list->empty() || list->is_homogeneous<std::string>()))
        fields.fail("hide", R"(must be a list of layers, such as ["ground", "labels"])");
    for (const toml::node& entry : *fields.node("hide").as_array()) {
        const std::string word = entry.value_or(std::string());
        const auto found = static_cast<std::size_t>(std::ranges::find(keys, word) - keys.begin());
        if (found == keys.size())
            fields.fail("hide", fmt::format("cannot hold \"{:.40}\"{}", word, suggest(word, keys)));
        layers.*known[found].shown = false;
    }
}

void read_layout(const Fields& fields, SavedView& view) {
    WindowLayout& layout = view.layout;
    read_choice(fields, "middle", middle_names, layout.middle);
    read_choice(fields, "signal", signal_names, layout.signal);
    if (fields.has("picture")) layout.camera = fields.text("picture");
    if (fields.has("share")) layout.share = fields.number("share", WindowLayout::least_share, WindowLayout::most_share);
    for (const LayoutSwitch& one : layout_switches) read_switch(fields, one.key, layout.*one.is_on);
    std::size_t tab = tab_names.size();
    read_choice(fields, "tab", tab_names, tab);
    if (tab < tab_names.size()) view.tab = tab_names[tab];
}

SavedView read_view(const toml::table& table, const Scene& scene) {
    SavedView view;
    const Fields unnamed(table, scene.title(), fmt::format("named view {}: ", scene.views.size() + 1));
    view.name = unnamed.text("name");
    if (std::ranges::count(scene.views, view.name, &SavedView::name) > 0)
        unnamed.fail("name", fmt::format("\"{:.40}\" is taken by an earlier view", view.name));
    const Fields fields(table, scene.title(), fmt::format("view \"{:.40}\": ", view.name));
    std::vector<std::string_view> keys{"name",   "through", "magnification", "center", "heading",
                                       "tilt",   "target",  "distance",      "hide",   "orthographic",
                                       "middle", "picture", "share",         "signal", "tab"};
    for (const LayoutSwitch& one : layout_switches) keys.emplace_back(one.key);
    fields.allow_only(keys);
    read_viewpoint(fields, view);
    read_layers(fields, view.layers);
    read_layout(fields, view);
    return view;
}

void read(const Fields& root, Scene& scene) {
    for (const toml::table* view : root.tables(table_name, max_saved_views))
        scene.views.push_back(read_view(*view, scene));
}

/// An empty text for what is as the default.
decltype(Group::values) values_of(const SavedView& view) {
    const SavedView usual;
    const WindowLayout& layout = view.layout;
    const auto text = [](const std::string& words) { return words.empty() ? "" : in_quotes(words); };
    const auto angle = [](std::optional<double> degrees) { return degrees ? real(*degrees) : ""; };
    const auto choice = [](auto value, const auto& names) {
        const auto index = static_cast<std::size_t>(value);
        return index == 0 ? "" : in_quotes(names[index]);
    };
    std::vector<std::string> hidden;
    for (const LayerSwitch& layer : hideable_layers()) {
        if (!(view.layers.*layer.shown)) hidden.push_back(in_quotes(layer.key));
    }
    decltype(Group::values) values{
        {"name", in_quotes(view.name)},
        {"through", text(view.through)},
        {"magnification", unless(view.magnification, 1)},
        {"center", view.middle == usual.middle ? "" : reals({view.middle.x, view.middle.y})},
        {"heading", angle(view.heading_deg)},
        {"tilt", angle(view.tilt_deg)},
        {"target", view.target ? reals({view.target->x, view.target->y, view.target->z}) : ""},
        {"distance", view.target ? real(view.distance_m) : ""},
        {"orthographic", view.is_orthographic ? "true" : ""},
        {"hide", hidden.empty() ? "" : fmt::format("[{}]", fmt::join(hidden, ", "))},
        {"middle", choice(layout.middle, middle_names)},
        {"picture", text(layout.camera)},
        {"share", unless(layout.share, usual.layout.share)},
        {"signal", choice(layout.signal, signal_names)},
        {"tab", text(view.tab)}};
    for (const LayoutSwitch& one : layout_switches)
        values.emplace_back(one.key,
                            layout.*one.is_on == usual.layout.*one.is_on ? "" : fmt::to_string(layout.*one.is_on));
    return values;
}

void write(const Scene& scene, std::vector<Group>& groups) {
    for (std::size_t index = 0; index < scene.views.size(); ++index)
        groups.push_back({table_name, index, values_of(scene.views[index])});
}

}  // namespace

ScenePart views_part() {
    return {.tables = {table_name}, .read = read, .write = write};
}

}  // namespace vs
