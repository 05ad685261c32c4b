#include "engine/keeping/stored_scene.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "engine/load_scene.hpp"
#include "engine/sources/open_source.hpp"
#include "engine/sources/rich_source.hpp"
#include "io/cloud/source.hpp"
#include "scene/address.hpp"
#include "store/file/schema.hpp"
#include "store/track_store.hpp"

namespace vs {
namespace {

bool has_footage(const Scene& scene) {
    try {
        for (const SceneCamera& camera : scene.cameras) {
            if (is_live(camera) || std::ranges::any_of(camera.depth.source, is_address)) return false;
            if (!camera.is_enabled) continue;
            if (is_rich(camera)) {
                open_rich_source(scene, camera, {});
            } else if (has_source(camera)) {
                open_source(scene, camera, {});
            }
        }
        std::error_code ignored;
        return std::ranges::all_of(scene.clouds, [&](const SceneCloud& cloud) {
            const auto files = cloud_files(scene, cloud);
            return !files.empty() && exists(files.front(), ignored);
        });
    } catch (const Error&) {
        return false;
    }
}

}  // namespace

bool is_from_store(const Scene& scene) {
    return !scene.file.empty() && is_store(scene.file);
}

Scene load_scene_or_store(const Path& file, std::span<const std::string> overrides) {
    if (!is_store(file) && extension_of(file) != ".db") return load_scene(file, overrides, IfEmpty::allow);
    Scene scene = TrackStore(file).scene();
    if (!overrides.empty())
        scene = parse_scene(with_text(scene, PoseForm::as_written).text, file, overrides, IfEmpty::allow);
    const auto forget_if_gone = [&](std::string& written) {
        std::error_code ignored;
        if (!exists(scene.resolve(written), ignored)) written.clear();
    };
    const bool keeps_footage = has_footage(scene);
    for (SceneCamera& camera : scene.cameras) {
        forget_if_gone(camera.mask);
        if (keeps_footage) continue;
        camera.source = camera.depth.source = {};
        camera.timestamps = camera.poses = camera.certificate = {};
        camera.frame_numbers.clear();
    }
    if (!keeps_footage) scene.clouds.clear();
    for (std::string* written : {&scene.terrain.source, &scene.terrain.image, &scene.volume_source})
        forget_if_gone(*written);
    if (scene.terrain.source.empty()) scene.terrain = {};
    return scene;
}

}  // namespace vs
