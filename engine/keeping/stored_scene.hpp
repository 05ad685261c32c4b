// Stores that are opened in place of a scene.
#pragma once

#include "scene/scene.hpp"

namespace vs {

/// Whether the scene is one that load_scene_or_store() has taken from a store.
bool is_from_store(const Scene& scene);

/// As load_scene(), which allows an empty one. A store gives its latest scene, whose `file` is then the store. That has
/// its footage only if all of it still opens, no live source, and no other file that has gone.
Scene load_scene_or_store(const Path& file, std::span<const std::string> overrides = {});

}  // namespace vs
