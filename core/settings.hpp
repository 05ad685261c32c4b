// The values of a scene's settings. scene/settings_table.cpp describes each, and headers include core/settings_fwd.hpp.
#pragma once

#include "core/geometry/volume.hpp"
#include "core/settings_fwd.hpp"

namespace vs {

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

}  // namespace vs
