// The centre's end of a camera that a node films.
#pragma once

#include "io/live/camera.hpp"
#include "scene/scene.hpp"

namespace vs {

/// Its frames carry points and a Relayed, and have their times on the timebase's clock. Throws an Error only if the
/// address can never work.
std::shared_ptr<LiveCamera> open_remote_camera(LiveAddress address, std::shared_ptr<Timebase> timebase, Warn warn);

/// If `connected` is such a camera, its node is to find motion as the scene says. Without `insists`, that waits while
/// another centre steers the node.
void steer_node(LiveCamera* connected, const Scene& scene, const SceneCamera& camera, bool insists);

/// If `connected` is such a camera, says whether its frames are to show their points as dots, as they do at first.
void draw_node_spots(LiveCamera* connected, bool draws);

}  // namespace vs
