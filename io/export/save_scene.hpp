#pragma once

#include "io/source/source.hpp"
#include "scene/scene.hpp"

namespace vs {

/// Writes the scene as with_text() gives it, with paths that hold from the new folder. Painted masks are written beside
/// it. Returns the scene with that file, text and paths.
Scene save_scene(const Scene& scene, const Path& file, PoseForm form = PoseForm::as_written);

/// The same, and what the file held is kept beside it.
Scene replace_scene(const Scene& scene, const Path& file, const Warn& tell, PoseForm form = PoseForm::as_written);

/// One or the other, under a name that the user chose: nothing is kept of the scene's own file.
Scene save_scene_as(const Scene& scene, const Path& file, const Warn& tell);

}  // namespace vs
