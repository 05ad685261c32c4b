#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/view_layers.hpp"

namespace vs {

struct Density;
struct ShownPlan;
struct TrackPath;

enum class PlanQuantity : std::uint8_t { cameras, error, pixels };

struct ViewOptions {
    Layers layers;
    double brightest = 0;             ///< A bright_end(), for a range that the scene leaves automatic.
    const ShownPlan* plan = nullptr;  ///< Null for none.
    PlanQuantity plan_quantity = PlanQuantity::cameras;
    bool plan_dots = true;
    bool with_pictures = true;  ///< Without, the cameras' frames are translucent.
    /// While the user drags something, the framing and the plan's colours stay, as they would hide the change.
    bool is_dragging = false;
    bool is_painting = false;             ///< The picture that is looked through stays in place, and shows its mask.
    bool is_posing = false;               ///< A camera that is looked through has the pose that is being edited.
    std::optional<std::size_t> lit_zone;  ///< The one that is being edited.
    const std::vector<TrackPath>* paths = nullptr;  ///< Tracks that are drawn whole; null for none.
    /// Null for none. Otherwise it is marched in place of the scene's volume, and the renderer must have its images.
    const Density* density = nullptr;
};

}  // namespace vs
