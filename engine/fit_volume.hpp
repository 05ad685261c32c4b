#pragma once

#include "engine/sensors/sensors.hpp"

namespace vs {

/// Where the scene leaves the volume open and has depth, poses or clouds, fits it to their first frames. The scene file
/// alone settles it for fixed cameras. `sensors` are the scene's, whose clouds have their first files.
void fit_volume(Scene& scene, Backend& backend, Sensors& sensors);

}  // namespace vs
