#pragma once

#include "io/export/outputs.hpp"
#include "scene/scene.hpp"

namespace vs {

/// Throws an Error if writing `output` would replace the scene file or one of its sources, or if its name
/// promises another format than that kind has.
void check_output(const Scene& scene, const Path& output, Output kind);

}  // namespace vs
