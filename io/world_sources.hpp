// The sources of depth cameras, moving cameras and clouds. Each hands out frames of one type that derives from Frame.
#pragma once

#include "core/world/cloud.hpp"
#include "io/scene.hpp"
#include "io/source.hpp"

namespace vs {

inline bool has_depth(const SceneCamera& camera) {
    return !camera.depth.source.empty();
}

/// Colour or depth.
inline bool has_source(const SceneCamera& camera) {
    return !camera.source.empty() || has_depth(camera);
}

/// Whether its frames are RichFrames.
inline bool is_rich(const SceneCamera& camera) {
    return has_depth(camera) || !camera.poses.empty();
}

/// A picture with what was recorded along with it. Without colour, the picture is the depth. With depth, `rgb` is set
/// whenever there is colour.
struct RichFrame : Frame {
    Pixels depth;
    std::optional<Pose> pose;
};

/// What open_source() gives for such a camera. Frames follow the depth, if there is any.
std::unique_ptr<Source> open_rich_source(const Scene& scene, const SceneCamera& camera, const Warn& warn);
/// The lens for a depth frame of this camera. `first_size` is that of its source's first picture.
Lens depth_lens(const SceneCamera& camera, glm::ivec2 first_size, const RichFrame& frame);

/// Sensor to world, as 3 or 4 rows of 4 numbers. Throws an Error that names the file.
Pose read_pose_file(const Path& file);

/// It has no planes.
struct CloudFrame : Frame {
    Cloud cloud;
    float usual_intensity = 1;  ///< All but the brightest few points are below it.
};

/// Its frames are CloudFrames, one for each file. Reads the first, and throws an Error that names the cloud.
std::unique_ptr<Source> open_cloud_source(const Scene& scene, const SceneCloud& cloud);
/// `scene.toml:14: cloud "top"`.
std::string place_of(const Scene& scene, const SceneCloud& cloud);

/// Whether the scene reads this file as depth, a pose, a cloud or terrain.
bool is_world_input(const Scene& scene, const Path& file);

}  // namespace vs
