#pragma once

#include <optional>
#include <string>

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include "core/view_layers.hpp"
#include "core/window_layout.hpp"

namespace vs {

inline constexpr std::size_t max_saved_views = 100;
/// The inspector's tabs as they are stored, which never changes.
inline constexpr std::array tab_names{"plan", "cameras", "align", "settings", "tracks", "world"};

/// A way of looking at a scene, which its file keeps under a name. What it leaves open is as the scene opens.
struct SavedView {
    std::string name;

    std::string through;  ///< The camera that is looked through. Empty for the orbit.
    double magnification = 1;
    glm::dvec2 middle{0.5};  ///< The share of that camera's picture that is in the middle of the view.

    std::optional<double> heading_deg, tilt_deg;
    std::optional<glm::dvec3> target;  ///< Without it, everything is framed.
    double distance_m = 1;             ///< From the target.
    bool is_orthographic = false;

    Layers layers;
    WindowLayout layout;
    std::string tab;  ///< One of the tab_names, or empty.
    bool operator==(const SavedView&) const = default;
};

}  // namespace vs
