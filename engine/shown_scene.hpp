// Describing a scene to a view, which knows no Scene. `edited` is the moment's scene, with any edits that the engine
// has yet to take on, so that they show without delay. It has as many cameras as the moment.
#pragma once

#include "core/results/shown_scene.hpp"

namespace vs {

struct Moment;
struct Scene;

ShownScene shown_scene(const Moment& now, const Scene& edited);
/// The moment's cameras, with the fixed ones at the poses in `edited`.
std::vector<Camera> placed_cameras(const Moment& now, const Scene& edited);
/// Whether it has a cloud, or a camera with a source or with frames that were pushed.
bool has_sources(const Moment& now);

}  // namespace vs
