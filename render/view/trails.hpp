// How tracks look in the 3D view.
#pragma once

#include "core/results/track.hpp"
#include "render/view/scenery.hpp"

namespace vs {

/// A colour for each track, as 0xRRGGBB. Neighbouring ids differ most.
std::uint32_t track_rgb(int id);

/// A line through about `most_segments` of the points, which fades to nothing `fade_s` before `now_s`.
void sketch_trail(Sketch& sketch, std::span<const TrackPoint> points, double now_s, double fade_s, Pen pen,
                  std::size_t most_segments);
/// A ring on the target.
void sketch_target(Sketch& sketch, const Site& site, const TrackPoint& point, float radius_px, float width_px);

}  // namespace vs
