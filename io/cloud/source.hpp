// A cloud, or a sequence of them, as a source of frames.
#pragma once

#include "core/clouds/cloud.hpp"
#include "io/source/source.hpp"
#include "scene/scene.hpp"

namespace vs {

/// It has no planes.
struct CloudFrame : Frame {
    Cloud cloud;
    float usual_intensity = 1;  ///< All but the brightest few points are below it.
};

/// Its frames are CloudFrames, one for each file. Reads the first, and throws an Error that names the cloud.
std::unique_ptr<Source> open_cloud_source(const Scene& scene, const SceneCloud& cloud);
std::vector<Path> cloud_files(const Scene& scene, const SceneCloud& cloud);

}  // namespace vs
