// Poses from known points in the pictures.
#pragma once

#include "calibrate/refinement.hpp"
#include "scene/landmark.hpp"

namespace vs {

/// Solves the position and aim of each camera that has landmarks, whatever its pose was, and with `focal` its focal
/// length. Where they are too few or too far away to fix the position, it solves the aim alone, and notes that.
/// A rig that lacks its scale or its north is moved as a whole instead.
/// `picture_sizes` has one size for each camera; without it, the pixels refer to nominal_size().
/// Opens no file. Throws Undetermined, or an Error for an unknown camera or a pixel outside the picture.
Refinement solve_landmarks(const Scene& scene, std::span<const Landmark> landmarks,
                           std::span<const glm::ivec2> picture_sizes = {}, bool focal = false);

}  // namespace vs
