// The values of a scene's settings. scene/settings_table.cpp describes each, and headers include core/settings_fwd.hpp.
#pragma once

#include "core/geometry/volume.hpp"
#include "core/settings_fwd.hpp"
#include "core/view_settings.hpp"

namespace vs {

struct MotionSettings {
    MotionModel model = MotionModel::background;
    double threshold = automatic;
    double sigmas = 4;
    bool operator==(const MotionSettings&) const = default;
};

struct ProjectionSettings {
    ProjectionMode mode = ProjectionMode::consensus;
    int min_cameras = static_cast<int>(automatic);
    double attenuation = 0;
    double false_alarms = 0.1;  ///< An hour.

    /// How many must agree to light a voxel, and to start a track.
    [[nodiscard]] int cameras_for_voxel() const { return min_cameras < 0 ? 3 : min_cameras; }
    [[nodiscard]] int cameras_for_track() const { return min_cameras < 0 ? 2 : min_cameras; }
    bool operator==(const ProjectionSettings&) const = default;
};

struct TargetSettings {
    double max_size = automatic;  ///< Which is no limit, as for the speed.
    double max_speed = automatic;
    int patience = 12;             ///< Hits.
    bool keeps_to_volume = false;  ///< The scene gives the volume, so nothing outside it is reported.

    /// For what needs a scale even where there is no limit.
    [[nodiscard]] double assumed_size() const { return max_size < 0 ? 1.5 : max_size; }
    [[nodiscard]] double assumed_speed() const { return max_speed < 0 ? 30 : max_speed; }
    bool operator==(const TargetSettings&) const = default;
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
