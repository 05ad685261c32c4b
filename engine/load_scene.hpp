#pragma once

#include "scene/scene.hpp"

namespace vs {

/// Whatever a user may name as a scene. An empty path is the demo, and a folder stands for its scene.toml. A volume
/// file gives a new scene that shows it.
Scene load_scene(const Path& file, std::span<const std::string> overrides = {}, IfEmpty if_empty = IfEmpty::refuse);

}  // namespace vs
