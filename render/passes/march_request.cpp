#include "render/passes/march_request.hpp"

#include <algorithm>

#include <glm/common.hpp>

namespace vs {

ShownPart shown_part(const ViewSettings& view, glm::ivec3 size) {
    const glm::dvec3 voxels(size);
    ShownPart part{glm::min(view.clip_low, view.clip_high) * voxels, glm::max(view.clip_low, view.clip_high) * voxels};
    if (view.slice == SliceAxis::none) return part;
    const int axis = static_cast<int>(view.slice) - 1;
    part.low[axis] = part.high[axis] = std::min(std::floor(view.slice_at * voxels[axis]), voxels[axis] - 1) + 0.5;
    return part;
}

double opacity_at(const ViewSettings& view, double level) {
    if (view.curve[0] == automatic)
        return view.mode == MarchMode::emission ? level * level : glm::smoothstep(0.0, 0.3, level);
    const double place = std::clamp(level, 0.0, 1.0) * (opacity_knots - 1);
    const std::size_t knot = std::min<std::size_t>(static_cast<std::size_t>(place), opacity_knots - 2);
    return std::lerp(view.curve[knot], view.curve[knot + 1], place - static_cast<double>(knot));
}

}  // namespace vs
