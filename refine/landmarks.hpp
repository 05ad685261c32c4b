// Poses from known points in the pictures.
#pragma once

#include "refine/refine.hpp"

namespace vs {

inline constexpr std::size_t max_landmark_bytes = std::size_t{4} << 20U;

struct Landmark {
    std::string camera;
    std::string label;    ///< May be empty.
    glm::dvec2 pixel{0};  ///< In the camera's picture as its source gives it; the top-left pixel's centre is (0, 0).
    glm::dvec3 position{0};

    bool operator==(const Landmark&) const = default;
};

/// CSV with the columns camera, u, v, x, y, z and optionally label, also as spreadsheets save it. With a site,
/// latitude, longitude and height may stand for x, y and z. Throws an Error with the file, line and cause.
std::vector<Landmark> read_landmarks(const Path& file, const std::optional<GeoSite>& site = {});
void write_landmarks(const Path& file, std::span<const Landmark> landmarks);

/// Solves the position and aim of each camera that has landmarks, whatever its pose was, and with `focal` its focal
/// length. Where they are too few or too far away to fix the position, it solves the aim alone, and notes that.
/// `picture_sizes` has one size for each camera; without it, the pixels refer to nominal_size().
/// Opens no file. Throws Undetermined, or an Error for an unknown camera or a pixel outside the picture.
Refinement solve_landmarks(const Scene& scene, std::span<const Landmark> landmarks,
                           std::span<const glm::ivec2> picture_sizes = {}, bool focal = false);

}  // namespace vs
