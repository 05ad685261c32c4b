#include "scene/file/part.hpp"

namespace vs {

// Each is in the file of its name.
ScenePart site_part();
ScenePart rig_part();
ScenePart own_motion_part();
ScenePart depth_part();
ScenePart side_files_part();
ScenePart stills_part();
ScenePart clouds_part();
ScenePart layers_part();
ScenePart zones_part();
ScenePart views_part();

std::span<const ScenePart> scene_parts() {
    static const std::vector<ScenePart> parts{
        site_part(),   rig_part(),    own_motion_part(), depth_part(), side_files_part(),
        stills_part(), clouds_part(), layers_part(),     zones_part(), views_part(),
    };
    return parts;
}

}  // namespace vs
