#pragma once

#include "scene/scene.hpp"

namespace vs {

/// Writes the scene as with_text() gives it, with paths that hold from the new folder. Painted masks are written beside
/// it. Returns the scene with that file, text and paths.
Scene save_scene(const Scene& scene, const Path& file, PoseForm form = PoseForm::as_written);

}  // namespace vs
