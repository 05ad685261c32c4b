#pragma once

#include "scene/scene.hpp"

namespace vs {

/// Throws an Error if writing `output` would replace the scene file or one of its sources.
void refuse_to_overwrite(const Scene& scene, const Path& output);

}  // namespace vs
