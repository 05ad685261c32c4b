// Cameras that give points in place of pictures.
#pragma once

#include "scene/scene.hpp"

namespace vs {

/// By the name's extension.
bool is_table(const Path& file);
/// Whether its source is a table of points.
bool gives_points(const SceneCamera& camera);
/// Whether its frames bring their spots, from such a table or from a node, so that no motion has to be found.
bool brings_spots(const SceneCamera& camera);
/// The size of the picture that points lie in. Intrinsics hold for any size, so they can do with a guess. Throws an
/// Error if there are neither those nor a resolution.
glm::ivec2 size_for_points(const Calibration& calibration);

}  // namespace vs
