#pragma once

#include "core/pictures/picture.hpp"
#include "io/terrain/surface_model.hpp"

namespace vs {

/// The image as seen from above, with its corner pixels on the model's corner cells. The image is placed by its RPC,
/// or else by its geotransform. Where it shows nothing, the colour is that of `relief`, which has the model's size.
Picture drape(const SurfaceModel& model, bool is_on_earth, const RasterFile& image, const Picture& relief);

}  // namespace vs
