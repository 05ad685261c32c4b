#include "io/scene/part.hpp"

namespace vs {

// Each is in the file of its name.
ScenePart site_part();
ScenePart world_part();

std::span<const ScenePart> scene_parts() {
    static const std::vector<ScenePart> parts{
        site_part(),
        world_part(),
    };
    return parts;
}

}  // namespace vs
