// What the formats' readers share.
#pragma once

#include "io/calibration/import.hpp"
#include "io/calibration/tree.hpp"

namespace vs::calibration {

/// One import under way.
struct Reading {
    const ImportOptions& options;
    Path file;
    Import result;
    double worst_fit_px = -1;  ///< Of the lenses that had to be fitted; negative for none.

    SceneCamera& add(std::string name, const Pose& pose, Calibration lens);
    /// Each is told once.
    void note(std::string sentence);
    /// The text of a file, which is listed as read.
    std::string text_of(const Path& path, std::size_t limit);
    /// Whatever its syntax.
    Node tree_of(const Path& path);
    /// The size of a picture, or else the one in the options.
    glm::ivec2 size_of(const Path& picture);
};

inline constexpr std::size_t max_tree_bytes = std::size_t{16} << 20U;

/// Tells JSON, XML, TOML and YAML apart.
Node parse_any(const std::string& text);

// Each returns false if the content is not in its format, and throws an Error if it is, but is faulty.
bool read_anipose(const Node& root, Reading& reading);
bool read_kalibr(const Node& root, Reading& reading);
bool read_nerf(const Node& root, Reading& reading);
bool read_opencv(const Node& root, Reading& reading);
bool read_pixeltovoxel(const Node& root, Reading& reading);
bool read_dlt(std::string_view text, Reading& reading);
/// `start` is the beginning of the file.
bool read_colmap(std::string_view start, Reading& reading);

/// The upper left 3 x 3 of a matrix that is given row after row.
glm::dmat3 matrix_of(std::span<const double> rows, std::size_t columns);
/// A Rodrigues vector, or a matrix.
glm::dmat3 rotation_in(const Node& node);
glm::dvec3 vector_in(const Node& node);
/// From x_camera = rotation x + translation.
Pose pose_of(const glm::dmat3& rotation, glm::dvec3 translation);
/// From a camera to the world, for a camera with x right, y up and z backward.
Pose pose_of_opengl(const glm::dmat3& rotation, glm::dvec3 position);
/// Throws an Error unless both are whole, and within the limit of a picture.
glm::ivec2 checked_size(double width, double height);
/// Intrinsics and skew from a 3 x 3 camera matrix.
Calibration lens_in(const Node& matrix);
/// Pads or trims `values`, which are in OpenCV's order, to a number that a scene takes.
void set_distortion(Calibration& lens, LensKind kind, std::vector<double> values);

}  // namespace vs::calibration
