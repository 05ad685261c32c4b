// The scene's [view] table: how the volume is drawn. Nothing in it changes what is found.
#pragma once

#include <array>

#include <glm/vec3.hpp>

#include "core/settings_fwd.hpp"

namespace vs {

enum class MarchMode : std::uint8_t { maximum, emission, surface };
enum class SliceAxis : std::uint8_t { none, x, y, z };
enum class ColourBy : std::uint8_t { value, camera };
enum class Bodies : std::uint8_t { solid, outlines };

inline constexpr int opacity_knots = 5;

struct ViewSettings {
    MarchMode mode = MarchMode::maximum;
    ColourMap colours = ColourMap::ember;
    double low = automatic;
    double high = automatic;
    double opacity = 0.6;
    /// The opacity at even steps from `low` to `high`. An automatic one is as suits the mode.
    std::array<double, opacity_knots> curve{automatic, automatic, automatic, automatic, automatic};
    double level = automatic;  ///< The value at which the surface lies.
    // These are shares of the volume along its axes.
    glm::dvec3 clip_low{0}, clip_high{1};
    SliceAxis slice = SliceAxis::none;
    double slice_at = 0.5;
    // The engine paints another volume for these.
    ColourBy colour_by = ColourBy::value;
    Bodies bodies = Bodies::solid;
    bool operator==(const ViewSettings&) const = default;
};

}  // namespace vs
