#include "io/export/save_scene.hpp"

#include <list>
#include <utility>

#include "core/base/error.hpp"
#include "io/export/outputs.hpp"
#include "io/export/png.hpp"
#include "io/video/mask.hpp"
#include "scene/address.hpp"

namespace vs {

Scene save_scene(const Scene& scene, const Path& file, PoseForm form) {
    Scene moved = moved_scene(scene, file);
    std::vector<const SceneCamera*> painted;
    for (SceneCamera& camera : moved.cameras) {
        if (!std::exchange(camera.mask_is_painted, false)) continue;
        camera.mask = camera.mask_picture ? name_for_mask(moved, camera) : "";
        if (camera.mask_picture) painted.push_back(&camera);
    }
    Scene saved = with_context("not saved, as it would not open again", [&] { return with_text(moved, form); });
    OutputFile output(file, holds_secret(saved) ? OutputFile::Readers::owner_alone : OutputFile::Readers::as_before);
    output.write(saved.text);
    std::list<OutputFile> masks;
    for (const SceneCamera* camera : painted)
        write_png(masks.emplace_back(file.parent_path() / camera->mask), *camera->mask_picture);
    // The masks first, so that the scene never names a file that is not there.
    for (OutputFile& mask : masks) mask.commit();
    output.commit();
    return saved;
}

Scene replace_scene(const Scene& scene, const Path& file, const Warn& tell, PoseForm form) {
    Scene saved;
    const auto save = [&] { saved = save_scene(scene, file, form); };
    replace_output(file, Output::scene, save, tell);
    return saved;
}

Scene save_scene_as(const Scene& scene, const Path& file, const Warn& tell) {
    if (std::error_code ignored; equivalent(file, scene.file, ignored)) return save_scene(scene, file);
    check_output_name(file, Output::scene);
    return replace_scene(scene, file, tell);
}

}  // namespace vs
