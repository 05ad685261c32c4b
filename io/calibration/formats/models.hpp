// Lens models that a scene does not have. Each is replaced by the fisheye that comes nearest to it.
#pragma once

#include <functional>

#include "io/calibration/reader.hpp"

namespace vs::calibration {

/// From a unit direction in the camera's axes to (u - cx) / fx and (v - cy) / fy. Not finite where it has no image.
using LensModel = std::function<glm::dvec2(glm::dvec3)>;

/// Mei's, as in Kalibr's `omni`. With `xi` 0 it is a pinhole.
LensModel unified_model(double xi);
LensModel extended_unified_model(double alpha, double beta);
LensModel double_sphere_model(double xi, double alpha);
/// Devernay and Faugeras's.
LensModel field_of_view_model(double omega);
/// Fitzgibbon's.
LensModel division_model(double k);
LensModel equidistant_model();
/// Applies k1, k2, p1, p2, k3, k4 (of the eighth power), sx and sy after `model`. Those left out are 0.
LensModel distorted(LensModel model, std::vector<double> coefficients);

/// Makes `lens`, which has its size and intrinsics, the fisheye nearest to `model` over its picture. Throws an Error
/// if they differ by more than tracking allows.
void fit_fisheye(Calibration& lens, const LensModel& model, Reading& reading);

}  // namespace vs::calibration
