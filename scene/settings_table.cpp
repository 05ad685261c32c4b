#include "scene/settings_table.hpp"

#include <stdexcept>
#include <string>
#include <type_traits>

#include "core/settings.hpp"

namespace vs {
namespace {

using Kind = Setting::Kind;

struct Range {
    double min, max, slider_min, slider_max;
};

struct Words {
    const char *table, *key, *label, *unit, *help;
    Cost cost;
};

/// `Field` is a lambda that returns a reference to one number of a Settings.
template <class Field>
Setting describe(Words words, Kind kind, int count, Range range, Field /*field*/) {
    using Value = std::remove_cvref_t<std::invoke_result_t<Field, Settings&, int>>;
    return {words.table,
            words.key,
            words.label,
            words.unit,
            words.help,
            words.cost,
            kind,
            count,
            range.min,
            range.max,
            range.slider_min,
            range.slider_max,
            {},
            [](const Settings& settings, int index) { return static_cast<double>(Field{}(settings, index)); },
            [](Settings& settings, int index, double value) { Field{}(settings, index) = static_cast<Value>(value); }};
}

template <class Field>
Setting choice(Words words, std::vector<const char*> choices, Field field) {
    const auto last = static_cast<double>(choices.size() - 1);
    Setting setting = describe(words, Kind::choice, 1, {0, last, 0, last}, field);
    setting.choices = std::move(choices);
    return setting;
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a path of members
#define FIELD(path)                                           \
    [](auto& settings, [[maybe_unused]] int index) -> auto& { \
        return settings.path;                                 \
    }

/// It is automatic only as a whole, so the first number that it gets makes the others a ramp.
Setting describe_curve() {
    Setting setting = describe(
        {"view", "curve", "Opacity curve", "", "The opacity at five even steps from Low to High.", Cost::redraw},
        Kind::number_or_auto, opacity_knots, {0, 1, 0, 1}, FIELD(view.curve[static_cast<std::size_t>(index)]));
    setting.set = [](Settings& settings, int index, double value) {
        auto& curve = settings.view.curve;
        if (curve[0] == automatic) curve = {0, 0.25, 0.5, 0.75, 1};
        curve[static_cast<std::size_t>(index)] = value;
        if (value == automatic) curve.fill(automatic);
    };
    return setting;
}

std::vector<Setting> describe_all() {
    return {
        describe({"volume", "center", "Centre", "m", "The middle of the volume in the world.", Cost::relearn},
                 Kind::number, 3, {-1e8, 1e8, 0, 0}, FIELD(grid.center[index])),
        describe({"volume", "size", "Size", "voxels", "The number of voxels along x, y and z.", Cost::relearn},
                 Kind::integer, 3, {1, max_grid_side, 8, 512}, FIELD(grid.size[index])),
        describe({"volume", "voxel", "Voxel", "m", "The edge of one voxel.", Cost::relearn}, Kind::number, 1,
                 {1e-6, 1e6, 0.005, 20}, FIELD(grid.voxel)),
        choice({"volume", "outside", "Outside it", "",
                "Whether targets outside the volume are tracked too. Giving a centre or a size drops them.",
                Cost::relearn},
               {"tracked", "dropped"}, FIELD(targets.keeps_to_volume)),
        describe({"volume", "decay", "Decay", "s",
                  "The half-life of what was lit, which leaves trails. 0 shows only the present.", Cost::recompute},
                 Kind::number, 1, {0, 1e6, 0, 10}, FIELD(decay_s)),
        describe({"volume", "blur", "Blur", "voxels", "The sigma of a Gaussian blur of the volume.", Cost::relearn},
                 Kind::number, 1, {0, max_blur_sigma, 0, 3}, FIELD(blur)),
        choice({"motion", "model", "Model", "",
                "What a frame is compared with: a background learnt for each pixel, the frame before, or nothing.",
                Cost::relearn},
               {"background", "difference", "none"}, FIELD(motion.model)),
        describe(
            {"motion", "threshold", "Threshold", "levels",
             "The change above which a pixel counts, on a scale of 0 to 255 whatever the bit depth.", Cost::relearn},
            Kind::number_or_auto, 1, {0, 255, 0, 255}, FIELD(motion.threshold)),
        describe({"motion", "sigmas", "Noise margin", "sigma",
                  "The background model's automatic threshold, in multiples of each pixel's own noise.", Cost::relearn},
                 Kind::number, 1, {1, 20, 1, 20}, FIELD(motion.sigmas)),
        choice({"projection", "mode", "Mode", "",
                "consensus lights a voxel where cameras agree. rays adds each changed pixel along its whole ray. "
                "faint adds up evidence that is too weak for any one camera.",
                Cost::relearn},
               {"consensus", "rays", "faint"}, FIELD(projection.mode)),
        describe({"projection", "min_cameras", "Must agree", "cameras",
                  "How many cameras must see a target. Where fewer look, all of them must; one is never enough. "
                  "Automatically, two make a track, and three or a third of those that look light a voxel.",
                  Cost::relearn},
                 Kind::integer_or_auto, 1, {2, max_cameras, 2, 8}, FIELD(projection.min_cameras)),
        describe({"projection", "attenuation", "Attenuation", "/m",
                  "In rays mode, a ray weakens by 1 / (1 + attenuation * distance).", Cost::relearn},
                 Kind::number, 1, {0, 1e6, 0, 1}, FIELD(projection.attenuation)),
        describe({"projection", "false_alarms", "False tracks", "/h",
                  "How many tracks an hour noise and clutter alone may start.", Cost::relearn},
                 Kind::number, 1, {1e-9, 1e4, 1e-4, 100}, FIELD(projection.false_alarms)),
        describe({"targets", "max_size", "Largest size", "m", "Wider targets are dropped. Automatically, none is.",
                  Cost::relearn},
                 Kind::number_or_auto, 1, {1e-6, 1e6, 0.02, 20}, FIELD(targets.max_size)),
        describe({"targets", "max_speed", "Top speed", "m/s", "Faster targets are dropped. Automatically, none is.",
                  Cost::relearn},
                 Kind::number_or_auto, 1, {1e-6, 1e6, 1, 300}, FIELD(targets.max_speed)),
        describe({"targets", "patience", "Patience", "hits",
                  "The least number of hits before a track is reported. A target that gets far needs half as many, "
                  "and at least 4. Fewer suit short footage.",
                  Cost::relearn},
                 Kind::integer, 1, {3, 100, 3, 30}, FIELD(targets.patience)),
        choice({"view", "mode", "Rendering", "",
                "maximum shows the brightest voxel on each line of sight. emission shows a glowing fog. "
                "surface shows a lit skin around all that reaches a level.",
                Cost::redraw},
               {"maximum", "emission", "surface"}, FIELD(view.mode)),
        choice({"view", "colours", "Colours", "", "The colour map. Each rises evenly in perceived lightness.",
                Cost::redraw},
               {"ember", "lagoon", "ice", "grey"}, FIELD(view.colours)),
        describe({"view", "low", "Low", "", "Voxels below this value are not drawn.", Cost::redraw},
                 Kind::number_or_auto, 1, {1e-3, 6e4, 1e-2, 1e4}, FIELD(view.low)),
        describe({"view", "high", "High", "", "The value that gets the brightest colour.", Cost::redraw},
                 Kind::number_or_auto, 1, {1e-3, 6e4, 1e-2, 1e4}, FIELD(view.high)),
        describe({"view", "opacity", "Opacity", "", "In emission mode, how much light one bright voxel absorbs.",
                  Cost::redraw},
                 Kind::number, 1, {0.001, 1, 0.001, 1}, FIELD(view.opacity)),
        describe_curve(),
        describe({"view", "level", "Level", "", "In surface mode, the value at which the surface lies.", Cost::redraw},
                 Kind::number_or_auto, 1, {1e-3, 6e4, 1e-2, 1e4}, FIELD(view.level)),
        describe({"view", "clip_low", "Clip from", "", "Where the part that is drawn starts, in shares of the volume.",
                  Cost::redraw},
                 Kind::number, 3, {0, 1, 0, 1}, FIELD(view.clip_low[index])),
        describe({"view", "clip_high", "Clip to", "", "Where the part that is drawn ends, in shares of the volume.",
                  Cost::redraw},
                 Kind::number, 3, {0, 1, 0, 1}, FIELD(view.clip_high[index])),
        choice({"view", "slice", "Slice", "", "Draws only one layer of voxels, across this axis.", Cost::redraw},
               {"none", "x", "y", "z"}, FIELD(view.slice)),
        describe({"view", "slice_at", "Slice at", "", "Where the slice lies, as a share of the volume.", Cost::redraw},
                 Kind::number, 1, {0, 1, 0, 1}, FIELD(view.slice_at)),
        choice({"view", "colour_by", "Colour by", "",
                "In rays mode, a ray can take its camera's colour. Where rays of several cameras meet, it is white.",
                Cost::recompute},
               {"value", "camera"}, FIELD(view.colour_by)),
        choice({"view", "bodies", "Bodies", "",
                "Motion shows at the edges of a large body. solid fills the gaps between them. It changes no result.",
                Cost::recompute},
               {"solid", "outlines"}, FIELD(view.bodies)),
    };
}

#undef FIELD

}  // namespace

std::span<const Setting> all_settings() {
    static const std::vector<Setting> settings = describe_all();
    return settings;
}

const Setting& setting_named(std::string_view name) {
    const std::size_t dot = name.find('.');
    for (const Setting& setting : all_settings()) {
        if (name.substr(0, dot) == setting.table && name.substr(dot + 1) == setting.key) return setting;
    }
    throw std::logic_error("no setting " + std::string(name));
}

}  // namespace vs
