// The files that say which of a camera's pixels to ignore.
#pragma once

#include "scene/scene.hpp"

namespace vs {

/// Null if the camera has none. Throws an Error with the place in the scene file if it does not open, or has another
/// aspect ratio than `picture_size`, where that is known.
std::shared_ptr<const MaskPicture> open_mask(const Scene& scene, const SceneCamera& camera,
                                             std::optional<glm::ivec2> picture_size);

/// A file name beside `scene.file` for the painted mask of `camera`, which is one of `scene.cameras`. It is either
/// free, or that camera's alone.
std::string name_for_mask(const Scene& scene, const SceneCamera& camera);

}  // namespace vs
