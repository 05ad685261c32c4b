#pragma once

#include "io/export/outputs.hpp"
#include "scene/scene.hpp"

namespace vs {

/// Throws an Error if writing `output` would replace the scene file or one of its sources, or if its name
/// promises another format than that kind has.
void check_output(const Scene& scene, const Path& output, Output kind);

/// The same for a scene, which may replace its own file. It also throws if the file cannot be written, so that no work
/// is done in vain.
void check_scene_output(const Scene& scene, const Path& output);

}  // namespace vs
