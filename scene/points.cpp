#include "scene/points.hpp"

#include "core/base/error.hpp"
#include "scene/address.hpp"

namespace vs {

bool is_table(const Path& file) {
    const std::string extension = extension_of(file);
    return extension == ".csv" || extension == ".tsv" || extension == ".txt";
}

bool gives_points(const SceneCamera& camera) {
    return !camera.source.empty() && !is_address(camera.source[0]) && is_table(camera.source[0]);
}

bool brings_spots(const SceneCamera& camera) {
    return gives_points(camera) || is_remote(camera);
}

glm::ivec2 size_for_points(const Calibration& calibration) {
    if (!calibration.resolution && !calibration.intrinsics)
        throw Error("points do not say how large their pictures were; give the camera a resolution");
    return nominal_size(calibration);
}

}  // namespace vs
