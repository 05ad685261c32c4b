// The sources of depth cameras and moving cameras.
#pragma once

#include "io/source/source.hpp"
#include "scene/scene.hpp"

namespace vs {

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

/// The camera as a plain one that films `source`.
SceneCamera filming(SceneCamera camera, const std::vector<std::string>& source);

}  // namespace vs
