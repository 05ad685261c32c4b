// How tracks look in the 3D view.
#pragma once

#include "core/results/overview.hpp"
#include "core/results/track.hpp"
#include "render/view/scenery.hpp"

namespace vs {

struct Moment;

/// A colour for each track, as 0xRRGGBB. Neighbouring ids differ most.
std::uint32_t track_rgb(int id);

/// A line through about `most_segments` of the points, which fades to nothing `fade_s` before `now_s`.
void sketch_trail(Sketch& sketch, std::span<const TrackPoint> points, double now_s, double fade_s, Pen pen,
                  std::size_t most_segments);
/// A ring on the target.
void sketch_target(Sketch& sketch, const ViewSizes& sizes, const TrackPoint& point, float radius_px, float width_px);

/// Where each track that lives at this moment has its target.
std::vector<TrackPoint> present_targets(const Moment& now);
/// `targets` are the present ones. A `selected_id` of 0 is none.
void sketch_tracks(Sketch& sketch, const ViewSizes& sizes, const Moment& now, std::span<const TrackPoint> targets,
                   int selected_id, bool with_stems);
/// The track whose ring or trail is nearest to `pixel`; null if none is within reach.
const TrackRecord* track_under(const Moment& now, const Sketch& sketch, glm::vec2 pixel, float reach_px);

/// The more there are, the fainter each is.
void sketch_paths(Sketch& sketch, std::span<const TrackPath> paths);
/// The id of the one that is nearest to `pixel`; 0 if none is within reach.
int path_under(std::span<const TrackPath> paths, const Sketch& sketch, glm::vec2 pixel, float reach_px);

}  // namespace vs
