// Everything in a scene but its cameras, and the one description of each setting that the scene file, `--set`,
// the panels and the manual all use.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/volume.hpp"

namespace vs {

enum class MotionModel : std::uint8_t { background, difference, none };
enum class ProjectionMode : std::uint8_t { consensus, rays, faint };
enum class MarchMode : std::uint8_t { maximum, emission };
enum class ColourMap : std::uint8_t { ember, lagoon, ice, grey };

/// The value of a setting that is "auto". No such setting may be negative otherwise.
inline constexpr double automatic = -1;
inline constexpr int max_grid_side = 2048;
inline constexpr double max_blur_sigma = 8;

struct MotionSettings {
    MotionModel model = MotionModel::background;
    double threshold = automatic;
    double sigmas = 4;
    bool operator==(const MotionSettings&) const = default;
};

struct ProjectionSettings {
    ProjectionMode mode = ProjectionMode::consensus;
    int min_cameras = 3;
    double attenuation = 0;
    double false_alarms = 0.1;  ///< An hour.
    bool operator==(const ProjectionSettings&) const = default;
};

struct TargetSettings {
    double max_size = 1.5;
    double max_speed = 30;
    int patience = 12;  ///< Hits.
    bool operator==(const TargetSettings&) const = default;
};

struct ViewSettings {
    MarchMode mode = MarchMode::maximum;
    ColourMap colours = ColourMap::ember;
    double low = automatic;
    double high = automatic;
    double opacity = 0.6;
    bool operator==(const ViewSettings&) const = default;
};

struct Settings {
    Grid grid;
    double decay_s = 0;
    double blur = 0;
    MotionSettings motion;
    ProjectionSettings projection;
    TargetSettings targets;
    ViewSettings view;
    bool operator==(const Settings&) const = default;
};

struct Setting {
    enum class Kind : std::uint8_t { number, number_or_auto, integer, choice };

    const char* table;
    const char* key;
    const char* label;
    const char* unit;
    const char* help;
    Kind kind;
    int count;  ///< 1, or 3 for an array.
    double min, max;
    double slider_min, slider_max;     ///< The part of the range that is usually wanted.
    std::vector<const char*> choices;  ///< In the order of the enum.
    double (*get)(const Settings&, int index);
    void (*set)(Settings&, int index, double value);
};

std::span<const Setting> all_settings();
/// `name` is "table.key", and must exist.
const Setting& setting_named(std::string_view name);

}  // namespace vs
