// A camera whose lens or pose is not known can be recorded, shown and calibrated. Nothing is measured through it.
#pragma once

#include "scene/scene.hpp"

namespace vs {

inline bool is_calibrated(const SceneCamera& camera) {
    return is_placed(camera) && camera.calibration.is_known();
}

/// Whether targets are looked for in its pictures.
inline bool takes_part(const SceneCamera& camera) {
    return camera.is_enabled && is_calibrated(camera);
}

/// What a camera lacks and how to give it, to follow its name. Empty if it is calibrated.
std::string_view calibration_advice(const SceneCamera& camera);

/// Throws an Error with the camera's place and that advice, unless it is calibrated.
void require_calibrated(const Scene& scene, const SceneCamera& camera);
/// The same for every camera that is enabled, in one Error.
void require_calibrated(const Scene& scene);

/// The cameras that are placed, for pictures of their nominal sizes.
std::vector<Camera> placed_cameras(const Scene& scene);
/// Fits whatever the file leaves open of the volume to the space that those share.
void fit_volume_to_cameras(Scene& scene);

}  // namespace vs
