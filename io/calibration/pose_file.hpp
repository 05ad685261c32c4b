// The poses of a moving camera, one file for each frame.
#pragma once

#include "scene/scene.hpp"

namespace vs {

std::vector<Path> pose_files(const Scene& scene, const SceneCamera& camera);
/// Sensor to world, as 3 or 4 rows of 4 numbers. Throws an Error that names the file.
Pose read_pose_file(const Path& file);

}  // namespace vs
