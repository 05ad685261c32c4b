#include "engine/sources/recordable.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "engine/sources/open_source.hpp"
#include "scene/address.hpp"

namespace vs {

void check_recordable(const Scene& scene, const Warn& warn) {
    if (!is_live(scene)) return;  // the Recorder says that there is nothing to record
    std::vector<std::string> paths{scene.terrain.source, scene.terrain.image};
    const auto add = [&](const std::vector<std::string>& more) { paths.insert(paths.end(), more.begin(), more.end()); };
    for (const SceneCloud& cloud : scene.clouds) add(cloud.source);
    for (const SceneCamera& camera : scene.cameras) {
        if (is_remote(camera) && warn)
            warn(scene.place(camera) + ": it is left out of the recording; `voxelscope node --record` records it");
        if (!is_live(camera) && !camera.source.empty()) open_source(scene, camera, warn);
        if (!is_live(camera)) add(camera.source);
        add(camera.depth.source);
        add({camera.poses, camera.timestamps});
    }
    const auto is_no_file = [&](const std::string& path) {
        std::error_code ignored;
        return is_address(path) || (hide_passwords(path) != path && !exists(scene.resolve(path), ignored));
    };
    if (const auto found = std::ranges::find_if(paths, is_no_file); found != paths.end())
        throw Error("{}: {} is a mistyped address, or one where only a file can be read", scene.title(),
                    hide_passwords(*found));
}

}  // namespace vs
