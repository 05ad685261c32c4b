#include "engine/sources/overwriting.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "engine/sources/open_source.hpp"
#include "engine/sources/rich_source.hpp"
#include "io/calibration/landmark_file.hpp"
#include "io/calibration/pose_file.hpp"
#include "io/cloud/source.hpp"

namespace vs {
namespace {

/// Whether the scene reads this file as depth, a pose, a cloud, terrain or a volume.
bool is_other_input(const Scene& scene, const Path& file) {
    std::error_code ignored;
    if (!exists(file, ignored)) return false;
    const auto is_it = [&](const Path& path) { return equivalent(file, path, ignored); };
    const auto lists_it = [&](const auto& list) {
        try {
            return std::ranges::any_of(list(), is_it);
        } catch (const Error&) {
            return false;  // opening the source reports that
        }
    };
    for (const SceneCamera& camera : scene.cameras) {
        if (has_depth(camera) && is_source_of(scene, filming(camera, camera.depth.source), file)) return true;
        if (!camera.certificate.empty() && is_it(scene.resolve(camera.certificate))) return true;
        if (!camera.timestamps.empty() && is_it(scene.resolve(camera.timestamps))) return true;
        if (!camera.poses.empty() && lists_it([&] { return pose_files(scene, camera); })) return true;
    }
    for (const SceneCloud& cloud : scene.clouds) {
        if (lists_it([&] { return cloud_files(scene, cloud); })) return true;
    }
    return is_it(scene.resolve(scene.terrain.source)) || is_it(scene.resolve(scene.terrain.image)) ||
           is_it(scene.resolve(scene.volume_source));
}

}  // namespace

void check_output(const Scene& scene, const Path& output, Output kind) {
    std::error_code ignored;
    if (equivalent(output, scene.file, ignored)) throw Error("cannot write {}: it is the scene file", output.string());
    if (equivalent(output, landmarks_beside(scene.file), ignored))
        throw Error("cannot write {}: it holds the scene's landmarks", output.string());
    if (is_other_input(scene, output)) throw Error("cannot write {}: the scene reads it", output.string());
    for (const SceneCamera& camera : scene.cameras) {
        if (!camera.mask.empty() && equivalent(output, scene.resolve(camera.mask), ignored))
            throw Error("cannot write {}: it is the mask of camera \"{}\"", output.string(), camera.name);
        if (is_source_of(scene, camera, output))
            throw Error("cannot write {}: it is a source of camera \"{}\"", output.string(), camera.name);
    }
    check_output_name(output, kind);
}

void check_scene_output(const Scene& scene, const Path& output) {
    if (std::error_code ignored; !equivalent(output, scene.file, ignored)) check_output(scene, output, Output::scene);
    const OutputFile trial(output);
}

}  // namespace vs
