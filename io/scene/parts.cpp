#include "io/scene/part.hpp"

namespace vs {

// Each is in the file of its name.
ScenePart site_part();

std::span<const ScenePart> scene_parts() {
    static const std::vector<ScenePart> parts{
        site_part(),
    };
    return parts;
}

}  // namespace vs
