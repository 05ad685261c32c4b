#include "app/inputs.hpp"

#include "core/error.hpp"
#include "io/open_source.hpp"
#include "io/world_sources.hpp"

namespace vs {

void refuse_to_overwrite(const Scene& scene, const Path& output) {
    std::error_code ignored;
    if (equivalent(output, scene.file, ignored)) throw Error("cannot write {}: it is the scene file", output.string());
    const std::string& volume = scene.world.volume.source;
    if (is_world_input(scene, output) || (!volume.empty() && equivalent(output, scene.resolve(volume), ignored)))
        throw Error("cannot write {}: the scene reads it", output.string());
    for (const SceneCamera& camera : scene.cameras) {
        if (!camera.mask.empty() && equivalent(output, scene.resolve(camera.mask), ignored))
            throw Error("cannot write {}: it is the mask of camera \"{}\"", output.string(), camera.name);
        if (is_source_of(scene, camera, output))
            throw Error("cannot write {}: it is a source of camera \"{}\"", output.string(), camera.name);
    }
}

}  // namespace vs
